// A diagram holds the boxes, wires and layout of a whole graph, or of a few operators.

import { positions } from "../../shared/numbers";
import type { Edge } from "../data";
import { type Cell, type Link, NO_GROUP, type Node, type Route } from "../layout/grid";
import { Layout } from "../layout/layout";
import type { Network, OperatorClass } from "./network";

export const BOX_WIDTH = 148;

/** The family decides the colour of a box. */
export type Family = "cube" | "vector" | "other" | "aicpu" | "plain" | "kernel";

const FAMILIES: Record<OperatorClass, Family> = {
  c: "cube",
  e: "vector",
  q: "vector",
  r: "vector",
  p: "other",
  m: "other",
  o: "other",
  a: "aicpu",
  k: "plain",
  x: "plain",
};

export interface Box extends Node {
  /** Null if the box stands for several operators. */
  operator: number | null;
  title: string;
  name: string;
  family: Family;
  /** True if the compiler has fused it already. */
  fused: boolean;
  flagged: boolean;
}

/** A wire stands for all the edges from one box to another. */
export interface Wire extends Link {
  /** The tensor of each data edge, as `Operators.outputs` has it. */
  tensors: string[];
  blocked: boolean;
}

export class Diagram {
  readonly layout: Layout;
  readonly boxes: (Box & { cell: Cell })[];
  readonly wires: (Wire & { route: Route })[];

  constructor(boxes: Box[], wires: Wire[]) {
    const layout = new Layout(boxes, wires);
    this.layout = layout;
    this.boxes = boxes.map((box, at) => Object.assign(box, { cell: layout.cells[at] as Cell }));
    this.wires = wires.map((wire, at) =>
      Object.assign(wire, { route: layout.routes[at] as Route }),
    );
  }
}

export type PlacedBox = Diagram["boxes"][number];
export type PlacedWire = Diagram["wires"][number];

export const isInner = ({ route: { from, to } }: PlacedWire): boolean =>
  from.group !== NO_GROUP && from.group === to.group;

/** Holds a whole graph except its constants. */
export class GraphDiagram extends Diagram {
  private readonly nodes: Map<number, number>;

  constructor(readonly network: Network) {
    const drawn = positions(network.size).filter((operator) => !network.isConstant(operator));
    const nodes = new Map(drawn.map((operator, node) => [operator, node]));
    super(
      drawn.map((operator) => boxOf(network, operator)),
      wiresOf(network, network.columns.edges, nodes),
    );
    this.nodes = nodes;
  }

  boxesOf(operators: number[]): PlacedBox[] {
    return operators.flatMap(
      (operator) => this.boxes[this.nodes.get(this.network.drawnOperatorFor(operator)) ?? -1] ?? [],
    );
  }
}

export function boxOf(network: Network, operator: number): Box {
  return {
    width: BOX_WIDTH,
    group: network.groupOf(operator),
    operator,
    title: network.typeOf(operator),
    name: network.nameOf(operator),
    family: FAMILIES[network.classOf(operator)],
    fused: network.isFused(operator),
    flagged: network.flagged.has(operator),
  };
}

/** `nodes` gives the box of each operator that has one. Edges within a box are left out. */
export function wiresOf(network: Network, edges: Edge[], nodes: Map<number, number>): Wire[] {
  const wires = new Map<number, Wire>();
  for (const [producer, output, consumer] of edges) {
    const [from, to] = [nodes.get(producer), nodes.get(consumer)];
    if (from === undefined || to === undefined || from === to) continue;
    const key = network.pairKey(from, to);
    const wire = wires.get(key) ?? { from, to, tensors: [], blocked: false };
    wires.set(key, wire);
    wire.blocked ||= network.blockedPairs.has(network.pairKey(producer, consumer));
    if (output >= 0) wire.tensors.push(network.outputsOf(producer)[output] ?? "");
  }
  return [...wires.values()];
}
