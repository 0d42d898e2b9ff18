#!/usr/bin/env bash
# Usage: try_package.sh PACKAGE [EMULATOR]
# Unpacks a .deb or .tar.gz outside the checkout, and uses all that it holds.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ $1 == *.deb ]]; then dpkg-deb --extract "$1" "$scratch"; else tar -xzf "$1" -C "$scratch"; fi
prefix=$(echo "$scratch"/*)
for file in man/man1/ascendtool.1 bash-completion/completions/ascendtool zsh/site-functions/_ascendtool \
  doc/ascendtool/LICENSE; do
  [[ -s $prefix/share/$file ]] || { echo "$1 lacks share/$file" >&2; exit 1; }
done

"$checkout/tests/package/every_command.sh" "${@:2}" "$prefix/bin/ascendtool"
if [[ $1 == *ascendtool-static* ]]; then
  file --brief "$prefix/bin/ascendtool" | grep 'statically linked'
else
  "$checkout/tests/package/link_outside.sh" cmake "$prefix"
fi
