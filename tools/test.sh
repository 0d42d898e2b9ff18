#!/usr/bin/env bash
# Builds ascendtool and runs its tests: those in C++, then those of its pages.
# Arguments go to CMake, as in: tools/test.sh -DASCENDTOOL_WERROR=ON
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

oldest_node=20

# Of the installed Node.js, or else of the one that apt would install.
node_version() {
  node --print process.versions.node 2>/dev/null ||
    LC_ALL=C apt-cache policy nodejs 2>/dev/null | sed -n 's/^ *Candidate: //p'
}

# Installs nothing in vain: Debian 12 and Ubuntu 24.04 have only Node.js 18.
set_up_pages() {
  [[ $(node_version) =~ ^[0-9]+ ]] && ((BASH_REMATCH[0] >= oldest_node)) || return
  install_missing nodejs:node npm:npm "chromium:${CHROMIUM:-chromium}" || return
  CHROMIUM=$(command -v "${CHROMIUM:-chromium}") && has_program npm
}

test_pages() (
  export ASCENDTOOL=$PWD/build/release/ascendtool CHROMIUM
  cd src/web
  npm ci --no-audit --no-fund
  npm test
)

install_if_possible "${build_needs[@]}" "${test_needs[@]}"
use_python_with_numpy
cmake --preset release --log-level=WARNING -DASCENDTOOL_TESTS=ON "$@"
cmake --build --preset release
ctest --preset release

if set_up_pages; then
  test_pages
else
  echo "The pages were not tested: that needs Node.js $oldest_node or later, npm, and Chromium on PATH" \
    "or in \$CHROMIUM." >&2
  [[ -z ${CI:-} ]]
fi
