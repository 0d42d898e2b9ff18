#!/usr/bin/env python3
"""Times ascendtool beside cat, Python baselines and msaccucmp, and prints a Markdown table.

Inputs are written once and kept; without --cold they are read from the page cache. Needs Linux and NumPy.
msaccucmp reads dumps through CANN's libascend_dump_parser.so, which must be on its LD_LIBRARY_PATH.
"""
import argparse
import dataclasses
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable, Optional

from advise_cases import ADVISE_CASES
from case import BINARY, DATA, HERE, Case, Input, Tool
from graph_cases import GRAPH_CASES
from operator_cases import HUGE_OPERATOR_CASES, OPERATOR_CASES
from profile_cases import HUGE_PROFILE_CASES, PROFILE_CASES
from step_advice_cases import HUGE_STEP_ADVICE_CASES, STEP_ADVICE_CASES
from timing import TABLE_HEADER, Timing, table_rows, time_command

DEFAULT_CASES = {**OPERATOR_CASES, **GRAPH_CASES, **ADVISE_CASES, **PROFILE_CASES, **STEP_ADVICE_CASES}
HUGE_CASES = {**HUGE_OPERATOR_CASES, **HUGE_PROFILE_CASES, **HUGE_STEP_ADVICE_CASES}
CASES = {**DEFAULT_CASES, **HUGE_CASES}
TOOLS = ["ascendtool", "cat", "numpy", "json.load", "peer"]
GB = 10 ** 9


def available_memory_gb() -> float:
    match = re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())
    return int(match[1]) * 1024 / GB if match else 0


def is_written(wanted: Input, data: Path) -> bool:
    return (data / wanted.name / wanted.last_file).exists()


def shortage(wanted: Input, data: Path) -> Optional[str]:
    if available_memory_gb() < wanted.memory_gb:
        return f"{wanted.memory_gb} GB of free memory"
    if not is_written(wanted, data) and shutil.disk_usage(data).free < wanted.disk_gb * GB:
        return f"{wanted.disk_gb} GB free in {data}"
    return None


def prepare(wanted: Input, data: Path) -> Path:
    folder = data / wanted.name
    if not is_written(wanted, data):
        print(f"Writing {folder}", file=sys.stderr)
        script, *options = wanted.writer
        subprocess.run([sys.executable, str(HERE / script), *options, str(folder)], check=True)
        os.sync()  # or writing back would compete with the first runs
    return folder


def cat_command(files: list[Path], scratch: Path) -> list[str]:
    listing = scratch / "files"
    listing.write_bytes(b"".join(os.fsencode(path) + b"\0" for path in files))
    return ["xargs", "-0", "-a", str(listing), "cat"]


def total_bytes(files: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in files)


def drop_from_cache(files: Iterable[Path]) -> None:
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run_once(tool: Tool, case: Case, folder: Path, scratch: Path) -> Timing:
    out, log = scratch / "out", scratch / "stderr"
    out.mkdir(mode=0o700)
    timing = time_command(tool.command, log, tool.stdout)
    # msaccucmp exits with 2 whenever an operator has no dump, and a Data operator never has one.
    succeeded = timing.status in ((0, 2) if tool.name == "peer" else (0,))
    if not succeeded or (tool.name != "cat" and not case.did_the_work(tool, folder, out)):
        sys.exit(f"Not the expected result, and status {timing.status}, from: {shlex.join(tool.command)}\n"
                 + log.read_text(errors="replace")[-2000:])
    written = total_bytes(path for path in out.rglob("*") if path.is_file() and path != tool.stdout)
    shutil.rmtree(out)
    return dataclasses.replace(timing, written_bytes=written)


def measure(case: Case, folder: Path, arguments: argparse.Namespace) -> dict[str, list[Timing]]:
    with tempfile.TemporaryDirectory(dir=arguments.data) as name:
        scratch = Path(name)
        ours, *others = case.tools(folder, scratch / "out", arguments)
        cat = Tool("cat", cat_command(case.files(folder), scratch), ours.runs)
        tools = [tool for tool in (ours, cat, *others) if tool.name.split()[0] not in arguments.skip]
        timings: dict[str, list[Timing]] = {tool.name: [] for tool in tools}
        # Tools take turns, so that a change in the machine's load hits them alike.
        for turn in range(max(arguments.runs, arguments.slow_runs)):
            for tool in tools:
                if turn < tool.runs:
                    if arguments.cold:
                        drop_from_cache(case.files(folder))
                    else:
                        run_once(cat, case, folder, scratch)  # the last tool may have pushed the input out
                    timings[tool.name].append(run_once(tool, case, folder, scratch))
    return timings


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE",
                        help=f"of {', '.join(CASES)}; default: all but {', '.join(HUGE_CASES)}")
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--data", type=Path, default=DATA,
                        help="keeps the inputs, 17 GB for the default cases; default: build/bench")
    parser.add_argument("--peer", metavar="COMMAND", help="starts msaccucmp, as in 'python3 msaccucmp.py'")
    parser.add_argument("--skip", action="append", default=[], choices=TOOLS, help="leave out a tool")
    parser.add_argument("--cold", action="store_true", help="read the input from the disk each time")
    parser.add_argument("--runs", type=positive, default=7, help="of the fast tools; default: 7")
    parser.add_argument("--slow-runs", type=positive, default=1,
                        help="of NumPy, the peer, and json.load on profiles; default: 1")
    arguments = parser.parse_args()
    for name in arguments.cases:
        if name not in CASES:
            parser.error(f"unknown case {name}; choose from {', '.join(CASES)}")
    if "ascendtool" not in arguments.skip and not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is missing; build it, or give --binary")
    arguments.data = arguments.data.resolve()
    return arguments


def main() -> None:
    arguments = parse_arguments()
    arguments.data.mkdir(parents=True, exist_ok=True)
    print(TABLE_HEADER, flush=True)
    for name in arguments.cases or DEFAULT_CASES:
        case = CASES[name]
        if missing := shortage(case.input, arguments.data):
            print(f"Skipped {name}, which needs {missing}", file=sys.stderr)
            continue
        folder = prepare(case.input, arguments.data)
        timings = measure(case, folder, arguments)
        print("\n".join(table_rows(name, timings, total_bytes(case.files(folder)))), flush=True)


if __name__ == "__main__":
    main()
