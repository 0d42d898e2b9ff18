#!/usr/bin/env bash
# Builds ascendtool, and compares a small network that has one faulty operator with its golden data.
# Arguments go to CMake, as in: tools/demo.sh -DASCENDTOOL_MPI=OFF
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_if_possible "${build_needs[@]}"
cmake --preset release --log-level=WARNING "$@"
cmake --build --preset release --target ascendtool

network=examples/faulty-network
mkdir -p build/demo
set -x
build/release/ascendtool --version
build/release/ascendtool compare -m $network/npu -g $network/golden -f $network/model.json \
  -out build/demo --report build/demo/report.html
