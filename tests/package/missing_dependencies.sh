#!/usr/bin/env bash
# Usage: missing_dependencies.sh CMAKE [CMAKE_OPTION...]
# Configures the project where no library can be found. That must fail, and name each one that is required.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checkout=$(realpath "$(dirname "$0")/../..")
cd "$checkout"
source tools/packages.sh

if env --unset=PKG_CONFIG_PATH PKG_CONFIG_LIBDIR="$scratch" "$@" -S "$checkout" -B "$scratch/build" \
  -DPKG_CONFIG_USE_CMAKE_PREFIX_PATH=OFF -DCMAKE_FIND_ROOT_PATH="$scratch" \
  -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
  -DASCENDTOOL_TESTS=ON -DASCENDTOOL_MPI=ON -DMPI_CXX_COMPILER=/bin/false >/dev/null 2>"$scratch/message"; then
  echo "CMake accepted a system without libraries." >&2
  exit 1
fi
cat "$scratch/message"

# The message must agree with what the scripts install, but for the optional libxlsxwriter.
wanted=$(printf '%s\n' "${build_needs[@]}" lib{gmock,gtest,openmpi}-dev | grep -- '-dev$' | grep -v xlsxwriter | sort)
named=$(grep --only-matching -- '[a-z0-9-]*-dev\b' "$scratch/message" | sort)
diff <(echo "$wanted") <(echo "$named")
