#!/usr/bin/env bash
# Usage: tools/release/make.sh [native] [static] [aarch64]
#
# Builds, tests and packs those parts of a release, or else all, into build/packages. It needs Debian 12 on
# x86-64.
#   native   the binary with MPI, and the library
#   static   one file for x86-64
#   aarch64  one file for aarch64, tested under qemu
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh

compare_tests='^(Compare|FirstDivergence|Gates|ModuleCompare|PlainFiles|Scan|SingleOperator)'

build() {
  step "Building $1"
  cmake --preset "$1" --log-level=WARNING "${@:2}"
  cmake --build --preset "$1"
}

# run_tests BINARY [CTEST_OPTION...]: the native build's tests, which then run that binary for its own.
run_tests() {
  ASCENDTOOL=$1 ctest --preset release --progress --exclude-regex '^(Mpi|Package)' "${@:2}"
}

# check BINARY AREA...
check() {
  [[ -d ../shared/check ]] || return 0
  local area
  for area in "${@:2}"; do python3 "../shared/check/$area.py" "$1" --superseded .ci/superseded-cases; done
}

# pack PRESET [EMULATOR]
pack() {
  step "Packing $1"
  local package
  rm -f "build/$1"/*.{deb,tar.gz}
  (cd "build/$1" && cpack)
  for package in "build/$1"/*.{deb,tar.gz}; do
    tools/release/try_package.sh "$package" "${@:2}"
    install -D --mode=644 --target-directory=build/packages "$package"
  done
}

make_native() {
  ctest --preset release --progress
  check build/release/ascendtool compare graph advise profile
  pack release
}

make_static() {
  tools/release/fetch_libraries.sh amd64
  build static
  run_tests "$PWD/build/static/ascendtool"
  check build/static/ascendtool compare graph advise profile
  pack static
}

# Writes a script that runs the aarch64 binary, and prints its path.
emulated() {
  local script=$PWD/build/static-aarch64/emulated
  printf '#!/bin/sh\nexec qemu-aarch64 %s %q "$@"\n' "$*" "$PWD/build/static-aarch64/ascendtool" >"$script"
  chmod +x "$script"
  echo "$script"
}

# test_emulated TARGET QEMU_OPTION...
test_emulated() {
  step "Under qemu-aarch64 ${*:2}"
  local binary
  binary=$(emulated "${@:2}")
  "$binary" --version | grep --fixed-strings "SIMD $1,"
  # Emulated vectors are slow, so a property test runs only its first batch of seeds.
  local left_out='*/1:*/2:*/3:*/4:*/5'
  # With pages larger than the host's, qemu gives SIGSEGV beyond the end of a file, where Linux gives SIGBUS.
  [[ " $* " != *' -p '* ]] || left_out+=':StorageReader.ReportsAFileThatIsCutShort*'
  qemu-aarch64 "${@:2}" build/static-aarch64/tests/ascendtool_tests --gtest_brief=1 "--gtest_filter=-$left_out"
  check "$binary" compare
}

make_aarch64() {
  tools/release/fetch_libraries.sh arm64
  build static-aarch64 -DASCENDTOOL_TESTS=ON
  # Kunpeng 920 is like the first, and the kernels of openEuler and Kylin have pages of 64 KiB.
  test_emulated NEON -cpu neoverse-n1 -p 65536
  run_tests "$(emulated -cpu neoverse-n1 -p 65536)" --tests-regex "$compare_tests"
  test_emulated SVE -cpu a64fx
  test_emulated SVE2_128 -cpu max,sve128=on
  check "$(emulated -cpu neoverse-n1)" graph advise profile
  pack static-aarch64 qemu-aarch64
}

(($# > 0)) || set -- native static aarch64
for part in "$@"; do
  [[ $part =~ ^(native|static|aarch64)$ ]] || { echo "There is no part $part: choose native, static or aarch64." >&2; exit 2; }
done
install_missing "${build_needs[@]}" "${test_needs[@]}" "${release_needs[@]}"
use_python_with_numpy
[[ -z $(git status --porcelain) ]] || echo "Warning: the packages will hold changes that are not committed." >&2
rm -rf build/packages
build release -DASCENDTOOL_TESTS=ON -DASCENDTOOL_MPI=ON
for part in "$@"; do "make_$part"; done
(cd build/packages && sha256sum ./*.{deb,tar.gz} | tee SHA256SUMS)
