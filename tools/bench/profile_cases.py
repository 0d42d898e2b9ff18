"""`ascendtool profile-import` on large traces and clusters, beside Python's mere loading of their JSON."""
import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from case import Case, Input, Tool

WITHIN_1024_OPEN_FILES = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh"]
# Keeps no document, which would slow Python's collector; a large cluster's paths also overflow a command.
LOAD_EACH = """\
import glob, gzip, json, sys
for path in glob.glob(glob.escape(sys.argv[1]) + "/*/**/*.json*", recursive=True):
    json.load(gzip.open(path) if path.endswith(".gz") else open(path))
"""
COUNT = """\
import collections, json, sys
summary = json.load(open(sys.argv[1]))
counts = collections.Counter(cluster_ranks=sum(len(cluster["ranks"]) for cluster in summary["clusters"]))
for rank in summary["ranks"]:
    counts.update(ranks=1, steps=len(rank["steps"]))
    if timeline := rank["timeline"]:
        counts.update(slices=timeline["slices"], flows=sum(timeline["flows"].values()),
                      counter_samples=timeline["counter_samples"])
    if rank["kernels"]:
        counts.update(kernels=rank["kernels"]["count"])
    if rank["communication"]:
        counts.update(collectives=rank["communication"]["ops"])
json.dump(counts, sys.stdout)
"""


def counts(summary: Path) -> dict[str, int]:
    """In another process, because this script's memory is the floor of every peak measured."""
    return dict(json.loads(subprocess.check_output([sys.executable, "-c", COUNT, str(summary)])))


@dataclass(frozen=True)
class ProfileCase:
    input: Input
    huge: bool = False  # runs once, and is more than json.load can hold

    def files(self, folder: Path) -> list[Path]:
        return [path for path in folder.glob("*/**/*") if path.is_file()]

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        command = [*WITHIN_1024_OPEN_FILES, str(arguments.binary.resolve()), "profile-import", str(folder),
                   "-o", str(out / "store"), "--json"]
        ours = Tool("ascendtool", command, 1 if self.huge else arguments.runs, out / "summary.json")
        python = Tool("json.load", [sys.executable, "-c", LOAD_EACH, str(folder)], arguments.slow_runs)
        return [ours] if self.huge else [ours, python]

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        if tool.name == "json.load":
            return True
        answer: dict[str, int] = json.loads((folder / "answer.json").read_text())
        return answer.items() <= counts(out / "summary.json").items()


def trace(name: str, megabytes: int, memory_gb: float) -> Input:
    """It is written in parts and then joined, which takes twice its size."""
    writer = ["make_trace.py", "--megabytes", str(megabytes)]
    return Input(name, 2 * megabytes / 1000, memory_gb, writer, last_file="answer.json")


def gpu_trace(name: str, *options: str) -> Input:
    return Input(name, 0.3, 3, ["make_gpu_trace.py", *options], last_file="answer.json")


def cluster(ranks: int, disk_gb: float, memory_gb: float) -> Input:
    writer = ["make_cluster.py", "--ranks", str(ranks), "--tp", "8", "--layers", "28", "--steps", "4",
              "--no-timeline", "--answer"]
    return Input(f"cluster-{ranks}", disk_gb, memory_gb, writer, last_file="answer.json")


TRACE_100M = trace("trace-100m", 100, memory_gb=1)
TRACE_1G = trace("trace-1g", 1000, memory_gb=6)
CLUSTER_4096 = cluster(4096, disk_gb=1, memory_gb=4)
PROFILE_CASES: dict[str, Case] = {
    "trace-300m": ProfileCase(trace("trace-300m", 300, memory_gb=2)),
    "trace-1g": ProfileCase(TRACE_1G),
    "gpu-300m": ProfileCase(gpu_trace("gpu-300m")),
    "gpu-300m-gz": ProfileCase(gpu_trace("gpu-300m-gz", "--gzip")),
    "cluster-256": ProfileCase(cluster(256, disk_gb=0.1, memory_gb=1)),
    "cluster-4096": ProfileCase(CLUSTER_4096),
}
HUGE_PROFILE_CASES: dict[str, Case] = {
    "trace-10g": ProfileCase(trace("trace-10g", 10_000, memory_gb=12), huge=True),
}
