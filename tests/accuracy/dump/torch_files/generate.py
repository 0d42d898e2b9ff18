#!/usr/bin/env python3
"""Writes the .pt files of this folder with PyTorch (2.13 wrote those that are here)."""
import argparse
import zipfile
from pathlib import Path
from typing import Callable
from unittest import mock

import numpy
import torch

FOLDER = Path(__file__).parent
TYPES = ["float16", "float32", "float64", "bfloat16", "float8_e4m3fn", "float8_e5m2", "int8", "int16",
         "int32", "int64", "uint8", "uint16", "uint32", "uint64", "bool", "complex64", "complex128"]


def save(name: str, value: object, **options: object) -> None:
    torch.save(value, FOLDER / f"{name}.pt", **options)


def repack(name: str, change: Callable[[str, bytes], bytes], method: int = zipfile.ZIP_STORED) -> None:
    """Copies float32.pt as an archiver would, which also leaves its top folder under the old name."""
    with zipfile.ZipFile(FOLDER / "float32.pt") as old, zipfile.ZipFile(FOLDER / f"{name}.pt", "w") as new:
        for entry in old.namelist():
            new.writestr(zipfile.ZipInfo(entry), change(entry, old.read(entry)), method)


def as_big_endian(entry: str, data: bytes) -> bytes:
    if entry.endswith("/data/0"):
        return b"".join(data[i:i + 4][::-1] for i in range(0, len(data), 4))
    return b"big" if entry.endswith("/byteorder") else data


def save_readable(matrix: torch.Tensor) -> None:
    for name in TYPES:
        save(name, matrix.to(getattr(torch, name)))
    save("transposed", matrix.t())
    save("sliced", torch.arange(1000.0).reshape(2, 500)[:, 300::70])
    save("expanded", matrix[1].expand(2, 3))
    save("float8_e8m0fnu", (2 ** (matrix - 2)).to(torch.float8_e8m0fnu))
    save("float4", matrix.to(torch.uint8).view(torch.float4_e2m1fn_x2))
    save("legacy", matrix, _use_new_zipfile_serialization=False)
    save("scalar", matrix[1, 1])
    save("empty", torch.zeros(0, 3))
    save("parameter", torch.nn.Parameter(matrix))
    save("protocol_5", matrix, pickle_protocol=5)
    annotated = matrix.clone()
    annotated.note = {"scale": 0.5, "tags": ["a", None]}
    save("with_attributes", annotated)
    repack("deflated", lambda _, data: data, zipfile.ZIP_DEFLATED)
    repack("big_endian", as_big_endian)
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 0):  # as if every size and offset were over 4 GiB
        repack("zip64", lambda _, data: data)


def save_containers(matrix: torch.Tensor) -> None:
    save("state_dict", torch.nn.Linear(2, 2).state_dict())
    save("list", [matrix, matrix])
    save("whole_model", torch.nn.Sequential(torch.nn.Linear(2, 2)))
    array = numpy.asfortranarray(matrix.numpy().astype(">f4"))
    training = {"epoch": 3, "state": {7: {"exp_avg": matrix.t()}}, "pair": (None, matrix.half()),
                "args": argparse.Namespace(lr=0.1, mean=array), "sparse": matrix.to_sparse()}
    training["self"] = training
    save("training", training)
    save("training_protocol_4", training, pickle_protocol=4)
    save("training_legacy", training, _use_new_zipfile_serialization=False)


def save_unreadable(matrix: torch.Tensor) -> None:
    save("number", 3)
    save("module", torch.nn.ReLU())
    save("sparse", matrix.to_sparse())
    save("conjugated", matrix.to(torch.complex64).conj())
    save("vast_expansion", matrix[0, 0].expand(1 << 20, 1 << 20))
    torch.jit.CompilationUnit("def same(x):\n    return x\n").same.save(str(FOLDER / "torchscript.pt"))
    repack("short_storage", lambda entry, data: data[:-4] if entry.endswith("/data/0") else data)
    repack("vast_pickle", lambda entry, data: data + bytes(16 << 20) if entry.endswith(".pkl") else data,
           zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    save_readable(torch.arange(6.0).reshape(2, 3))
    save_containers(torch.arange(6.0).reshape(2, 3))
    save_unreadable(torch.arange(6.0).reshape(2, 3))
