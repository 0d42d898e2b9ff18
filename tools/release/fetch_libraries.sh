#!/usr/bin/env bash
# Usage: tools/release/fetch_libraries.sh [amd64|arm64]
#
# Unpacks what the static presets need into build/libraries, from this Debian 12 system's own mirror. It needs
# no root, and changes nothing of the system's apt.
set -euo pipefail
cd "$(dirname "$0")/../.."

architecture=${1:-$(dpkg --print-architecture)}
root=$PWD/build/libraries/$architecture
linked=(
  libcli11-dev libeigen3-dev libminizip-dev libprotozero-dev libspdlog-dev libsqlite3-dev libyaml-cpp-dev
  libzstd-dev nlohmann-json3-dev zlib1g-dev
)
for_tests=(libgmock-dev libgtest-dev)
sources=(cpp-httplib fmtlib highway libxlsxwriter simdjson)

private_apt() {
  apt-get --quiet=2 -o "Dir::Etc::SourceList=$root/apt/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$root/apt/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$root/apt" \
    -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "APT::Sandbox::User=$(id -un)" "$@"
}

list_mirrors() {
  # shellcheck disable=SC2016  # These are apt's variables.
  apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Identifier: Packages' 'Origin: Debian' | sort -u
}

set_up_apt() {
  mkdir -p "$root/apt/lists/partial"
  list_mirrors | sed 's/.*/deb &\ndeb-src &/' >"$root/apt/sources.list"
  if [[ ! -s $root/apt/sources.list ]]; then
    echo "apt knows no Debian mirror. This needs Debian 12, after 'apt-get update'." >&2
    exit 1
  fi
  private_apt update
}

unpack_packages() {
  local package
  private_apt download "${linked[@]}" "${for_tests[@]}"
  for package in "${linked[@]}" "${for_tests[@]}"; do dpkg-deb --extract "$package"_*.deb "$root"; done
}

unpack_sources() {
  local package
  private_apt source --download-only "${sources[@]}" >/dev/null
  for package in "${sources[@]}"; do
    dpkg-source -q --no-check --extract "$package"_*.dsc "$root/source/$package" >/dev/null
  done
}

# The binary holds their code, so its packages must carry their terms.
gather_licences() {
  local package
  for package in "${linked[@]}"; do cp "$root/usr/share/doc/$package/copyright" "$root/licences/${package%-dev}"; done
  for package in "${sources[@]}"; do cp "$root/source/$package/debian/copyright" "$root/licences/$package"; done
  for package in libc6 libstdc++6; do cp "/usr/share/doc/$package/copyright" "$root/licences/$package"; done
}

[[ -e $root/complete ]] && exit 0
rm -rf "$root"
mkdir -p "$root"/{apt,licences,source}
cd "$root/apt"
set_up_apt
unpack_packages
unpack_sources
gather_licences
rm -rf "$root/apt"
touch "$root/complete"
