#!/usr/bin/env python3
"""Measures the share of a run that stays on MPI rank 0, and prints a Markdown table.

Each case runs on one thread, and then as two ranks of one thread each. What stays on rank 0 is its time
outside the shared map, less the start of MPI, plus its time on the other rank's messages scaled to all items.
"""
import argparse
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from case import BINARY, DATA, HERE, Input
from operator_cases import OPERATOR_CASES
from profile_cases import PROFILE_CASES, TRACE_100M
from run import prepare

MPIRUN = ["mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
LINKED_TRACES = 16
TENSOR = str(HERE.parents[1] / "examples/faulty-network/golden/fc.0.1700000000000000.npy")
NOTHING_TO_SHARE = ["compare", "-m", TENSOR, "-g", TENSOR]
HEADER = """\
| Case | Items | One thread, s | Two ranks, s | Start of MPI, s | Outside the map, s | Messages, s | Serial |
|---|--:|--:|--:|--:|--:|--:|--:|"""


def compare(wanted: Input, data: Path) -> list[str]:
    folder = prepare(wanted, data)
    return ["compare", "-m", f"{folder}/npu", "-g", f"{folder}/golden", "-f", f"{folder}/model.json", "-out"]


def copies_of_a_trace(data: Path) -> Path:
    """As hard links, which take no room on the disk or in the page cache."""
    source = next(prepare(TRACE_100M, data).glob("*_ascend_pt"))
    folder = data / "traces"
    if not folder.exists():
        for number in range(LINKED_TRACES):
            (folder / str(number)).mkdir(parents=True)
            subprocess.run(["cp", "--recursive", "--link", source, folder / str(number)], check=True)
    return folder


def arguments_of(case: str, data: Path) -> list[str]:
    """But for the last, the output folder."""
    if case in OPERATOR_CASES:
        return compare(OPERATOR_CASES[case].input, data)
    folder = copies_of_a_trace(data) if case == "traces" else prepare(PROFILE_CASES[case].input, data)
    return ["profile-import", str(folder), "-o"]


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if run.returncode != 0:
        raise SystemExit(run.stderr)
    return time.perf_counter() - start, run.stderr


def total(pattern: str, log: str) -> float:
    return sum(map(float, re.findall(pattern, log)))


def measure(binary: str, arguments: list[str], out: Path) -> list[float]:
    """The columns of the table, but for the first and the last."""
    command = [binary, *arguments, str(out), "--jobs", "1"]
    shutil.rmtree(out, ignore_errors=True)
    alone_s, _ = timed(command)
    shutil.rmtree(out)
    both_s, log = timed([*MPIRUN, *command, "--mpi", "--verbose"])
    shutil.rmtree(out)
    start_s, _ = timed([*MPIRUN, binary, *NOTHING_TO_SHARE, "-out", str(out), "--mpi"])
    shutil.rmtree(out, ignore_errors=True)
    items = total(r"shared (\d+) item", log)
    outside_s = both_s - start_s - total(r"items? in ([\d.]+) s", log)
    messages_s = total(r"spent ([\d.]+) s", log) * items / total(r"rank 1 on \S+ did (\d+)", log)
    return [items, alone_s, both_s, start_s, outside_s, messages_s]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["resnet50", "many", "traces", "cluster-4096"])
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    options.data.mkdir(parents=True, exist_ok=True)
    print(HEADER, flush=True)
    for case in options.cases:
        arguments = arguments_of(case, options.data)
        runs = [measure(str(options.binary), arguments, options.data / "out") for _ in range(options.runs)]
        items, *times = (statistics.median(column) for column in zip(*runs))
        cells = " | ".join(f"{seconds:.3f}" for seconds in times)
        print(f"| {case} | {items:.0f} | {cells} | {sum(times[-2:]) / times[0]:.1%} |", flush=True)


if __name__ == "__main__":
    main()
