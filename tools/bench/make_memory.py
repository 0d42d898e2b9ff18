#!/usr/bin/env python3
"""Writes a profile of ten million memory records, among which a hundred single ones stand out."""
import argparse
import json
from pathlib import Path

from profile_text import OUTPUT_FOLDER

RECORDS = 10_000_000
PEAK_EVERY = RECORDS // 100
START_US = 1_764_246_887_000_000


def allocated_mb(record: int) -> int:
    is_peak = record % PEAK_EVERY == PEAK_EVERY // 3
    return 20_000 + record // PEAK_EVERY if is_peak else 8_000 + record % 4_001


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    output = folder / "card_ascend_pt" / OUTPUT_FOLDER
    output.mkdir(parents=True, exist_ok=True)
    with (output / "memory_record.csv").open("w") as file:
        file.write("Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB)\n")
        file.writelines(f"PTA,{START_US + 7 * record},{allocated_mb(record)},21000,8000\n"
                        for record in range(RECORDS))
    (output / "operator_memory.csv").write_text("Name,Size(KB)\naten::empty,1\n")
    peaks = [allocated_mb(record) << 20 for record in range(PEAK_EVERY // 3, RECORDS, PEAK_EVERY)]
    (folder / "answer.json").write_text(json.dumps({"peaks": peaks}))


if __name__ == "__main__":
    main()
