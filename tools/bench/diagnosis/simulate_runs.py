#!/usr/bin/env python3
"""A small form of make_runs.py that needs no PyTorch. NumPy simulates an untrained transformer."""

import argparse
import json
import random
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Optional

import numpy as np
from simulated_dump import Argument, Array, Dumper, Tensor, rounded

LAYERS, TOKENS, WIDTH, HEADS, INNER = 4, 32, 64, 2, 128
# name: the type under test, the size of a fault
SETTINGS = {"fp16": ("float16", 0.02), "bf16": ("bfloat16", 0.02), "int8": ("float16", 0.05)}
KERNEL_FAULTS = ("gain", "noise", "channel", "tail", "spikes")
WEIGHT_FAULTS = ("weight_drift", "weight_order")
PROJECTIONS = ("attn.q_proj", "attn.k_proj", "attn.v_proj", "attn.o_proj", "mlp.up_proj", "mlp.down_proj")
SITES = PROJECTIONS + ("attn", "attn", "mlp.act", "mlp.act", "attn_norm", "mlp_norm")


@dataclass(frozen=True)
class Fault:
    kind: str
    modules: list[str]
    size: float
    seed: int


def spoil(values: Array, fault: Fault) -> Array:
    dice = np.random.RandomState(fault.seed)
    rows = values.reshape(-1, values.shape[-1]).copy()
    if fault.kind == "gain":
        rows *= 1 + fault.size
    elif fault.kind in ("noise", "weight_drift"):
        rows += fault.size * np.sqrt(np.mean(rows**2)) * dice.standard_normal(rows.shape)
    elif fault.kind == "channel":
        channel = fault.seed % rows.shape[1]
        rows[:, channel] = rows[:, channel - 1]
    elif fault.kind == "tail":
        rows[-1, -16:] = 0
    elif fault.kind == "spikes":
        places = dice.randint(rows.size, size=(2, 4))
        rows.flat[places[0]] = rows.flat[places[1]]
    else:
        rows[:8] = np.roll(rows[:8], 4, 0)
    return rows.reshape(values.shape)


