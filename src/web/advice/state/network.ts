// A network is one graph of the model, with what the advice says about each operator.

import { once } from "../../shared/once";
import type { Edge, Operators } from "../data";
import { NO_GROUP } from "../layout/grid";

export const CLASS_NAMES = {
  c: "Cube",
  e: "Vector, elementwise",
  q: "Vector, quantisation",
  r: "Vector, reduction",
  p: "Pooling",
  m: "Data movement",
  o: "Other",
  k: "Constant",
  a: "AI CPU",
  x: "Joins no group",
};
export type OperatorClass = keyof typeof CLASS_NAMES;

export class Network {
  readonly size: number;
  /** For each operator, the index of its group in `Page.recommendations`. */
  readonly groups: Int32Array;
  /** Operators that a finding names. */
  readonly flagged = new Set<number>();
  /** The blocked edges, as `pairKey` gives them. */
  readonly blockedPairs = new Set<number>();
  private readonly incoming = once(() => this.edgesBy(2));
  private readonly outgoing = once(() => this.edgesBy(0));

  constructor(
    readonly name: string,
    readonly columns: Operators,
  ) {
    this.size = columns.names.length;
    this.groups = new Int32Array(this.size).fill(NO_GROUP);
  }

  nameOf(operator: number): string {
    return this.columns.names[operator] ?? "";
  }

  typeOf(operator: number): string {
    return this.columns.types[operator] ?? "";
  }

  classOf(operator: number): OperatorClass {
    return (this.columns.classes[operator] ?? "o") as OperatorClass;
  }

  groupOf(operator: number): number {
    return this.groups[operator] ?? NO_GROUP;
  }

  originsOf(operator: number): string[] {
    return this.columns.origins[operator] ?? [];
  }

  outputsOf(operator: number): string[] {
    return this.columns.outputs[operator] ?? [];
  }

  isConstant(operator: number): boolean {
    return this.classOf(operator) === "k";
  }

  isFused(operator: number): boolean {
    return this.columns.fused[operator] === "f";
  }

  edgesInto(operator: number): Edge[] {
    return this.incoming()[operator] ?? [];
  }

  edgesFrom(operator: number): Edge[] {
    return this.outgoing()[operator] ?? [];
  }

  pairKey(producer: number, consumer: number): number {
    return producer * this.size + consumer;
  }

  /** Constants are not drawn, so an operator that reads the constant is used instead, if any. */
  drawnOperatorFor(operator: number): number {
    let current = operator;
    while (this.isConstant(current)) {
      const next = this.edgesFrom(current).find(([, , consumer]) => consumer > current);
      if (!next) break;
      current = next[2];
    }
    return current;
  }

  private edgesBy(end: 0 | 2): Edge[][] {
    const lists = Array.from({ length: this.size }, (): Edge[] => []);
    for (const edge of this.columns.edges) lists[edge[end]]?.push(edge);
    return lists;
  }
}
