#!/usr/bin/env python3
# mypy: disable-error-code="import"
"""Dumps healthy and faulty runs of a model with msprobe, each beside its golden and a truth.json."""

import argparse
import copy
import dataclasses
import hashlib
import json
import os
import pickle
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any, Callable, Iterator

import faults  # before transformers and msprobe
import models
import torch
import transformers
from msprobe.pytorch import PrecisionDebugger

# name: the type under test, the golden's type, the size of a fault
SETTINGS = {
    "fp16": (torch.float16, torch.float32, 0.02),
    "bf16": (torch.bfloat16, torch.float32, 0.02),
    "bf16-bf16": (torch.bfloat16, torch.bfloat16, 0.02),
    "int8": (torch.float16, torch.float32, 0.05),
}


def prepared(
    folder: Path, dtype: torch.dtype, device: str, fault: faults.Fault | None = None, int8: bool = False
) -> torch.nn.Module:
    model = copy.deepcopy(models.load(folder, dtype)).to(device)
    if fault and fault.kind in faults.WEIGHTS:
        faults.spoil_weights(model, fault)
    if int8:
        faults.quantise(model)
    faults.follow(model)
    faults.State.fault = fault
    return model


def forward(model: torch.nn.Module, arguments: dict[str, torch.Tensor]) -> None:
    with torch.no_grad():
        model(**arguments)


def dump(model: torch.nn.Module, seed: int, folder: Path, shelf: Path) -> None:
    arguments = models.arguments(model, seed)
    debugger = PrecisionDebugger(task="tensor", dump_path=str(folder / "raw"), level="mix")
    debugger.start(model)
    forward(model, arguments)
    debugger.stop()
    next((folder / "raw/step0").iterdir()).rename(folder / "mix")
    shutil.rmtree(folder / "raw")
    for file in (folder / "mix/dump_tensor_data").iterdir():  # equal tensors share their bytes
        twin = shelf / hashlib.sha1(file.name.encode() + file.read_bytes()).hexdigest()
        try:
            os.link(file, twin)
        except FileExistsError:
            file.unlink()
            os.link(twin, file)


def in_child(work: Callable[[], Any]) -> Any:
    """Every forward pass runs here, as msprobe's hooks cannot be taken off, and CUDA survives no fork."""
    with tempfile.TemporaryFile() as answer:
        if (child := os.fork()) == 0:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            pickle.dump(work(), answer)
            answer.flush()
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            raise SystemExit("a run failed")
        answer.seek(0)
        return pickle.load(answer)


def runs(folder: Path, setting: str, seed: int, count: int) -> Iterator[faults.Fault | None]:
    """The healthy run, and then faults that change their tensor by at least 3/4 of the setting's size."""
    yield None
    size = SETTINGS[setting][2]
    dice = random.Random(f"{folder.name} {setting} {seed}")
    model = prepared(folder, torch.float32, "cpu")
    faults.State.sites.clear()
    forward(model, models.arguments(model, seed))
    sites = list(faults.State.sites)
    while count:
        fault = faults.draw(sites, model, size, dice)
        trial = prepared(folder, torch.float32, "cpu", fault)
        forward(trial, models.arguments(trial, seed))
        if (fault.effect or 0) >= 0.75 * size:
            count -= 1
            yield fault


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a folder that make_models.py wrote")
    parser.add_argument("out", type=Path)
    parser.add_argument("--settings", nargs="+", default=list(SETTINGS), choices=SETTINGS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--faults", type=int, default=6, help="for each setting and seed")
    parser.add_argument("--device", default="cpu", help="of the side under test; goldens are made on the CPU")
    options = parser.parse_args()
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    for dtype in (torch.float32, torch.float16, torch.bfloat16):  # once, and not in each child
        models.load(options.model, dtype)
    models.corpus()
    (shelf := options.out / "shelf").mkdir(parents=True, exist_ok=True)

    for seed in options.seeds:
        base = options.out / options.model.name / str(seed)
        for setting in options.settings:
            if setting == "int8" and options.model.name == "gpt2":  # its projections are no Linear layers
                continue
            dtype, golden_type, _ = SETTINGS[setting]
            golden = base / f"golden-{str(golden_type)[6:]}"

            def dump_golden() -> None:
                faults.State.widen = golden_type != torch.float32
                dump(prepared(options.model, golden_type, "cpu"), seed, golden, shelf)

            if not golden.exists():
                in_child(dump_golden)
            for number, fault in enumerate(
                in_child(lambda: list(runs(options.model, setting, seed, options.faults)))
            ):
                run = base / f"{setting}.{number}"
                in_child(
                    lambda: dump(
                        prepared(options.model, dtype, options.device, fault, setting == "int8"),
                        seed,
                        run,
                        shelf,
                    )
                )
                truth = {
                    "setting": setting,
                    "golden": golden.name,
                    "fault": fault and dataclasses.asdict(fault),
                }
                (run / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main()
