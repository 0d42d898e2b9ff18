#!/usr/bin/env python3
"""Checks that each profile below FOLDER that has both forms gives the same answers from both."""
import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

Cell = object
Rows = list[dict[str, Cell]]

# The text rounds each of its many times to the nanosecond.
SLACK_NS = 1000
QUERIES = {
    "steps": "SELECT step, dur_ns, computing_ns, exposed_ns, bubble_ns FROM step ORDER BY step, device",
    "operators": "SELECT type, step, count(*), sum(dur_ns) FROM kernel GROUP BY 1, 2 ORDER BY 1, 2",
    "calls": "SELECT name, elapsed_ns, bytes FROM communication ORDER BY 1, 2",
    "metrics": "SELECT key, avg(value) FROM kernel, json_each(extra) "
               "WHERE key GLOB 'ai*_time(us)' OR key GLOB 'ai*_ratio' GROUP BY 1",
}


def profiles_with_both_forms(folder: Path) -> Iterator[Path]:
    names = ("ASCEND_PROFILER_OUTPUT", "mindstudio_profiler_output")
    for output in sorted(path for name in names for path in folder.rglob(name)):
        has_database = any(output.glob("ascend_*.db")) or any(output.parent.glob("msprof_*.db"))
        if has_database and (any(output.glob("*.csv")) or any(output.glob("*.json"))):
            yield output.parent


def answers(tool: str, profile: Path, form: str) -> dict[str, Rows]:
    with tempfile.TemporaryDirectory() as store:
        subprocess.run([tool, "profile-import", str(profile), "--prefer", form, "-o", store], check=True,
                       stdout=subprocess.DEVNULL)
        return {name: json.loads(subprocess.check_output([tool, "profile-query", store, query, "--json"]))
                for name, query in QUERIES.items()}


def is_same(a: Cell, b: Cell, column: str) -> bool:
    if isinstance(a, (int, float)) and isinstance(b, (int, float)) and column != "count(*)":
        return math.isclose(a, b, abs_tol=SLACK_NS if "_ns" in column else 0.001)
    return a == b


def are_same(a: Rows, b: Rows) -> bool:
    return len(a) == len(b) and all(is_same(x[key], y[key], key) for x, y in zip(a, b) for key in x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    compared = 0
    for profile in profiles_with_both_forms(arguments.folder):
        text, database = (answers(arguments.tool, profile, form) for form in ("text", "db"))
        # A sample may have been cut down to some of its tables.
        for name in (name for name in QUERIES if text[name] and database[name]):
            if not are_same(text[name], database[name]):
                sys.exit(f"{profile}: the {name} differ:\n  text {text[name]}\n  db   {database[name]}")
            print(f"{profile}: the {name} agree")
            compared += 1
    if compared == 0:
        sys.exit(f"{arguments.folder} has no profile with both forms")


if __name__ == "__main__":
    main()
