#!/usr/bin/env python3
"""Writes the model and the invented profile of examples/yolov5.

The model has the graph of YOLOv5s v6, quantised and without the decoding of boxes. Each Conv2D already
holds its dequantisation and the Sigmoid of its SiLU; the Mul and the next AscendQuant are left apart.
"""
import argparse
import csv
import math
from dataclasses import dataclass, replace
from pathlib import Path

from ge_files import write_om
from ge_graph import TYPES_WITHOUT_KERNEL, Edge, Graph, Operator, Tensor

IMAGE_SIDE = 640
ANCHORS, VALUES_PER_BOX = 3, 85

# An imaginary device: these rates only have to give durations of a believable order.
LAUNCH_US = 2.5
LOAD_BYTES_PER_US, STORE_BYTES_PER_US = 150e3, 200e3
MULTIPLICATIONS_PER_US, VECTOR_ELEMENTS_PER_US = 12e6, 120e3
SCALAR_SHARE = 0.1
PIPES = ("mac", "vec", "scalar", "mte1", "mte2", "mte3")


@dataclass(frozen=True)
class FeatureMap:
    edge: Edge
    channels: int
    side: int


def tiled(channels: int, side: int, dtype: str = "DT_FLOAT16") -> Tensor:
    block = 32 if dtype == "DT_INT8" else 16
    return Tensor((1, math.ceil(channels / block), side, side, block), dtype)


