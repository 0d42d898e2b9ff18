// The data of one side's nodes is unpacked one part at a time, when it is first asked for.

import { once } from "../../shared/once";
import { toNumberOrNull } from "../../shared/real";
import { unpack } from "../../shared/unpack";
import type { Form, Item, NodeDetail, Pair, Side } from "../data";

export const STATISTICS = ["max", "min", "mean", "norm"] as const;
export type Statistic = (typeof STATISTICS)[number];

/** A value is an item together with its form. */
export type Value = Form & Record<Statistic, number | null> & { text: string };

export interface NodeData {
  values: Value[];
  pairs: Pair[];
  error: number | null;
  jumpLimit: number | null;
  stack: number | null;
  merges: string[];
}

/** Gives the data of the nodes that were asked for. */
export type DataReader = (node: number) => NodeData;

export class Details {
  private readonly parts = new Map<number, Promise<NodeDetail[]>>();
  private readonly forms = once(async () => (this.side ? unpack(this.side.forms) : []));
  private readonly stacks = once(async () => (this.side ? unpack(this.side.stacks) : []));

  constructor(private readonly side: Side | null) {}

  async read(nodes: number[]): Promise<DataReader> {
    const perPart = this.side?.detailsPerPart ?? 1;
    const partOf = (node: number) => Math.floor(node / perPart);
    const forms = await this.forms();
    const parts = new Map<number, NodeDetail[]>();
    for (const part of new Set(nodes.map(partOf))) parts.set(part, await this.part(part));
    return (node) => toNodeData(parts.get(partOf(node))?.[node % perPart] ?? {}, forms);
  }

  async of(node: number): Promise<NodeData> {
    return (await this.read([node]))(node);
  }

  /** Returns the frames with the innermost first. */
  async frames({ stack }: NodeData): Promise<string[]> {
    return stack === null ? [] : ((await this.stacks())[stack] ?? []);
  }

  private part(position: number): Promise<NodeDetail[]> {
    const packed = this.side?.details[position];
    const part = this.parts.get(position) ?? (packed ? unpack(packed) : Promise.resolve([]));
    this.parts.set(position, part);
    return part;
  }
}

function toNodeData(detail: NodeDetail, forms: Form[]): NodeData {
  return {
    values: (detail.items ?? []).map((item) => toValue(item, forms)),
    pairs: detail.pairs ?? [],
    error: toNumberOrNull(detail.error),
    jumpLimit: toNumberOrNull(detail.jumpLimit),
    stack: detail.stack ?? null,
    merges: detail.merges ?? [],
  };
}

function toValue([position, max, min, mean, norm, text = ""]: Item, forms: Form[]): Value {
  const form = forms[position];
  if (!form) throw new Error("an item has no form");
  return {
    ...form,
    max: toNumberOrNull(max),
    min: toNumberOrNull(min),
    mean: toNumberOrNull(mean),
    norm: toNumberOrNull(norm),
    text,
  };
}
