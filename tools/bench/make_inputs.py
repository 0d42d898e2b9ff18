#!/usr/bin/env python3
"""Writes one input of the benchmark: FOLDER/npu, FOLDER/golden and FOLDER/model.json."""
import argparse
import math
from pathlib import Path
from typing import Callable, Sequence

import numpy as np

from device_files import Array, Edge, NetworkWriter, Shape, on_device

POOL_SIZE = 1 << 20
RESNET50_BATCH = 11  # at 100 MB an image
MANY_TENSORS = 20_000


class RandomNetwork:
    """Operators whose device values are their goldens with 0.1% of noise.

    Nothing is computed: each tensor repeats one random pool from a random offset, which keeps writing fast.
    """

    def __init__(self, writer: NetworkWriter, device_type: str = "float16") -> None:
        self._writer = writer
        self._random = np.random.default_rng(50)
        self._golden_pool = self._random.standard_normal(POOL_SIZE, dtype=np.float32)
        noise = 1e-3 * self._random.standard_normal(POOL_SIZE, dtype=np.float32)
        self._device_pool = (self._golden_pool * (1 + noise)).astype(device_type)

    def add(self, name: str, op_type: str, inputs: Sequence[Edge], shape: Shape, relu: bool = False,
            layout: str = "NC1HWC0") -> Edge:
        origins = [name]
        if op_type == "Conv2D":
            origins += [f"{name}_bn", f"{name}_relu"] if relu else [f"{name}_bn"]
        start = int(self._random.integers(POOL_SIZE))
        self._writer.add_golden(origins[-1], repeated(self._golden_pool, start, shape, relu))
        output = on_device(repeated(self._device_pool, start, shape, relu), layout, origins[-1])
        return self._writer.add_operator(name, op_type, inputs, output, origins)


def repeated(pool: Array, start: int, shape: Shape, relu: bool) -> Array:
    count = math.prod(shape)
    period = pool[start:start + count] if start + count <= pool.size else np.roll(pool, -start)
    return np.resize(np.maximum(period, 0) if relu else period, shape)


def add_bottleneck(network: RandomNetwork, name: str, x: Edge, narrow: Shape) -> Edge:
    wide = (narrow[0], 4 * narrow[1], *narrow[2:])
    skip = x if x.tensor.shape == wide else network.add(f"{name}_branch1", "Conv2D", [x], wide)
    y = network.add(f"{name}_branch2a", "Conv2D", [x], narrow, relu=True)
    y = network.add(f"{name}_branch2b", "Conv2D", [y], narrow, relu=True)
    return network.add(f"{name}_branch2c", "Conv2D", [y, skip], wide, relu=True)


def add_resnet50(writer: NetworkWriter, batch: int = RESNET50_BATCH) -> None:
    network = RandomNetwork(writer)
    x = network.add("data", "Data", [], (batch, 3, 224, 224))
    x = network.add("conv1", "Conv2D", [x], (batch, 64, 112, 112), relu=True)
    x = network.add("pool1", "MaxPool", [x], (batch, 64, 56, 56), relu=True)
    for stage, blocks in enumerate(["abc", "abcd", "abcdef", "abc"]):
        narrow = (batch, 64 << stage, 56 >> stage, 56 >> stage)
        for block in blocks:
            x = add_bottleneck(network, f"res{stage + 2}{block}", x, narrow)
    x = network.add("pool5", "AvgPool", [x], (batch, 2048, 1, 1), relu=True)
    network.add("fc1000", "MatMulV2", [x], (batch, 1000), layout="FRACTAL_NZ")


def add_many(writer: NetworkWriter, count: int = MANY_TENSORS) -> None:
    kinds: list[tuple[Shape, str]] = [((1, 16, 4, 4), "NC1HWC0"), ((8, 64), "ND"), ((16, 48), "FRACTAL_NZ"),
                                      ((1, 24, 3, 3), "NC1HWC0")]
    network = RandomNetwork(writer)
    previous: list[Edge] = []
    for i in range(count):
        shape, layout = kinds[i % len(kinds)]
        previous = [network.add(f"layer{i // 40}/op{i}", "Add", previous, shape, layout=layout)]


def add_pair_nc1hwc0(writer: NetworkWriter) -> None:
    RandomNetwork(writer, "float32").add("large", "Add", [], (32, 256, 248, 248))


def add_pair_nz(writer: NetworkWriter) -> None:
    RandomNetwork(writer, "float32").add("large", "MatMulV2", [], (16_384, 30_720), layout="FRACTAL_NZ")


INPUTS: dict[str, Callable[[NetworkWriter], None]] = {
    "resnet50": add_resnet50, "many": add_many, "pair-nc1hwc0": add_pair_nc1hwc0, "pair-nz": add_pair_nz,
    "resnet50-10x": lambda writer: add_resnet50(writer, 10 * RESNET50_BATCH),
    "many-10x": lambda writer: add_many(writer, 10 * MANY_TENSORS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", choices=INPUTS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    writer = NetworkWriter(arguments.folder, arguments.input, dump_inputs="resnet50" in arguments.input)
    INPUTS[arguments.input](writer)
    writer.write_json()


if __name__ == "__main__":
    main()
