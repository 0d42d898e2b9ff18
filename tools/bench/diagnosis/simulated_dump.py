"""Writes what msprobe's dumper writes at the level `mix`, with NumPy alone."""

import collections
import contextlib
import json
import pickle
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Optional, Union

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
STORAGES = {"float32": "Float", "float16": "Half", "bfloat16": "BFloat16", "int8": "Char", "int64": "Long"}


@dataclass(frozen=True)
class Tensor:
    values: Array  # floats of every type are held as float32
    dtype: str


Argument = Union[Tensor, float, bool, None]


def rounded(values: Array, dtype: str) -> Tensor:
    if dtype != "bfloat16":
        return Tensor(values.astype(dtype).astype(np.float32), dtype)
    bits = values.astype(np.float32).view(np.uint32)
    return Tensor(((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).astype(np.uint32).view(np.float32), dtype)


def stored_bytes(tensor: Tensor) -> bytes:
    if tensor.dtype == "bfloat16":
        return (np.ascontiguousarray(tensor.values).view(np.uint32) >> 16).astype(np.uint16).tobytes()
    return tensor.values.astype(tensor.dtype).tobytes()


def save(tensor: Tensor, path: Path) -> None:
    """The pickle is the call of `_rebuild_tensor_v2` that `torch.save` writes."""

    def value(item: object) -> bytes:
        return pickle.dumps(item, protocol=2)[2:-1]

    shape = tensor.values.shape
    strides = tuple(int(np.prod(shape[axis:][1:])) for axis in range(len(shape)))
    storage = b"(" + value("storage") + f"ctorch\n{STORAGES[tensor.dtype]}Storage\n".encode()
    storage += value("0") + value("cpu") + value(tensor.values.size) + b"tQ"
    arguments = (
        storage + value(0) + value(shape) + value(strides) + value(False) + b"ccollections\nOrderedDict\n)R"
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "tensor/data.pkl", b"\x80\x02ctorch._utils\n_rebuild_tensor_v2\n(" + arguments + b"tR."
        )
        archive.writestr("tensor/data/0", stored_bytes(tensor))
        archive.writestr("tensor/version", "3\n")


class Dumper:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data: dict[str, Any] = {}
        self.parents: dict[str, Optional[str]] = {}
        self.open_modules: list[tuple[str, str]] = []
        self.calls: collections.Counter[str] = collections.Counter()
        (folder / "dump_tensor_data").mkdir(parents=True)

    @property
    def path(self) -> str:
        return self.open_modules[-1][0]

    def item(self, name: str, argument: Argument) -> Optional[dict[str, Any]]:
        if not isinstance(argument, Tensor):
            return None if argument is None else {"type": type(argument).__name__, "value": argument}
        save(argument, self.folder / "dump_tensor_data" / f"{name}.pt")
        values = argument.values.astype(np.float32)
        # The dumper computes the mean and the norm in the tensor's own type.
        dtype = argument.dtype if "float" in argument.dtype else "float32"
        mean, norm = rounded(np.array([values.mean(), np.linalg.norm(values)]), dtype).values.tolist()
        return {
            "type": "torch.Tensor",
            "dtype": f"torch.{argument.dtype}",
            "shape": values.shape,
            "Max": float(values.max()),
            "Min": float(values.min()),
            "Mean": mean,
            "Norm": norm,
            "data_name": f"{name}.pt",
        }

    def add(self, name: str, inputs: list[Argument], output: Tensor, parameters: dict[str, Tensor]) -> None:
        self.parents[name] = self.open_modules[-1][1] if self.open_modules else None
        self.data[name] = {
            "input_args": [self.item(f"{name}.input.{i}", each) for i, each in enumerate(inputs)],
            "input_kwargs": {},
            "output": [self.item(f"{name}.output.0", output)],
            "parameters": {
                key: self.item(f"{name}.parameters.{key}", each) for key, each in parameters.items()
            },
        }

    def api(self, function: str, inputs: list[Argument], output: Tensor) -> Tensor:
        self.add(f"{function}.{self.calls[function]}.forward", inputs, output, {})
        self.calls[function] += 1
        return output

    @contextlib.contextmanager
    def module(
        self, key: str, class_name: str, given: Tensor, **parameters: Tensor
    ) -> Iterator[list[Tensor]]:
        """The caller appends the module's output to the list that it gets."""
        path = f"{self.path}.{key}" if self.open_modules else key
        name = f"Module.{path}.{class_name}.forward.0"
        outputs: list[Tensor] = []
        self.open_modules.append((path, name))
        yield outputs
        self.open_modules.pop()
        self.add(name, [given], outputs[0], parameters)

    def finish(self) -> None:
        head = {"task": "tensor", "level": "mix", "framework": "pytorch", "dump_data_dir": None}
        (self.folder / "dump.json").write_text(json.dumps({**head, "data": self.data}))
        (self.folder / "construct.json").write_text(json.dumps(self.parents))
