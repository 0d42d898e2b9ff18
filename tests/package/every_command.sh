#!/usr/bin/env bash
# Usage: every_command.sh [EMULATOR] BINARY
# Runs each subcommand of an installed binary on a copy of the examples, outside the checkout.
set -euo pipefail
tool=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$(dirname "$0")"/../../examples/* "$scratch"
cd "$scratch/faulty-network"
tried=(profile-view)

# expect TEXT COMMAND ARGUMENT...
expect() {
  tried+=("$2")
  "${tool[@]}" "${@:2}" >output 2>&1 && grep --quiet --fixed-strings -- "$1" output && return
  echo "ascendtool ${*:2} failed, or did not say '$1':" >&2
  cat output >&2
  exit 1
}

serves_its_page() {
  coproc viewer { exec "${tool[@]}" profile-view store --port 0 --json; }
  local line status=0
  read -r line <&"${viewer[0]}"
  python3 -c 'import json, sys, urllib.request as r
assert b"<script" in r.build_opener(r.ProxyHandler({})).open(json.loads(sys.argv[1])["url"]).read()' "$line" || status=1
  # shellcheck disable=SC2154  # coproc sets it.
  kill "$viewer_PID"
  wait
  return $status
}

"${tool[@]}" --version
tensor=golden/fc.0.1700000000000000.npy
expect "starts at layer2.0.conv2" compare -m npu -g golden -f model.json -out out --report out/report.html
expect index.html graph-visualize -tp ../megatron-mapping/npu -gp ../megatron-mapping/gpu -o out
expect report.html advise ../yolov5/model.om -o out
expect "slow rank 2" profile-import ../slow-rank/slow -o store
expect MatMul profile-query store 'SELECT DISTINCT type FROM kernel'
expect longer profile-diff ../slow-rank/healthy store
expect float32 inspect "$tensor"
expect .npy convert -d npu/MatMulV2.fc.21.3.1700000000021000 -out out
expect out/ file_compare -m "$tensor" -g "$tensor" -out out
expect "No overflow record" overflow -d npu -out out
serves_its_page

for command in $("${tool[@]}" --help | sed -n 's/^  \([a-z_-]*\) .*/\1/p'); do
  [[ " ${tried[*]} " == *" $command "* ]] || { echo "This script does not try $command." >&2; exit 1; }
done
