# shellcheck shell=bash
# Set-up shared by demo.sh, test.sh and CI, which source this file from the top of the checkout.
#
# A need is a Debian package. NAME:PROGRAM is met by any PROGRAM on PATH, wherever it came from.

# shellcheck disable=SC2034  # The scripts that source this file read the lists.
{
  build_needs=(
    cmake:cmake ninja-build:ninja ccache:ccache g++:c++ pkg-config:pkg-config
    libcli11-dev libcpp-httplib-dev libeigen3-dev libfmt-dev libhwy-dev libminizip-dev libprotozero-dev
    libsimdjson-dev libspdlog-dev libsqlite3-dev libxlsxwriter-dev libyaml-cpp-dev libzstd-dev
    nlohmann-json3-dev zlib1g-dev
  )
  test_needs=(
    libbenchmark-dev libgmock-dev libgtest-dev libopenmpi-dev:mpicxx openmpi-bin:mpirun python3-numpy zsh:zsh
  )
  fuzz_needs=(clang-19:clang++-19 libclang-rt-19-dev)
  release_needs=(dpkg-dev:dpkg-source file:file g++-aarch64-linux-gnu qemu-user:qemu-aarch64)
  lint_needs=(
    git:git clang-format-19:clang-format-19 clang-tidy-19:clang-tidy-19 clang-tools-19:clang-query-19
    flake8:flake8 mypy:mypy shellcheck:shellcheck
  )
}

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

has_program() { command -v "$1" >/dev/null; }

is_met() {
  if [[ $1 == *:* ]]; then
    has_program "${1#*:}"
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
  fi
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs the packages of those needs that are not met. Without apt it can only name them.
install_missing() {
  local need missing=()
  for need in "$@"; do is_met "$need" || missing+=("${need%%:*}"); done
  ((${#missing[@]} > 0)) || return 0

  if ! has_program apt-get; then
    echo "This is not Debian or Ubuntu. Make sure that you have what they call: ${missing[*]}" >&2
    return 0
  fi
  if ((EUID != 0)) && ! has_program sudo; then
    echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update --quiet=2 >&2 &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install --quiet=2 --yes --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# On an offline server, or without root, the libraries may come from elsewhere, and some are optional. CMake names
# those that it cannot do without.
install_if_possible() {
  install_missing "$@" || echo "Going on without those packages." >&2
}

# Plug-ins run in the first python3 on PATH. If that one lacks NumPy, as pyenv's or a virtual environment's
# may, this puts the system's before it, and nothing else of /usr/bin.
use_python_with_numpy() {
  python3 -c 'import numpy' 2>/dev/null && return 0
  if ! /usr/bin/python3 -c 'import numpy' 2>/dev/null; then
    echo "The tests need a python3 on PATH that has NumPy." >&2
    return 1
  fi
  mkdir -p build/python
  ln -sf /usr/bin/python3 build/python/python3
  PATH=$PWD/build/python:$PATH
}

# Ninja's own default starts two more compilers than there are cores, whatever the memory.
# Each needs up to 1.5 GiB.
cores=$(getconf _NPROCESSORS_ONLN)
compilers=$(awk -v cores="$cores" '/^MemAvailable:/ { room = int($2 / (1.5 * 2^20)) }
  END { print (room < 1 ? 1 : room < cores ? room : cores) }' /proc/meminfo || echo "$cores")
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$compilers}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$cores}
