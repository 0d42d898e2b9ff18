"""Runs users' plug-ins for ascendtool, which embeds this file and starts it with `python3 -c`.

Each message on the channel has an 8-byte length, a JSON head of that length, and the bytes of the arrays that
the head lists. The first message goes to ascendtool and says whether plug-ins can run at all.
"""
from __future__ import annotations

import contextlib
import enum
import functools
import importlib
import importlib.util
import json
import os
import socket
import sys
import types
from typing import Any, Dict, List, Sequence, Tuple

CHANNEL_DESCRIPTOR = 3
LENGTH_BYTES = 8

Head = Dict[str, Any]
Reply = Tuple[Head, List[Any]]


class ShapeType(enum.IntEnum):
    Scalar = 0
    Vector = 1
    Matrix = 2
    Tensor = 3


class Channel:
    def __init__(self) -> None:
        os.set_inheritable(CHANNEL_DESCRIPTOR, False)
        self.stream = socket.socket(fileno=CHANNEL_DESCRIPTOR).makefile("rwb")

    def read(self, size: int) -> bytearray:
        data = bytearray(size)
        if self.stream.readinto(data) != size:
            sys.exit(0)  # ascendtool has finished.
        return data

    def read_head(self) -> Head:
        head: Head = json.loads(self.read(int.from_bytes(self.read(LENGTH_BYTES), "little")))
        return head

    def write(self, head: Head, arrays: Sequence[Any] = ()) -> None:
        head["arrays"] = [{"dtype": a.dtype.name, "shape": a.shape, "bytes": a.nbytes} for a in arrays]
        text = json.dumps(head, ensure_ascii=False).encode(errors="replace")
        self.stream.write(len(text).to_bytes(LENGTH_BYTES, "little") + text)
        for array in arrays:
            self.stream.write(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
        self.stream.flush()


@functools.lru_cache(maxsize=None)
def load(path: str) -> types.ModuleType:
    folder, file_name = os.path.split(path)
    if folder not in sys.path:
        sys.path.append(folder)  # A plug-in may import modules from its own folder.
    name = os.path.splitext(file_name)[0]
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"cannot load {path}")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run_algorithm(head: Head, arrays: list[Any], numpy: Any) -> Reply:
    arguments = types.SimpleNamespace(**head["options"])
    arguments.my_output_dump_file = head["my_file"]
    arguments.ground_truth_dump_file = head["golden_file"]
    arguments.shape_type = ShapeType.Scalar if head["scalar"] else ShapeType.Tensor
    result = load(head["script"]).compare(arrays[0], arrays[1], arguments)
    if not isinstance(result, (tuple, list)) or [isinstance(part, str) for part in result] != [True, True]:
        raise TypeError("compare() must return two strings")
    return {"cell": result[0], "note": result[1]}, []


def run_converter(head: Head, arrays: list[Any], numpy: Any) -> Reply:
    groups = [head["groups"]] if head["groups"] > 1 else []
    result = load(head["script"]).convert(head["shape_from"], head["shape_to"], arrays[0], *groups)
    if not isinstance(result, numpy.ndarray) or result.dtype.kind not in "biufc":
        raise TypeError("convert() must return an array of numbers")
    return {}, [result]


def serve(channel: Channel, numpy: Any) -> None:
    while True:
        head = channel.read_head()
        arrays = [numpy.frombuffer(channel.read(a["bytes"]), a["dtype"]) for a in head["arrays"]]
        run = run_algorithm if head["call"] == "compare" else run_converter
        reply: Reply
        try:
            reply = run(head, arrays, numpy)
        except (Exception, SystemExit) as error:
            reply = {"error": f"{type(error).__name__}: {error}"}, []
        channel.write(*reply)


def main() -> None:
    channel = Channel()
    try:
        numpy = importlib.import_module("numpy")
    except ImportError:
        channel.write({"error": f"{sys.executable} has no numpy"})
        return
    channel.write({})
    serve(channel, numpy)


if __name__ == "__main__":
    # Ctrl-C ends ascendtool too, and a traceback would only clutter the terminal.
    with contextlib.suppress(KeyboardInterrupt, ConnectionError):
        main()
