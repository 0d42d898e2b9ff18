"""Writes what a run on the device leaves behind: dumps, the network's JSON, and goldens to match."""
import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Sequence

import numpy as np
import numpy.typing as npt

from protobuf_wire import field, packed

Array = npt.NDArray[Any]
Shape = tuple[int, ...]
Json = dict[str, Any]

BLOCK = 16
FIRST_TIMESTAMP_US = 1_700_000_000_000_000
FIRST_ADDRESS = 0x1240_0000_0000
DUMP_TYPE_CODES = {"float32": 1, "float16": 2}
DUMP_LAYOUT_CODES = {"NCHW": 0, "ND": 2, "NC1HWC0": 3, "FRACTAL_NZ": 29}
JSON_TYPE_NAMES = {"float32": "DT_FLOAT", "float16": "DT_FLOAT16"}


@dataclass(frozen=True)
class DeviceTensor:
    stored: Array
    layout: str
    shape: Shape  # before blocking and padding
    origin: Optional[str]  # the operator of the original model that computes the same values

    @property
    def origin_layout(self) -> str:
        return "NCHW" if len(self.shape) == 4 else "ND"


@dataclass(frozen=True)
class Edge:
    """The output of an operator, as its consumers refer to it."""
    producer: str
    tensor: DeviceTensor
    address: int


def on_device(values: Array, layout: str, origin: Optional[str] = None) -> DeviceTensor:
    """Stores NCHW or ND values in the given layout."""
    return DeviceTensor(np.ascontiguousarray(_blocked(values, layout)), layout, values.shape, origin)


def _padded(values: Array, axis: int) -> Array:
    missing = -values.shape[axis] % BLOCK
    widths = [(0, missing if i == axis else 0) for i in range(values.ndim)]
    return np.pad(values, widths) if missing else values


def _blocked(values: Array, layout: str) -> Array:
    if layout == "NC1HWC0":
        batch, _, height, width = values.shape
        return _padded(values, 1).reshape(batch, -1, BLOCK, height, width).transpose(0, 1, 3, 4, 2)
    if layout == "FRACTAL_NZ":
        matrix = _padded(_padded(values, 0), 1)
        return matrix.reshape(len(matrix) // BLOCK, BLOCK, -1, BLOCK).transpose(2, 0, 1, 3)
    return values


def file_stem(name: str) -> str:
    return name.translate(str.maketrans("/. \\", "____"))


def _number_field(tag: int, number: int) -> bytes:
    """Proto3 leaves out a zero."""
    return field(tag, number) if number else b""


def _shape_field(tag: int, shape: Shape) -> bytes:
    return field(tag, packed(1, shape))


def _slack_bytes(tensor: DeviceTensor) -> int:
    """The device rounds a buffer up to 32 bytes, and adds 32."""
    return -tensor.stored.nbytes % 32 + 32


def _tensor_field(edge: Edge, is_output: bool) -> bytes:
    tensor = edge.tensor
    tag, size_tag, shape_tag, address_tag = (3, 6, 7, 9) if is_output else (4, 5, 6, 8)
    return field(tag, b"".join([
        _number_field(1, DUMP_TYPE_CODES[tensor.stored.dtype.name]),
        _number_field(2, DUMP_LAYOUT_CODES[tensor.layout]),
        _shape_field(3, tensor.stored.shape),
        _number_field(size_tag, tensor.stored.nbytes + _slack_bytes(tensor)),
        _shape_field(shape_tag, tensor.shape),
        _number_field(address_tag, edge.address),
    ]))


def _write_dump(path: Path, inputs: Sequence[Edge], output: Edge, timestamp_us: int) -> None:
    header = b"".join([
        field(1, b"2.0"),
        _number_field(2, timestamp_us),
        _tensor_field(output, is_output=True),
        *(_tensor_field(edge, is_output=False) for edge in inputs),
        field(6, output.producer.encode()),
    ])
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        for edge in [*inputs, output]:
            file.write(edge.tensor.stored.data)
            file.write(bytes(_slack_bytes(edge.tensor)))


def _attribute(key: str, **value: object) -> Json:
    return {"key": key, "value": value}


def _list_attribute(key: str, kind: str, items: Sequence[object]) -> Json:
    list_type: Json = {"val_type": "VT_LIST_STRING" if kind == "s" else "VT_LIST_INT"}
    return _attribute(key, list={kind: list(items), **list_type} if items else list_type)


def _output_description(tensor: DeviceTensor) -> Json:
    attributes = [_attribute("origin_format", s=tensor.origin_layout),
                  _list_attribute("origin_shape", "i", tensor.shape)]
    if tensor.origin:
        attributes += [_attribute("_datadump_origin_name", s=tensor.origin),
                       _attribute("_datadump_origin_output_index", i=0),
                       _attribute("_datadump_origin_format", s=tensor.origin_layout)]
    return {"attr": attributes, "dtype": JSON_TYPE_NAMES[tensor.stored.dtype.name],
            "layout": tensor.layout, "shape": {"dim": list(tensor.stored.shape)}}


class NetworkWriter:
    """Fills ROOT/npu, ROOT/golden and ROOT/model.json, given operators in execution order."""

    def __init__(self, root: Path, name: str, dump_inputs: bool = True) -> None:
        self._root = root
        self._name = name
        self._dump_inputs = dump_inputs
        self._operators: list[Json] = []
        self._next_address = FIRST_ADDRESS
        (root / "npu").mkdir(parents=True, exist_ok=True)
        (root / "golden").mkdir(exist_ok=True)

    def add_golden(self, name: str, values: Array) -> None:
        np.save(self._root / "golden" / f"{file_stem(name)}.0.{FIRST_TIMESTAMP_US}.npy", values)

    def add_operator(self, name: str, op_type: str, inputs: Sequence[Edge], output: DeviceTensor,
                     origins: Sequence[str]) -> Edge:
        """An operator without origins is one that the compiler inserted."""
        sequence = len(self._operators)
        self._operators.append({
            "id": sequence, "name": name, "type": op_type,
            "input": [f"{edge.producer}:0" for edge in inputs] or [""],
            "attr": [_list_attribute("_datadump_original_op_names", "s", origins)],
            "output_desc": [_output_description(output)],
        })
        edge = Edge(name, output, self._next_address)
        self._next_address += output.stored.nbytes + _slack_bytes(output)
        if op_type != "Data":  # which runs no kernel, so the device has nothing to dump
            timestamp_us = FIRST_TIMESTAMP_US + 1000 * sequence
            path = self._root / "npu" / f"{op_type}.{file_stem(name)}.{sequence}.3.{timestamp_us}"
            _write_dump(path, inputs if self._dump_inputs else [], edge, timestamp_us)
        return edge

    def write_json(self) -> None:
        name = json.dumps(self._name)
        operators = ",\n".join(map(json.dumps, self._operators))
        text = f'{{"name": {name}, "graph": [{{"name": {name}, "op": [\n{operators}\n]}}]}}\n'
        (self._root / "model.json").write_text(text)
