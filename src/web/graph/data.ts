// These types describe what `graph-visualize` puts into its pages. src/accuracy/report/modules/
// writes it.

import type { Real } from "../shared/real";
import type { Packed } from "../shared/unpack";

export type Mode = "statistics" | "md5" | "tensor" | "structure" | "nan_check";

export interface Page {
  /** This file's results are keyed by their position in `results`. A file may hold none. */
  payloads: Record<string, Payload>;
  /** Every page of a run lists all of its results, in the order of steps and ranks. */
  results: Summary[];
  /** This is the position of the result in which the error or the NaN began, or else of the worst. */
  leading: number;
  /** This is the version of ascendtool. */
  version: string;
  mode: Mode;
  target: string;
  /** It is empty if one graph was built and nothing was compared. */
  golden: string;
  /** It is true if the user asked for overflow levels. */
  overflowCheck: boolean;
  /**
   * The layer mapping has the form `class: {key: value}`. It is null if nodes were not matched by
   * scope.
   */
  mapping: { class: string; key: string; value: string }[] | null;
  rules: Rules;
  warnings: string[];
}

export type ReasonName =
  | "noPartner"
  | "oneIsNull"
  | "checksum"
  | "notFinite"
  | "dtype"
  | "shape"
  | "requiresGrad"
  | "value"
  | "normJumps"
  | "normGrows"
  | "ratioFalls"
  | "cosineFalls"
  | "unreadable"
  | "noValues";

/** These are the program's constants for statuses. docs/graph-rules.md explains them. */
export interface Rules {
  alwaysPassing: string[];
  bufferApis: string[];
  copyingApis: string[];
  maxCopiedError: number;
  normLimits: Record<"goodInput" | "badOutput" | "growth" | "noise" | "afterExact", number>;
  /** There is one for each bit of a pair's `reasons`, the lowest first. */
  reasons: { name: ReasonName; status: "w" | "e"; text: string }[];
}

export interface Dtypes {
  target: string;
  golden: string;
}

export interface Summary {
  step: number | null;
  /** After a parallel merge, this is the first rank of the group. */
  rank: number | null;
  /** This file holds the result's payload, and lies beside the present one. */
  file: string;
  /** These count the target's nodes. */
  counts: { pass: number; warning: number; error: number; unmatched: number };
  compared: number;
  notCompared: number;
  /** Fewer than half of the nodes are matched, so `none` does not mean healthy. */
  tooFewMatches: boolean;
  /** Nothing diverges, but the run is not complete. */
  inconclusive: boolean;
  /** This counts the tensor files that could not be read. */
  unreadable: number;
  verdict: "inputs_differ" | "divergence" | "accumulates" | "none";
  /** The terminal shows the same sentence. */
  headline: string;
  /** This says why the error starts at the first divergence. It is empty if there is none. */
  explanation: string;
  /** This is the line of the model's code that made the diverging call, or empty. */
  source: string;
  /** These sentences limit the verdict, or say what to do next. */
  notes: string[];
  /** Calls were computed again from their inputs, which gives a verdict even without a golden. */
  isReplayed: boolean;
  /** No error below this is a divergence. */
  floor: number;
  firstDivergence: Jump | null;
  suspects: Jump[];
}

export interface Jump {
  /** This is a position among the target's nodes. */
  node: number;
  name: string;
  /** Its output does not follow from its own inputs. Without a golden, `error` says by how much. */
  failsReplay: boolean;
  error: Real;
  /** This is the largest error before the node. */
  earlier: number;
}

export interface Payload {
  /** If most floats of the two runs differ in their dtype, that is taken to be on purpose. */
  intendedDtypes: Dtypes | null;
  target: Side;
  /** It is null if nothing was compared. */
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
 * Each column has an element for each node. Nodes are in depth-first order: a parent comes before
 * its children, and siblings are in call order.
 */
export interface Tree {
  names: string[];
  /** A node at the top level has -1. */
  parents: number[];
  /**
   * Each node has a letter: `m` module, `g` a module's parameter gradients, `a` API, `c`
   * collection.
   */
  kinds: string;
  /** Each is a position on the other side, or -1. Several target nodes may share one partner. */
  partners: number[];
  /**
   * Each node has a letter: `p` pass, `w` warning, `e` error, `u` unmatched, `-` nothing was
   * compared. A golden node has the letter of its partner.
   */
  statuses: string;
  /** Each node has a letter: `c` critical, `h` high, `m` medium, `-` none. */
  overflows: string;
  microSteps: number[];
  /** This lists the nodes that have data, in the order in which their calls ended. */
  completion: number[];
  communications: Communication[];
}

/**
 * Such a node exchanges data with other ranks. Its counterparts there, in the same step, have the
 * same key.
 */
export type Communication = [
  node: number,
  key: string,
  /** Null stands for all other ranks. */
  ranks: number[] | null,
];

export interface NodeDetail {
  /** The items are inputs, parameters and outputs, or else gradients. A node may have none. */
  items?: Item[];
  /** A matched target node has one pair for each of its items. */
  pairs?: Pair[];
  /** This is the error that the locator saw. It is absent if the node has no tensor to judge. */
  error?: Real;
  /** With `intendedDtypes`, every target node has the largest error that would be no jump there. */
  jumpLimit?: Real;
  /** This is a position in `stacks`. */
  stack?: number;
  /** Each line says how a parallel merge computed one of the statistics. */
  merges?: string[];
}

/** A form holds what many items have in common. */
export interface Form {
  kind: "null" | "tensor" | "scalar" | "other";
  group: "input" | "parameter" | "output" | "gradient";
  /** The suffix follows the node's name, as ".input.0" does. */
  suffix: string;
  /** Examples are "torch.Tensor", "int", "torch.device" and "slice". */
  type: string;
  /** It is spelled as in the dump. For a scalar, it is the kind of its value. */
  dtype: string;
  /** This spelling is the same for every framework: "bfloat16". */
  plainDtype: string;
  isFloat: boolean;
  /** This is the largest finite value of a narrow float type, and infinite for other types. */
  saturation: Real;
  /** It reads like "[2, 6, 16]", and is empty unless the item is a tensor. */
  shape: string;
  requiresGrad: boolean | null;
}

export type Item = [
  /** This is a position in `forms`. */
  form: number,
  max: Real | null,
  min: Real | null,
  mean: Real | null,
  norm: Real | null,
  /** This is a tensor's checksum or a scalar's value, if there is one. */
  text?: string,
];

export type Pair = [
  /**
   * These are the positions of the golden node and of its item. Both are -1 if there is no partner.
   */
  node: number,
  item: number,
  status: "p" | "w" | "e" | "u",
  /** There is a bit for each of `Rules.reasons`. */
  reasons: number,
  /**
   * A tensor dump has Cosine, EucDist, MaxAbsErr, MaxRelativeErr, and the one-thousandth and
   * five-thousandths ratios. Each is a number or a word such as "unsupported", "shape unmatched",
   * "N/A", "Nan" or "inf".
   */
  metrics?: (number | string)[],
];
