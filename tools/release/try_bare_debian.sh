#!/usr/bin/env bash
# Usage: tools/release/try_bare_debian.sh [demo] [test]
#
# Runs those commands of the README, or else both, as a newcomer would: each in its own minimal Debian 12, as an
# ordinary user with sudo, in a clone of the last commit. It needs root, and takes its packages from debootstrap's
# mirror or from $DEBIAN_MIRROR.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh

make_debian() {
  debootstrap --variant=minbase --include=sudo bookworm "$1" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} | sed '/^I: /d'
  cp /etc/hosts "$1/etc/hosts"
  chroot "$1" useradd --create-home newcomer
  echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$1/etc/sudoers.d/newcomer"
  git clone --quiet --no-hardlinks . "$1/home/newcomer/ascendtool"
  chroot "$1" chown --recursive newcomer: /home/newcomer
}

# as_newcomer ROOT COMMAND: in namespaces of its own, so that no mount and no process outlasts the command.
as_newcomer() {
  # shellcheck disable=SC2016  # The inner shell expands them.
  unshare --mount --pid --fork --kill-child bash -ec '
    mount --bind "$1" "$1"
    mount --types proc proc "$1/proc"
    mount --types sysfs --options ro sysfs "$1/sys"
    mount --types devpts --options newinstance,ptmxmode=666 devpts "$1/dev/pts"
    mount --types tmpfs tmpfs "$1/dev/shm"
    env --ignore-environment "$(command -v chroot)" "$1" /bin/su --login newcomer --command "cd ascendtool && $2"
  ' bash "$1" "$2" </dev/null
}

timed_as_newcomer() {
  local start=$SECONDS
  as_newcomer "$@"
  echo "$2 took $((SECONDS - start)) s, with the installation of its packages."
}

# expect PATTERN FILE
expect() {
  grep --quiet --extended-regexp "$1" "$2" || { echo "The output above lacks '$1'." >&2; exit 1; }
}

try_demo() {
  timed_as_newcomer "$1" tools/demo.sh | tee "$scratch/demo"
  expect 'The error starts at layer2\.0\.conv2' "$scratch/demo"
  expect 'SIMD (SSE4|AVX|NEON|SVE)' "$scratch/demo"

  step "Installing it, and the README's first comparison"
  as_newcomer "$1" 'cmake --install build/release --prefix ~/.local >/dev/null && cd examples/faulty-network &&
    ~/.local/bin/ascendtool compare -m npu -g golden -f model.json -out result --report result/report.html' |
    tee "$scratch/use"
  expect 'The error starts at layer2\.0\.conv2' "$scratch/use"
}

try_test() { timed_as_newcomer "$1" tools/test.sh; }

(($# > 0)) || set -- demo test
for part in "$@"; do
  [[ $part =~ ^(demo|test)$ ]] || { echo "There is no part $part: choose demo or test." >&2; exit 2; }
done
((EUID == 0)) || { echo "Making a Debian and entering it needs root: run this with sudo." >&2; exit 2; }
install_missing debootstrap:debootstrap git:git
[[ -z $(git status --porcelain) ]] || echo "Warning: changes that are not committed are left out." >&2

# /tmp is often small, or forbids devices and programs.
scratch=$(mktemp --directory --tmpdir="${TMPDIR:-/var/tmp}")
trap 'rm -rf --one-file-system "$scratch"' EXIT
step "Making a minimal Debian 12"
make_debian "$scratch/debian"
for part in "$@"; do
  step "tools/$part.sh"
  cp --archive "$scratch/debian" "$scratch/root"
  "try_$part" "$scratch/root"
  rm -rf --one-file-system "$scratch/root"
done