class Model:
    def __init__(self, dumper: Dumper, dtype: str, is_quantised: bool, fault: Optional[Fault]) -> None:
        self.dumper, self.dtype, self.is_quantised, self.fault = dumper, dtype, is_quantised, fault

    def weight(self, key: str, rows: int, columns: int, scale: float) -> Tensor:
        path = f"{self.dumper.path}.{key}"
        drawn = scale * np.random.RandomState(zlib.crc32(path.encode())).standard_normal((rows, columns))
        values = rounded(drawn, "bfloat16").values
        if self.fault and self.fault.kind in WEIGHT_FAULTS and path in self.fault.modules:
            values = spoil(values, self.fault)
        return rounded(values, self.dtype)

    def kernel(self, function: str, inputs: list[Argument], values: Array, dtype: str = "") -> Tensor:
        if self.fault and self.fault.kind in KERNEL_FAULTS and self.dumper.path in self.fault.modules:
            values = spoil(values, self.fault)
        return self.dumper.api(f"Functional.{function}", inputs, rounded(values, dtype or self.dtype))

    def linear(self, key: str, x: Tensor, outputs: int) -> Tensor:
        weight = self.weight(key, outputs, x.values.shape[-1], x.values.shape[-1] ** -0.5)
        parameters, given = {"weight": weight}, x
        if self.is_quantised:
            scale, step = (np.abs(each.values).max(-1, keepdims=True) / 127 for each in (weight, x))
            steps = np.rint(weight.values / scale)
            parameters = {"weight": Tensor(steps, "int8"), "weight_scale": Tensor(scale, "float32")}
            weight, given = (
                Tensor(steps * scale, "float32"),
                Tensor(np.rint(x.values / step) * step, "float32"),
            )
        with self.dumper.module(key, "Linear", x, **parameters) as result:
            output = self.kernel("linear", [given, weight, None], given.values @ weight.values.T, given.dtype)
            result.append(rounded(output.values, self.dtype))
        return result[0]

    def norm(self, key: str, x: Tensor) -> Tensor:
        weight = rounded(1 + self.weight(key, 1, WIDTH, 0.1).values[0], self.dtype)
        centred = x.values - x.values.mean(-1, keepdims=True)
        values = centred / np.sqrt(centred.var(-1, keepdims=True) + 1e-5) * weight.values
        with self.dumper.module(key, "LayerNorm", x, weight=weight) as result:
            result.append(self.kernel("layer_norm", [x, WIDTH, weight, None, 1e-5], values))
        return result[0]

    def attention(self, x: Tensor) -> Tensor:
        with self.dumper.module("attn", "Attention", x) as result:
            q, k, v = (
                self.linear(key, x, WIDTH).values.reshape(1, TOKENS, HEADS, -1).swapaxes(1, 2)
                for key in ("q_proj", "k_proj", "v_proj")
            )
            shares = np.tril(np.exp(q @ k.swapaxes(2, 3) / np.sqrt(q.shape[-1])))
            inputs: list[Argument] = [*(Tensor(each, self.dtype) for each in (q, k, v)), None, 0.0, True]
            heads = self.kernel(
                "scaled_dot_product_attention", inputs, shares / shares.sum(-1, keepdims=True) @ v
            )
            joined = Tensor(heads.values.swapaxes(1, 2).reshape(1, TOKENS, WIDTH), self.dtype)
            result.append(self.linear("o_proj", joined, WIDTH))
        return result[0]

    def mlp(self, x: Tensor) -> Tensor:
        with self.dumper.module("mlp", "MLP", x) as result:
            inner = self.linear("up_proj", x, INNER)
            with self.dumper.module("act", "SiLU", inner) as activated:
                activated.append(self.kernel("silu", [inner], inner.values / (1 + np.exp(-inner.values))))
            result.append(self.linear("down_proj", activated[0], WIDTH))
        return result[0]

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return self.dumper.api("Tensor.__add__", [x, y], rounded(x.values + y.values, self.dtype))

    def run(self, seed: int) -> None:
        x = rounded(np.random.RandomState(seed).standard_normal((1, TOKENS, WIDTH)), self.dtype)
        with self.dumper.module("model", "Model", x) as of_model:
            for layer in range(LAYERS):
                with self.dumper.module(f"layers.{layer}", "Layer", x) as of_layer:
                    x = self.add(x, self.attention(self.norm("attn_norm", x)))
                    x = self.add(x, self.mlp(self.norm("mlp_norm", x)))
                    of_layer.append(x)
            of_model.append(x)
        self.dumper.finish()


def draw_fault(size: float, dice: random.Random) -> Fault:
    site = dice.choice(SITES)
    kind = dice.choice(KERNEL_FAULTS + WEIGHT_FAULTS * (site in PROJECTIONS))
    layers = range(LAYERS) if dice.random() < 1 / 3 else [dice.randrange(LAYERS)]
    return Fault(kind, [f"model.layers.{layer}.{site}" for layer in layers], size, dice.getrandbits(30))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--faults", type=int, default=6, help="for each setting and seed")
    options = parser.parse_args()
    for seed in options.seeds:
        base = options.out / "simulated" / str(seed)
        Model(Dumper(base / "golden-float32/mix"), "float32", False, None).run(seed)
        for setting, (dtype, size) in SETTINGS.items():
            dice = random.Random(f"{setting} {seed}")
            for number, fault in enumerate([None, *(draw_fault(size, dice) for _ in range(options.faults))]):
                run = base / f"{setting}.{number}"
                Model(Dumper(run / "mix"), dtype, setting == "int8", fault).run(seed)
                truth = {"setting": setting, "golden": "golden-float32", "fault": fault and asdict(fault)}
                (run / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main()
