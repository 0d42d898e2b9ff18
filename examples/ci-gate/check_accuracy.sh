#!/usr/bin/env bash
# Usage: check_accuracy.sh RUN BASELINE.csv OUT
#
# Judges RUN/npu against RUN/golden by gate.yaml and by the baseline, and exits with ascendtool's status.
# Only a run that passes and finds no baseline writes one: renewing it each time would let errors creep up.
set -euo pipefail
run=${1:?the folder with npu/, golden/ and model.json}
baseline=${2:?the baseline CSV}
out=${3:?the result folder}

gates=(--gate "$(dirname "$0")/gate.yaml")
[[ ! -f $baseline ]] || gates+=(--baseline "$baseline")

"${ASCENDTOOL:-ascendtool}" compare -m "$run/npu" -g "$run/golden" -f "$run/model.json" -out "$out" \
  "${gates[@]}" --junit "$out/junit.xml" --report "$out/report.html"

if [[ ! -f $baseline ]]; then
  results=("$out"/result_*.csv)
  mkdir -p "$(dirname "$baseline")"
  cp "${results[-1]}" "$baseline"
  echo "Recorded $baseline; commit it."
fi
