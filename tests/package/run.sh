#!/usr/bin/env bash
# Usage: run.sh CMAKE BUILD_FOLDER [CMAKE_OPTION...]
# Installs a build, and uses its binary and its library.
set -euo pipefail
cmake=$1
build=$2
shift 2
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$cmake" --install "$build" --prefix "$scratch/staged"
# An installation may be moved, as a package manager does.
mv "$scratch/staged" "$scratch/prefix"
"$here/every_command.sh" "$scratch/prefix/bin/ascendtool"
"$here/link_outside.sh" "$cmake" "$scratch/prefix" "$@"
