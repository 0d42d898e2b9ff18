"""Writes a graph as an offline model (.om), or as the JSON that ATC makes of one."""
import functools
import json
import os
import struct
from pathlib import Path
from typing import Any

from ge_graph import Attributes, Graph, Operator, Tensor, Value
from protobuf_wire import field, packed, repeated

Json = dict[str, Any]

DTYPE_CODES = {"DT_FLOAT": 1, "DT_FLOAT16": 2, "DT_INT8": 3, "DT_INT32": 7, "DT_UINT64": 10}
TENSOR_ATTRIBUTES: Attributes = {"origin_format": "NCHW", "origin_data_type": "DT_FLOAT"}
HEADER_BYTES = 256
GRAPH, WEIGHTS, TASKS, KERNELS, INPUTS_AND_OUTPUTS = 0, 1, 2, 3, 8  # types of partitions


def _attribute_list(items: tuple[Any, ...]) -> bytes:
    if isinstance(items[0], str):
        return repeated(2, items) + field(20, 1)
    if isinstance(items[0], bool):
        return packed(5, items) + field(20, 4)
    return packed(3, items) + field(20, 2)


@functools.lru_cache(maxsize=1024, typed=True)
def _attribute(key: str, value: Value) -> bytes:
    if isinstance(value, tuple):
        definition = field(1, _attribute_list(value))
    else:
        definition = field({str: 2, int: 3, bool: 5}[type(value)], value)
    return field(1, key) + field(2, definition)


class _CompressingEncoder:
    """Replaces the names and the strings of attributes by indices into tables, as CANN 7 does."""

    def __init__(self) -> None:
        self._names: dict[str, int] = {}
        self._holds_strings: dict[str, bool] = {}
        self._strings: dict[str, int] = {}
        self._descriptors: dict[Tensor, bytes] = {}

    def operator(self, operator: Operator, identifier: int) -> bytes:
        return b"".join([
            field(1, operator.name), field(2, operator.type),
            repeated(5, (edge.reference for edge in operator.inputs)),
            self._attributes(10, operator.attributes), field(21, identifier),
            repeated(33, (self._descriptor(edge.tensor) for edge in operator.inputs)),
            repeated(34, map(self._descriptor, operator.outputs))])

    def tables(self) -> Attributes:
        """For the model, once all operators are encoded."""
        return {"om_compress_version": 1, "attr_name_enum": tuple(self._names),
                "attr_value_enum": tuple(self._strings),
                "attrs_use_string_value": tuple(self._holds_strings.values())}

    def _descriptor(self, tensor: Tensor) -> bytes:
        if tensor not in self._descriptors:
            allocated_bytes = -(-tensor.size_bytes // 32) * 32 + 32
            self._descriptors[tensor] = b"".join([
                field(2, DTYPE_CODES[tensor.dtype]), field(3, packed(1, tensor.dims)),
                field(4, tensor.layout), field(10, allocated_bytes), field(14, "NPU"),
                self._attributes(5, TENSOR_ATTRIBUTES)])
        return self._descriptors[tensor]

    def _attributes(self, number: int, attributes: Attributes) -> bytes:
        return repeated(number, (self._coded(name, value) for name, value in attributes.items()))

    def _coded(self, name: str, value: Value) -> bytes:
        # One base-127 digit, plus 1, is enough for the few names of these graphs.
        key = "\0" + chr(self._names.setdefault(name, len(self._names)) + 1)
        self._holds_strings[name] = isinstance(value[0] if isinstance(value, tuple) else value, str)
        if not self._holds_strings[name]:
            return _attribute(key, value)
        if isinstance(value, tuple):
            return _attribute(key, tuple(self._string_index(str(item)) for item in value))
        return _attribute(key, self._string_index(str(value)))

    def _string_index(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))


def _model_definition(graph: Graph) -> bytes:
    encoder = _CompressingEncoder()
    operators = repeated(6, (encoder.operator(operator, n) for n, operator in enumerate(graph.operators)))
    attributes = graph.model_attributes | encoder.tables()
    return b"".join([field(1, graph.name), field(2, 1), field(7, field(1, graph.name) + operators),
                     repeated(11, (_attribute(key, value) for key, value in attributes.items()))])


def _header(name: str, body_bytes: int) -> bytes:
    """Version 2, for one model with a 64-bit partition table."""
    header = bytearray(HEADER_BYTES)
    struct.pack_into("<4sII", header, 0, b"IMOD", HEADER_BYTES, 0x2000_0000)
    struct.pack_into("31s", header, 84, name.encode())
    struct.pack_into("<II20sB3xQ", header, 152, 2, 1, b"1.11.z.0", 1, body_bytes)
    return bytes(header)


def _partition_table(sizes: dict[int, int]) -> bytes:
    table, offset = struct.pack("<I4x", len(sizes)), 0
    for partition, size in sizes.items():
        table += struct.pack("<I4xQQ", partition, offset, size)
        offset += size
    return table


def write_om(graph: Graph, path: Path, weight_bytes: int = 64) -> None:
    """All partitions but the graph are holes in the file, so the weights take no room on most disks."""
    model = _model_definition(graph)
    sizes = {INPUTS_AND_OUTPUTS: 24, GRAPH: len(model), WEIGHTS: weight_bytes, KERNELS: 32, TASKS: 16}
    table = _partition_table(sizes)
    body_bytes = len(table) + sum(sizes.values())
    with path.open("wb") as file:
        file.write(_header(graph.name, body_bytes) + table)
        file.seek(sizes[INPUTS_AND_OUTPUTS], os.SEEK_CUR)
        file.write(model)
        file.truncate(HEADER_BYTES + body_bytes)


def _json_value(value: Value) -> Json:
    if isinstance(value, tuple):
        return {"list": {"s": value, "val_type": "VT_LIST_STRING"}}  # only compression makes other lists
    return {{str: "s", int: "i", bool: "b"}[type(value)]: value}


def _json_attributes(attributes: Attributes) -> list[Json]:
    return [{"key": key, "value": _json_value(value)} for key, value in attributes.items()]


@functools.cache
def _json_descriptor(tensor: Tensor) -> Json:
    return {"attr": _json_attributes(TENSOR_ATTRIBUTES), "device_type": "NPU", "dtype": tensor.dtype,
            "layout": tensor.layout, "shape": {"dim": tensor.dims}}


def _json_operator(operator: Operator, identifier: int) -> Json:
    fields = {"attr": _json_attributes(operator.attributes), "id": identifier,
              "input": [edge.reference for edge in operator.inputs],
              "input_desc": [_json_descriptor(edge.tensor) for edge in operator.inputs],
              "name": operator.name, "output_desc": list(map(_json_descriptor, operator.outputs)),
              "type": operator.type}
    return {key: value for key, value in fields.items() if value != []}


def write_atc_json(graph: Graph, path: Path) -> None:
    operators = [_json_operator(operator, n) for n, operator in enumerate(graph.operators)]
    model = {"attr": _json_attributes(graph.model_attributes),
             "graph": [{"name": graph.name, "op": operators}], "name": graph.name, "version": 1}
    path.write_text(json.dumps(model, separators=(",", ":")))
