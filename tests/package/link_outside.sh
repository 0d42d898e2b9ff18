#!/usr/bin/env bash
# Usage: link_outside.sh CMAKE PREFIX [CMAKE_OPTION...]
# Builds a copy of the project in this folder against an installation, and runs it.
set -euo pipefail
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp "$here"/{CMakeLists.txt,main.cpp} "$scratch"
"$1" -S "$scratch" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$2" --log-level=WARNING "${@:3}"
"$1" --build "$scratch/build"
"$scratch/build/outside" "$here/../../examples"
