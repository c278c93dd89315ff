# shellcheck shell=bash
# To be sourced. Sets $CHROMIUM from PATH unless it is set, and installs it with apt-get if need be.

# Downloads may fail once in a while; tests get no second try.
retry() { "$@" || { sleep 5 && "$@"; } || { sleep 30 && "$@"; }; }

if [[ -z "${CHROMIUM:-}" ]] && ! command -v chromium >/dev/null; then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  retry "${as_root[@]}" apt-get -qq update
  retry "${as_root[@]}" apt-get -qq install --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
export CHROMIUM="${CHROMIUM:-$(command -v chromium)}"
