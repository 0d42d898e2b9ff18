// A module tree holds one side's nodes. A node is its position in depth-first order, so its
// descendants are a range and nothing here recurses.

import { once } from "../../shared/once";
import type { Communication, Tree } from "../data";
import { type Kind, type ParsedName, parseName } from "./names";

export type SideName = "target" | "golden";
export type Sides<Value> = Record<SideName, Value>;
export type Overflow = "c" | "h" | "m" | "-";

export const SIDES: SideName[] = ["target", "golden"];
export const otherSide = (side: SideName): SideName => (side === "target" ? "golden" : "target");
export const bySide = <Value>(make: (side: SideName) => Value): Sides<Value> => ({
  target: make("target"),
  golden: make("golden"),
});

/** This means no node. As a parent, it stands for the top level. */
export const NONE = -1;

export class ModuleTree {
  readonly size: number;
  private readonly ends: Int32Array;
  private readonly depths: Int32Array;

  constructor(readonly columns: Tree) {
    this.size = columns.names.length;
    this.ends = new Int32Array(this.size);
    this.depths = new Int32Array(this.size);
    for (let node = 0; node < this.size; node++) {
      this.depths[node] = this.depth(this.parent(node)) + 1;
      this.ends[node] = node + 1;
    }
    for (let node = this.size - 1; node >= 0; node--) {
      const parent = this.parent(node);
      if (parent !== NONE) this.ends[parent] = Math.max(this.end(parent), this.end(node));
    }
  }

  name = (node: number): string => this.columns.names[node] ?? "";
  kind = (node: number) => this.columns.kinds[node] as Kind;
  parsed = (node: number): ParsedName => parseName(this.name(node), this.kind(node));
  parent = (node: number): number => this.columns.parents[node] ?? NONE;
  depth = (node: number): number => this.depths[node] ?? -1;
  overflow = (node: number) => (this.columns.overflows[node] ?? "-") as Overflow;
  microStep = (node: number): number => this.columns.microSteps[node] ?? 0;
  /** Returns the position after the node's last descendant. */
  end = (node: number): number => this.ends[node] ?? this.size;
  isLeaf = (node: number): boolean => this.end(node) === node + 1;
  /** A node contains itself. */
  contains = (outer: number, inner: number): boolean => outer <= inner && inner < this.end(outer);

  children(node: number): number[] {
    const children = [];
    for (let child = node + 1; child < this.end(node); child = this.end(child))
      children.push(child);
    return children;
  }

  /** Returns them with the innermost first. */
  ancestors(node: number): number[] {
    const ancestors = [];
    for (let at = this.parent(node); at !== NONE; at = this.parent(at)) ancestors.push(at);
    return ancestors;
  }

  positionsByName = once(() => new Map(this.columns.names.map((name, node) => [name, node])));
  lowerCaseNames = once(() => this.columns.names.map((name) => name.toLowerCase()));

  communication(node: number): Communication | undefined {
    return this.columns.communications.find(([at]) => at === node);
  }

  /**
   * This has all nodes in the order in which their calls ended, and each one's place in that order.
   */
  execution = once(() => {
    const times = this.completionTimes();
    const order = this.innermostFirst().sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
    const ranks = new Int32Array(this.size);
    for (const [rank, node] of order.entries()) ranks[node] = rank;
    return { order, ranks };
  });

  /** A node without data is taken to complete right after the node that precedes it. */
  private completionTimes(): Int32Array {
    const times = new Int32Array(this.size);
    for (const [time, node] of this.columns.completion.entries()) times[node] = time + 1;
    let previous = 0;
    for (const node of this.innermostFirst()) {
      previous = times[node] || previous;
      times[node] = previous;
    }
    return times;
  }

  private innermostFirst(): number[] {
    const order = [];
    for (let leaf = 0; leaf < this.size; leaf++) {
      for (let at = leaf; at !== NONE && this.end(at) === leaf + 1; at = this.parent(at)) {
        order.push(at);
      }
    }
    return order;
  }
}

/** This stands in for the golden side where there is none. */
export const NO_NODES: Tree = {
  names: [],
  parents: [],
  kinds: "",
  partners: [],
  statuses: "",
  overflows: "",
  microSteps: [],
  completion: [],
  communications: [],
};
