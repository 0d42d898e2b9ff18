#!/usr/bin/env python3
# mypy: disable-error-code="import"
"""Dumps a small bfloat16 model with msprobe. One matrix kernel leaves its last tile unwritten."""

import json
import os
import re
import shutil
import sys
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F

right_linear = F.linear
calls_so_far = 0


def faulty_linear(*arguments: Any) -> torch.Tensor:
    global calls_so_far
    calls_so_far += 1
    output: torch.Tensor = right_linear(*arguments)
    if calls_so_far == 4:
        output[-1, -1, -16:].zero_()
    return output


class Block(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.norm = torch.nn.LayerNorm(48)
        self.up_proj = torch.nn.Linear(48, 64, bias=False)
        self.down_proj = torch.nn.Linear(64, 48, bias=False)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        gated = F.silu(self.up_proj(self.norm(hidden)))
        return hidden + self.down_proj(gated)


def without_folders(stacks: str) -> str:
    """The stacks name the folders of whoever ran this."""
    return re.sub(r"File [^,]*?/(site-packages/|msprobe/|make_dump)", r"File /\1", stacks).replace(
        "/make_", "make_"
    )


def main(out: Path) -> None:
    F.linear = faulty_linear
    from msprobe.pytorch import PrecisionDebugger  # It must wrap the faulty kernel, as it would an NPU's.

    torch.manual_seed(0)
    model = torch.nn.Sequential(OrderedDict(block_0=Block(), block_1=Block())).bfloat16()
    hidden = torch.randn(1, 8, 48).bfloat16()
    debugger = PrecisionDebugger(task="tensor", dump_path=str(out / "run"), level="mix")
    debugger.start(model)
    with torch.no_grad():
        model(hidden)
    debugger.stop()
    for path in next((out / "run/step0").iterdir()).iterdir():
        os.rename(path, out / path.name)
    shutil.rmtree(out / "run")
    (out / "stack.json").write_text(without_folders((out / "stack.json").read_text()))
    dump = json.loads((out / "dump.json").read_text())
    (out / "dump.json").write_text(json.dumps(dump | {"dump_data_dir": None}, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
