#!/usr/bin/env python3
"""Writes a simulated trace of PyTorch's profiler for GPUs with a chosen size, and its counts."""
import argparse
import collections
import gzip
import json
import random
from pathlib import Path
from typing import IO

HOST_PID = 4711
STREAM = 7
OPERATORS = ("addmm", "mul", "add", "gelu", "native_layer_norm", "bmm", "_softmax", "copy_")
LAYERS = 48


class TraceWriter:
    """The host launches one kernel for each operator, and the device runs them in order."""

    def __init__(self, out: IO[str]) -> None:
        self.out = out
        self.size = 0
        self.counts: collections.Counter[str] = collections.Counter(ranks=1)
        self.random = random.Random(1)
        self.host_us = 1e9
        self.device_us = 0.0

    def event(self, **members: object) -> None:
        self.size += self.out.write(json.dumps(members) + ",\n")

    def host_slice(self, category: str, name: str, start_us: float, arguments: dict[str, object]) -> None:
        self.counts["slices"] += 1
        self.event(ph="X", cat=category, name=name, pid=HOST_PID, tid=HOST_PID, ts=round(start_us, 3),
                   dur=round(self.host_us - start_us, 3), args=arguments)

    def operator(self, name: str) -> None:
        number = self.counts["kernels"]
        self.counts.update(kernels=1, flows=1, slices=1)
        start_us = self.host_us
        self.host_us += self.random.uniform(8, 12)
        self.host_slice("cuda_runtime", "cudaLaunchKernel", start_us + 2, {"correlation": number})
        self.host_us += 1
        self.host_slice("cpu_op", f"aten::{name}", start_us, {
            "External id": number, "Input type": ["c10::BFloat16", "c10::BFloat16"],
            "Input Dims": [[8, 1024, 128 << number % 4], [2048]], "Input Strides": [[1024, 1], [1]]})
        kernel_us = round(max(self.device_us + 1, self.host_us), 3)
        self.device_us = kernel_us + self.random.uniform(2, 18)
        self.event(ph="X", cat="kernel", name=f"void at::native::{name}_kernel<4, c10::BFloat16>(char**)",
                   pid=0, tid=STREAM, ts=kernel_us, dur=round(self.device_us - kernel_us, 3),
                   args={"External id": number, "device": 0, "stream": STREAM, "correlation": number,
                         "registers per thread": 32, "grid": [1024, 1, 1], "block": [128, 1, 1]})
        self.event(ph="s", cat="ac2g", id=number, pid=HOST_PID, tid=HOST_PID, ts=round(start_us + 2, 3))
        self.event(ph="f", cat="ac2g", id=number, pid=0, tid=STREAM, ts=kernel_us, bp="e")

    def step(self) -> None:
        step_us = self.host_us
        for layer in range(LAYERS):
            self.host_us += 1
            layer_us = self.host_us
            for name in OPERATORS * 4:
                self.host_us += 1
                self.operator(name)
            self.host_slice("python_function", f"nn.Module: Block_{layer}", layer_us, {"Python id": layer})
        self.host_us = max(self.host_us, self.device_us) + 5
        self.counts["steps"] += 1
        self.host_slice("user_annotation", f"ProfilerStep#{self.counts['steps']}", step_us, {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="receives run/, with the trace, and answer.json")
    parser.add_argument("--megabytes", type=int, default=300, help="before compression")
    parser.add_argument("--gzip", action="store_true")
    arguments = parser.parse_args()
    path = arguments.folder / "run" / "worker.pt.trace.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(f"{path}.gz", "wt", compresslevel=6) if arguments.gzip else path.open("w") as out:
        out.write('{"schemaVersion": 1, "baseTimeNanoseconds": 1750000000000000000, "traceEvents": [\n')
        trace = TraceWriter(out)
        while trace.size < arguments.megabytes * 1_000_000:
            trace.step()
        label = {"ph": "M", "name": "process_name", "pid": HOST_PID, "args": {"name": "python"}}
        out.write(json.dumps(label) + "]}\n")
    (arguments.folder / "answer.json").write_text(json.dumps(trace.counts))


if __name__ == "__main__":
    main()
