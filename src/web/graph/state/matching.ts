// A matching knows each node's partner and status. It is the program's result with the user's
// changes on top.

import { once } from "../../shared/once";
import { bySide, type ModuleTree, NONE, type SideName, type Sides } from "./module-tree";
import { type Status, worst } from "./status";

/** The golden partner is NONE to leave the target node unmatched. */
export type NodePair = [target: number, golden: number];

/** The keys are target nodes. */
export type Edits = ReadonlyMap<number, { golden: number; status: Status }>;

export class Matching {
  private readonly partners: Sides<number[]>;
  private readonly statuses: Sides<Status[]>;

  constructor(
    readonly trees: Sides<ModuleTree>,
    readonly edits: Edits = new Map(),
  ) {
    this.partners = bySide((side) => [...trees[side].columns.partners]);
    this.statuses = bySide((side) => trees[side].columns.statuses.split("") as Status[]);
    if (edits.size === 0) return;
    this.applyEdits();
    this.judgeCollections();
    this.pointBack();
  }

  partner = (side: SideName, node: number): number => this.partners[side][node] ?? NONE;
  status = (side: SideName, node: number): Status => this.statuses[side][node] ?? "-";

  /** Returns the innermost one, or NONE. */
  matchedAncestor(side: SideName, node: number): number {
    const ancestors = this.trees[side].ancestors(node);
    return ancestors.find((ancestor) => this.partner(side, ancestor) !== NONE) ?? NONE;
  }

  isByHand(side: SideName, node: number): boolean {
    return this.edits.has(side === "target" ? node : this.partner(side, node));
  }

  /** Counts the target's nodes. */
  count = (status: Status): number => this.running().target[status].at(-1) ?? 0;

  /** Counts the descendants that have `status`. */
  countInside(side: SideName, node: number, status: Status): number {
    const counts = this.running()[side][status];
    return (counts[this.trees[side].end(node)] ?? 0) - (counts[node + 1] ?? 0);
  }

  /** For each status, this counts the nodes before each position that have it. */
  private readonly running = once(() =>
    bySide((side) => {
      const statuses = this.statuses[side];
      const of = (status: Status) => {
        const counts = new Int32Array(statuses.length + 1);
        for (let node = 0; node < statuses.length; node++) {
          counts[node + 1] = (counts[node] ?? 0) + (statuses[node] === status ? 1 : 0);
        }
        return counts;
      };
      return { p: of("p"), w: of("w"), e: of("e"), u: of("u"), "-": of("-") };
    }),
  );

  private applyEdits(): void {
    for (const [node, { golden, status }] of this.edits) {
      this.partners.target[node] = golden;
      this.statuses.target[node] = status;
    }
  }

  private judgeCollections(): void {
    const tree = this.trees.target;
    for (let node = tree.size - 1; node >= 0; node--) {
      if (tree.kind(node) !== "c" || this.partner("target", node) === NONE) continue;
      const statuses = tree.children(node).map((child) => this.status("target", child));
      this.statuses.target[node] = worst(statuses);
    }
  }

  /**
   * If several target nodes share a partner, that partner keeps the program's choice where it can.
   */
  private pointBack(): void {
    const chosen = this.trees.golden.columns.partners;
    const back = this.partners.golden.fill(NONE);
    for (const [node, golden] of this.partners.target.entries()) {
      if (golden === NONE) continue;
      if (back[golden] === NONE || back[golden] !== chosen[golden]) back[golden] = node;
    }
    this.statuses.golden = back.map((node) => (node === NONE ? "u" : this.status("target", node)));
  }
}
