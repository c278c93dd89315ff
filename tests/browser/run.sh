#!/usr/bin/env bash
# Type-checks the script of the HTML report, and tests the page in Chromium. Needs cargo and
# Node.js 26 or later. With $SCREENSHOTS set to a folder, it leaves pictures of the pages there.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=tests/browser/chromium.sh
source chromium.sh

if [[ -z "${COVAUDIT:-}" ]]; then
  cargo build --quiet --locked -p cargo-covaudit
  target=$(cargo metadata --no-deps --format-version 1 | node -p 'JSON.parse(fs.readFileSync(0)).target_directory')
  export COVAUDIT="$target/debug/cargo-covaudit"
fi

retry npm ci --no-audit --no-fund --ignore-scripts --loglevel=error
npm test --silent
