"""`ascendtool compare` on operator dumps, beside a NumPy baseline and msaccucmp."""
import argparse
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from case import HERE, Case, Input, Tool


def holds_metrics(result: Path) -> bool:
    with result.open("rb") as file:
        return re.search(rb"\d\.\d{6}", file.read(1 << 16)) is not None


@dataclass(frozen=True)
class OperatorCase:
    input: Input
    operator: Optional[str] = None  # for -op
    report: bool = False

    def files(self, folder: Path) -> list[Path]:
        dumps = [path for side in ("npu", "golden") for path in (folder / side).iterdir()
                 if self.operator is None or self.operator in path.name]
        return [folder / "model.json", *dumps]

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        options = ["-m", f"{folder}/npu", "-g", f"{folder}/golden", "-f", f"{folder}/model.json",
                   "-out", str(out), *(["-op", self.operator] if self.operator else [])]
        product = [str(arguments.binary.resolve()), "compare", *options]
        tools = [Tool("ascendtool", product, arguments.runs)]
        if self.report:
            with_report = [*product, "--report", f"{out}/report.html"]
            return [*tools, Tool("ascendtool --report", with_report, arguments.runs)]
        if not self.operator:
            baseline = [sys.executable, str(HERE / "numpy_baseline.py"), *options]
            tools.append(Tool("numpy", baseline, arguments.slow_runs))
        if arguments.peer:
            peer = [*shlex.split(arguments.peer), "compare", *options]
            tools.append(Tool("peer", peer, arguments.slow_runs))
        return tools

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        return any(map(holds_metrics, out.rglob("*.csv")))


@dataclass(frozen=True)
class CheckpointCase:
    input: Input

    def files(self, folder: Path) -> list[Path]:
        return sorted(folder.rglob("*.safetensors"))

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        options = ["-m", f"{folder}/target", "-g", f"{folder}/golden", "-out", str(out),
                   "--fail-on", "divergence"]
        return [Tool("ascendtool", [str(arguments.binary.resolve()), "compare", *options], arguments.runs)]

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        return any(map(holds_metrics, out.rglob("*.csv")))


def dumps(name: str, disk_gb: float, memory_gb: float) -> Input:
    return Input(name, disk_gb, memory_gb, writer=["make_inputs.py", name], last_file="model.json")


RESNET50 = dumps("resnet50", disk_gb=1.7, memory_gb=4)  # with room for what -op lists
OPERATOR_CASES: dict[str, Case] = {
    "resnet50": OperatorCase(RESNET50),
    "many": OperatorCase(dumps("many", disk_gb=0.3, memory_gb=2)),
    "pair-nc1hwc0": OperatorCase(dumps("pair-nc1hwc0", disk_gb=4.1, memory_gb=16)),
    "pair-nz": OperatorCase(dumps("pair-nz", disk_gb=4.1, memory_gb=16)),
    "op": OperatorCase(RESNET50, operator="conv1"),
    "report": OperatorCase(RESNET50, report=True),
    "checkpoint": CheckpointCase(Input("checkpoint", disk_gb=1.3, memory_gb=1, writer=["make_checkpoints.py"],
                                       last_file="target/model-00003-of-00003.safetensors")),
}
HUGE_OPERATOR_CASES: dict[str, Case] = {
    "resnet50-10x": OperatorCase(dumps("resnet50-10x", disk_gb=11, memory_gb=16)),
    "many-10x": OperatorCase(dumps("many-10x", disk_gb=3, memory_gb=6)),
}