class Layers:
    """Adds the layers of YOLOv5 to a graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._quantised: dict[Edge, Edge] = {}

    def image(self) -> FeatureMap:
        pixels = Tensor((1, 3, IMAGE_SIDE, IMAGE_SIDE), "DT_FLOAT", "NCHW")
        x = self._graph.add("Data", "images", makes=pixels)
        x = self._graph.add("Cast", "trans_Cast_0", x, makes=replace(pixels, dtype="DT_FLOAT16"))
        return self._add("TransData", "trans_TransData_1", [x], 3, IMAGE_SIDE)

    def conv(self, name: str, x: FeatureMap, channels: int, kernel: int = 1, stride: int = 1) -> FeatureMap:
        """With its SiLU."""
        y = self._fused_conv(name, x, channels, kernel, stride, with_sigmoid=True)
        return self._add("Mul", f"{name}/Mul", [y, y.sibling(1)], channels, x.side // stride)

    def c3(self, name: str, x: FeatureMap, channels: int, depth: int = 1, adds: bool = False) -> FeatureMap:
        y = self.conv(f"{name}/cv1", x, channels // 2)
        for n in range(depth):
            y = self._bottleneck(f"{name}/m.{n}", y, adds)
        joined = self.concat(name, y, self.conv(f"{name}/cv2", x, channels // 2))
        return self.conv(f"{name}/cv3", joined, channels)

    def pooling_pyramid(self, name: str, x: FeatureMap) -> FeatureMap:
        levels = [self.conv(f"{name}/cv1", x, x.channels // 2)]
        for n in range(3):
            last = levels[-1]
            levels.append(self._add("MaxPoolV3", f"{name}/m_{n}/MaxPool", [last.edge], last.channels, x.side))
        return self.conv(f"{name}/cv2", self.concat(name, *levels), x.channels)

    def concat(self, name: str, *parts: FeatureMap) -> FeatureMap:
        channels = sum(part.channels for part in parts)
        return self._add("ConcatD", f"{name}/Concat", [part.edge for part in parts], channels, parts[0].side)

    def upsample(self, name: str, x: FeatureMap) -> FeatureMap:
        return self._add("ResizeNearestNeighborV2D", f"{name}/Resize", [x.edge], x.channels, 2 * x.side)

    def detect(self, name: str, x: FeatureMap) -> Edge:
        graph, channels, grid = self._graph, ANCHORS * VALUES_PER_BOX, (x.side, x.side)
        y = self._fused_conv(name, x, channels, kernel=1, stride=1, with_sigmoid=False)
        y = graph.add("TransData", f"{name}/TransData", y, makes=Tensor((1, channels, *grid), layout="NCHW"))
        # The compiler drops the Reshape; only the consumer's descriptor shows it.
        y = replace(y, tensor=Tensor((1, ANCHORS, VALUES_PER_BOX, *grid), layout="ND"))
        boxes = Tensor((1, ANCHORS, *grid, VALUES_PER_BOX), layout="ND")
        y = graph.add("TransposeD", f"{name}/Transpose", y, makes=boxes)
        y = graph.add("Sigmoid", f"{name}/Sigmoid", y)
        return graph.add("Cast", f"{name}/Cast", y, makes=replace(boxes, dtype="DT_FLOAT"))

    def _add(self, type: str, name: str, inputs: list[Edge], channels: int, side: int) -> FeatureMap:
        return FeatureMap(self._graph.add(type, name, *inputs, makes=tiled(channels, side)), channels, side)

    def _bottleneck(self, name: str, x: FeatureMap, adds: bool) -> FeatureMap:
        y = self.conv(f"{name}/cv2", self.conv(f"{name}/cv1", x, x.channels), x.channels, kernel=3)
        return self._add("Add", f"{name}/Add", [x.edge, y.edge], x.channels, x.side) if adds else y

    def _quantise(self, name: str, x: FeatureMap) -> Edge:
        """Once for all the convolutions that read `x`."""
        if x.edge not in self._quantised:
            made = tiled(x.channels, x.side, "DT_INT8")
            self._quantised[x.edge] = self._graph.add("AscendQuant", name, x.edge, makes=made)
        return self._quantised[x.edge]

    def _fused_conv(self, name: str, x: FeatureMap, channels: int, kernel: int, stride: int,
                    with_sigmoid: bool) -> Edge:
        graph = self._graph
        source = self._quantise(f"{name}/AscendQuant", x)
        fractal = (math.ceil(x.channels / 32) * kernel * kernel, math.ceil(channels / 16), 16, 32)
        weight = graph.constant(f"{name}/weight", Tensor(fractal, "DT_INT8", "FRACTAL_Z"))
        bias = graph.constant(f"{name}/bias", Tensor((channels,), "DT_INT32", "ND"))
        scale = graph.constant(f"{name}/deq_scale", replace(tiled(channels, 1, "DT_UINT64"), layout="ND"))
        parts = [f"{name}/Conv", f"{name}/AscendDequant", *([f"{name}/Sigmoid"] if with_sigmoid else [])]
        return graph.add("Conv2D", "".join(parts), source, weight, bias, None, scale, origins=parts,
                         makes=tiled(channels, x.side // stride), outputs=2 if with_sigmoid else 1,
                         fused_kernel="conv2d_ascend_dequant" + ("_sigmoid" if with_sigmoid else ""))


def backbone(layers: Layers) -> list[FeatureMap]:
    """Returns the features at strides 8, 16 and 32."""
    x = layers.conv("model.0", layers.image(), 32, kernel=6, stride=2)
    stages = []
    for number, channels, depth in ((1, 64, 1), (3, 128, 2), (5, 256, 3), (7, 512, 1)):
        x = layers.conv(f"model.{number}", x, channels, kernel=3, stride=2)
        x = layers.c3(f"model.{number + 1}", x, channels, depth, adds=True)
        stages.append(x)
    return [stages[1], stages[2], layers.pooling_pyramid("model.9", x)]


def neck(layers: Layers, p3: FeatureMap, p4: FeatureMap, p5: FeatureMap) -> list[FeatureMap]:
    top = layers.conv("model.10", p5, 256)
    x = layers.c3("model.13", layers.concat("model.12", layers.upsample("model.11", top), p4), 256)
    middle = layers.conv("model.14", x, 128)
    small = layers.c3("model.17", layers.concat("model.16", layers.upsample("model.15", middle), p3), 128)
    x = layers.conv("model.18", small, 128, kernel=3, stride=2)
    medium = layers.c3("model.20", layers.concat("model.19", x, middle), 256)
    x = layers.conv("model.21", medium, 256, kernel=3, stride=2)
    return [small, medium, layers.c3("model.23", layers.concat("model.22", x, top), 512)]


def yolov5s() -> Graph:
    graph = Graph("yolov5")
    layers = Layers(graph)
    features = neck(layers, *backbone(layers))
    graph.finish(*(layers.detect(f"model.24/m.{n}", x) for n, x in enumerate(features)))
    return graph


def busy_us(operator: Operator) -> dict[str, float]:
    """Of each pipe of the imaginary device."""
    result = operator.outputs[0]
    multiplications = 0
    if operator.type == "Conv2D":
        multiplications = math.prod(operator.inputs[1].tensor.dims) * math.prod(result.dims[2:4])
    loaded_bytes = sum(edge.tensor.size_bytes for edge in operator.inputs if edge.producer)
    busy = {"mac": multiplications / MULTIPLICATIONS_PER_US,
            "vec": math.prod(result.dims) / VECTOR_ELEMENTS_PER_US,
            "mte2": loaded_bytes / LOAD_BYTES_PER_US,
            "mte3": sum(tensor.size_bytes for tensor in operator.outputs) / STORE_BYTES_PER_US}
    return busy | {"scalar": SCALAR_SHARE * max(busy.values())}


def profile_row(operator: Operator) -> list[str]:
    busy = busy_us(operator)
    # The pipes overlap, but not perfectly.
    duration_us = LAUNCH_US + 0.92 * max(busy.values()) + 0.08 * sum(busy.values())
    busy["mte1"] = busy["mac"] / 2  # it feeds the Cube unit, and is wholly hidden behind it
    ratios = [f"{busy[pipe] / duration_us:.3f}" for pipe in PIPES]
    return [operator.name, operator.type, "AI_CORE", f"{duration_us:.2f}", *ratios]


def write_profile(graph: Graph, path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["Op Name", "OP Type", "Task Type", "Task Duration(us)",
                         *(f"{pipe}_ratio" for pipe in PIPES)])
        writer.writerows(profile_row(operator) for operator in graph.operators
                         if operator.type not in TYPES_WITHOUT_KERNEL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    graph = yolov5s()
    write_om(graph, folder / "model.om")
    write_profile(graph, folder / "op_summary.csv")


if __name__ == "__main__":
    main()
