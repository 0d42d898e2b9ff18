#!/usr/bin/env bash
# Usage: tools/fuzz.sh [SECONDS [TARGET...]]
#
# Runs libFuzzer under the sanitizers on each parser, or on those named, for 300 seconds unless told otherwise.
# The corpus, the log and whatever was found stay in build/fuzz/runs/TARGET, and the next run goes on from there.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_missing "${build_needs[@]}" "${fuzz_needs[@]}"
cmake --preset fuzz --log-level=WARNING
cmake --build --preset fuzz

fuzzer=build/fuzz/tests/fuzz/ascendtool_fuzzer
seconds=${1:-300}
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <($fuzzer --list)
# Every input becomes a file.
[[ ! -w /dev/shm ]] || export TMPDIR=/dev/shm

status=0
for target in "${targets[@]}"; do
  folder=$PWD/build/fuzz/runs/$target
  mkdir -p "$folder/corpus"
  if $fuzzer --target="$target" --seed="$folder/corpus" -artifact_prefix="$folder/" -max_total_time="$seconds" \
    -max_len=16384 -timeout=10 -malloc_limit_mb=1024 "$folder/corpus" "tests/fuzz/corpus/$target" 2>"$folder/log"; then
    echo "$target: $(tail -n 1 "$folder/log")"
  else
    echo "$target: failed; see $folder/log"
    status=1
  fi
done
exit $status
