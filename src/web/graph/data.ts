// What `graph-visualize` puts into its pages. src/report/modules/page.cpp and payload.cpp write it.

import type { Real } from "../shared/real";
import type { Packed } from "../shared/unpack";

export type Mode = "statistics" | "md5" | "tensor" | "structure";

export interface Page {
  /** Of the results that this file holds, by their position in `results`. It may hold none. */
  payloads: Record<string, Payload>;
  /** Every result of the run, by step and rank; the same in all of its pages. */
  results: Summary[];
  /** Of ascendtool. */
  version: string;
  mode: Mode;
  target: string;
  /** Empty if one graph was built and nothing compared. */
  golden: string;
  /** Whether overflow levels were asked for. */
  overflowCheck: boolean;
  /** The layer mapping in effect: `class: {key: value}`. Null if nodes were not matched by scope. */
  mapping: { class: string; key: string; value: string }[] | null;
  /** The words for each bit of a pair's `reasons`, lowest first. */
  reasons: string[];
  warnings: string[];
}

export interface Summary {
  step: number | null;
  /** After a parallel merge, the first rank of the group. */
  rank: number | null;
  /** The name of the file that holds its payload, beside this one. */
  file: string;
  /** Of target nodes. */
  counts: { pass: number; warning: number; error: number; unmatched: number };
  compared: number;
  notCompared: number;
  /** Fewer than half of the nodes are matched, so `none` does not mean healthy. */
  tooFewMatches: boolean;
  /** How many of its tensor files could not be read. */
  unreadable: number;
  verdict: "divergence" | "accumulates" | "none";
  /** The answer in a sentence, as on the terminal. */
  headline: string;
  /** No error below this is a divergence. */
  floor: number;
  firstDivergence: Jump | null;
  suspects: Jump[];
}

export interface Jump {
  /** A position among the target's nodes. */
  node: number;
  name: string;
  error: Real;
  /** The largest error before it. */
  earlier: number;
}

export interface Payload {
  target: Side;
  /** Null if nothing was compared. */
  golden: Side | null;
}

export interface Side {
  tree: Packed<Tree>;
  /** Part i has the nodes from position i * detailsPerPart on. */
  details: Packed<NodeDetail[]>[];
  detailsPerPart: number;
  forms: Packed<Form[]>;
  /** Each is a list of frames, innermost first. */
  stacks: Packed<string[][]>;
}

/**
 * Columns with an element for each node. Nodes are in depth-first order: a parent comes before its
 * children, and siblings are in call order.
 */
export interface Tree {
  names: string[];
  /** -1 at the top level. */
  parents: number[];
  /** A letter each: `m` module, `g` a module's parameter gradients, `a` API, `c` collection. */
  kinds: string;
  /** A position on the other side, or -1. Several target nodes may share one partner. */
  partners: number[];
  /**
   * A letter each: `p` pass, `w` warning, `e` error, `u` unmatched, `-` nothing was compared. A golden
   * node has its partner's.
   */
  statuses: string;
  /** A letter each: `c` critical, `h` high, `m` medium, `-` none. */
  overflows: string;
  microSteps: number[];
  /** The positions of the nodes that have data, in order of completion. */
  completion: number[];
  communications: Communication[];
}

/** A node that exchanges data with other ranks. Its counterparts there, in the same step, have the same key. */
export type Communication = [
  node: number,
  key: string,
  /** The other ranks; null for all of them. */
  ranks: number[] | null,
];

export interface NodeDetail {
  /** Inputs, parameters, outputs; or gradients. Absent if there are none. */
  items?: Item[];
  /** For a matched target node: one for each of its items. */
  pairs?: Pair[];
  /** The largest error of its outputs, as the first divergence sees it; absent if it has no part in that. */
  error?: Real;
  /** A position in `stacks`. */
  stack?: number;
  /** How a parallel merge came to its statistics, a line each. */
  merges?: string[];
}

/** What many items have in common. */
export interface Form {
  kind: "null" | "tensor" | "scalar" | "other";
  group: "input" | "parameter" | "output" | "gradient";
  /** What follows the node's name: ".input.0". */
  suffix: string;
  /** "torch.Tensor", "int", "torch.device", "slice". */
  type: string;
  /** As the dump has it; for a scalar, the kind of its value. */
  dtype: string;
  /** "[2, 6, 16]"; empty unless it is a tensor. */
  shape: string;
  requiresGrad: boolean | null;
}

export type Item = [
  /** A position in `forms`. */
  form: number,
  max: Real | null,
  min: Real | null,
  mean: Real | null,
  norm: Real | null,
  /** A tensor's checksum or a scalar's value; absent if there is neither. */
  text?: string,
];

export type Pair = [
  /** Positions of the golden node, and of the item among its items; both -1 if it has no partner. */
  node: number,
  item: number,
  status: "p" | "w" | "e" | "u",
  /** Bits, see `Page.reasons`. */
  reasons: number,
  /**
   * In tensor mode: Cosine, EucDist, MaxAbsErr, MaxRelativeErr, and the one-thousandth and five-thousandths
   * ratios. Each is a number or a word such as "unsupported", "shape unmatched", "N/A", "Nan" or "inf".
   */
  metrics?: (number | string)[],
];
