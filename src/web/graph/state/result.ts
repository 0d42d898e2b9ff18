// A result is one step and rank. It holds two trees, and can compare any two of their nodes.

import { unpack } from "../../shared/unpack";
import type { Dtypes, Page, Payload, Summary } from "../data";
import { type Comparison, type ItemRow, pairValues } from "./comparison";
import { Details, type NodeData } from "./details";
import { judge } from "./judge";
import type { NodePair } from "./matching";
import { bySide, ModuleTree, NO_NODES, NONE, SIDES, type Sides } from "./module-tree";
import type { Status } from "./status";

export class Result {
  static async open(page: Page, summary: Summary, payload: Payload): Promise<Result> {
    const [target = NO_NODES, golden = NO_NODES] = await Promise.all(
      SIDES.map((side) => payload[side]).map((side) => (side ? unpack(side.tree) : NO_NODES)),
    );
    const trees = { target: new ModuleTree(target), golden: new ModuleTree(golden) };
    const details = bySide((side) => new Details(payload[side]));
    return new Result(
      page,
      summary,
      trees,
      details,
      payload.golden !== null,
      payload.intendedDtypes,
    );
  }

  private constructor(
    readonly page: Page,
    readonly summary: Summary,
    readonly trees: Sides<ModuleTree>,
    readonly details: Sides<Details>,
    readonly hasGolden: boolean,
    private readonly intendedDtypes: Dtypes | null,
  ) {}

  isByProgram([target, golden]: NodePair): boolean {
    return this.trees.target.columns.partners[target] === golden;
  }

  /** Either node may be NONE. Golden items that no target item took come last. */
  async compare(pair: NodePair): Promise<Comparison> {
    const target = await this.details.target.of(pair[0]);
    const golden = await this.details.golden.of(pair[1]);
    const comparison = this.compareData(pair, target, golden);
    const paired = new Set(comparison.rows.map((row) => row.golden));
    const extra = golden.values
      .filter((value) => !paired.has(value))
      .map((value): ItemRow => ({ target: null, golden: value, status: "-", reasons: [] }));
    return { ...comparison, rows: [...comparison.rows, ...extra] };
  }

  async statuses(pairs: NodePair[]): Promise<Status[]> {
    const matched = pairs.filter(([, golden]) => golden !== NONE);
    const target = await this.details.target.read(matched.map((pair) => pair[0]));
    const golden = await this.details.golden.read(matched.map((pair) => pair[1]));
    return pairs.map((pair) => this.compareData(pair, target(pair[0]), golden(pair[1])).status);
  }

  private compareData(pair: NodePair, target: NodeData, golden: NodeData): Comparison {
    if (pair.includes(NONE)) return this.alone(target);
    if (this.isByProgram(pair)) return this.recorded(pair[0], target, golden);
    const tree = this.trees.target;
    const api = tree.kind(pair[0]) === "a" ? tree.parsed(pair[0]).className : "";
    const { mode, rules } = this.page;
    return judge(target, golden, { mode, rules, api, intendedDtypes: this.intendedDtypes });
  }

  private alone({ values }: NodeData): Comparison {
    const rows = pairValues(values, []).map((row): ItemRow => ({ ...row, status: "-" }));
    return { status: this.hasGolden ? "u" : "-", error: null, rows };
  }

  private recorded(node: number, target: NodeData, golden: NodeData): Comparison {
    const rows = target.values.map((value, at): ItemRow => {
      const [, item = NONE, status = "-", bits = 0, metrics] = target.pairs[at] ?? [];
      const reasons = this.page.rules.reasons
        .filter((_, bit) => bits & (1 << bit))
        .map(({ text }) => text);
      return { target: value, golden: golden.values[item] ?? null, status, reasons, metrics };
    });
    return {
      status: this.trees.target.columns.statuses[node] as Status,
      error: target.error,
      rows,
    };
  }
}
