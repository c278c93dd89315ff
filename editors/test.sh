#!/usr/bin/env bash
# Lints and packages the VS Code extension, then tests the server in real editors: VS Code
# (code-server in Chromium) and Neovim. Arguments go to Playwright.
#
# Needs cargo and Node.js 26 or later. Chromium comes from PATH or $CHROMIUM, or else is installed
# with apt-get. The editors are installed from conda-forge with micromamba, into $COVAUDIT_EDITORS.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$(cargo metadata --no-deps --format-version 1 | node -p 'JSON.parse(fs.readFileSync(0)).target_directory')
export COVAUDIT_BIN="$target/debug"
export COVAUDIT_EDITORS="${COVAUDIT_EDITORS:-$target/editors}"

# shellcheck source=tests/browser/chromium.sh
source tests/browser/chromium.sh

if [[ ! -x "$COVAUDIT_EDITORS/bin/code-server" || ! -x "$COVAUDIT_EDITORS/bin/nvim" ]]; then
  retry micromamba create --quiet --yes --prefix "$COVAUDIT_EDITORS" --channel conda-forge code-server=4.114 nvim=0.12
fi

cargo build --quiet --locked --workspace --bins

"$COVAUDIT_EDITORS/bin/nvim" --headless --clean -n -i NONE -l editors/neovim/test.lua

cd editors/vscode
retry npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
npm run --silent check
npm run --silent package
npm test --silent -- "$@"
