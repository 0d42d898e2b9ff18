#!/usr/bin/env python3
"""Writes one model twice as safetensors: float32 in 4 shards, and rounded to bfloat16 in 3."""
import argparse
import json
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WEIGHTS, SHAPE = 72, (2816, 1024)


def weight_bits(number: int) -> NDArray[np.uint32]:
    return (np.random.default_rng(number).standard_normal(SHAPE, dtype=np.float32) / 32).view(np.uint32)


def as_bytes(bits: NDArray[np.uint32], dtype: str) -> bytes:
    if dtype == "F32":
        return bits.tobytes()
    nearest_even = bits + np.uint32(0x7FFF) + ((bits >> 16) & 1)
    return (nearest_even >> 16).astype(np.uint16).tobytes()


def write_shards(folder: Path, dtype: str, shards: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for shard in range(shards):
        numbers = range(shard, WEIGHTS, shards)
        data = [as_bytes(weight_bits(number), dtype) for number in numbers]
        size = len(data[0])
        header = json.dumps({
            f"layers.{number}.weight": {"dtype": dtype, "shape": SHAPE,
                                        "data_offsets": [i * size, (i + 1) * size]}
            for i, number in enumerate(numbers)}).encode()
        header += b" " * (-len(header) % 8)
        with (folder / f"model-{shard + 1:05}-of-{shards:05}.safetensors").open("wb") as file:
            file.writelines([struct.pack("<Q", len(header)), header, *data])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    write_shards(folder / "golden", "F32", 4)
    write_shards(folder / "target", "BF16", 3)


if __name__ == "__main__":
    main()
