// This is the data of the `advise` page. src/fusion/report/page.cpp writes it.

import type { Packed } from "../shared/unpack";

export interface Page {
  /** The version of ascendtool. */
  version: string;
  /** The paths are as the user gave them. */
  modelPath: string;
  profilePath: string | null;
  model: Model;
  /** The answer in one sentence, as on the terminal. */
  headline: string;
  /** Paragraphs that the reader needs to judge the advice, such as that gains are estimates. */
  caveats: string[];
  warnings: string[];
  /** The largest gain comes first. */
  totals: Total[];
  /** The best comes first. */
  recommendations: Recommendation[];
  blocked: Blocked[];
  findings: Finding[];
  /** The key is the `reason` of a blocked edge. */
  reasons: Record<string, Explanation>;
  /** The key is the `kind` of a finding. */
  kinds: Record<string, Explanation>;
  /** The first is the root. */
  graphs: Graph[];
}

export interface Model {
  /** A readable name, such as "offline model" or "ONNX model". */
  format: string;
  socVersion: string | null;
  atcVersion: string | null;
  operators: number;
  edges: number;
  fusedOperators: number;
}

export interface Explanation {
  title: string;
  /** One or two sentences that say what it means and what to do. */
  text: string;
}

/** Sums up the recommendations that have the same sequence of types. */
export interface Total {
  types: string[];
  count: number;
  /** Sums over the recommendations that have the figure, or null if none has it. */
  savedBytes: number | null;
  savedUs: number | null;
  /** The number of recommendations that have each figure. */
  withBytes: number;
  withTime: number;
  /** Paragraphs that say what to do. */
  advice: string[];
}

export interface Recommendation {
  /** Indices into `Page.totals` and `Page.graphs`. */
  total: number;
  graph: number;
  /** `cube_vector`, `vector_reduce`, `vector_chain`, or the name of a user's pattern. */
  pattern: string;
  /** Ascending indices into that graph. */
  operators: number[];
  savedBytes: number | null;
  timeUs: number | null;
  savedUs: number | null;
  /** Compiler passes that matched here, and whose kernel then seems to have failed to build. */
  triedBy: string[];
}

export interface Blocked {
  graph: number;
  producer: number;
  consumer: number;
  reason: string;
}

export interface Finding {
  graph: number;
  kind: string;
  operators: number[];
}

export interface Graph {
  name: string;
  operators: Packed<Operators>;
}

/** Each column has one element per operator. Except in loops, producers precede consumers. */
export interface Operators {
  names: string[];
  types: string[];
  /**
   * Each operator has a letter: `c` cube, `e` elementwise, `q` quant, `r` reduce, `p` pool, `m`
   * movement, `o` other. These join no group: `k` constant, `a` on the AI CPU, `x` any other, such
   * as inputs and outputs.
   */
  classes: string;
  /** Each operator has a letter: `f` if the compiler has fused it already, or else `-`. */
  fused: string;
  /** An output reads like "float16 [1,4,20,20,16] NC1HWC0". Unknown parts are left out. */
  outputs: string[][];
  /** The framework's operators that it was made from. Empty if unknown, or if it is unchanged. */
  origins: string[][];
  /** The mean duration in the profile. */
  timesUs: (number | null)[];
  /** Edges are sorted by consumer, and then by input. */
  edges: Edge[];
}

/** `output` is -1 for a control edge. In a TensorFlow loop, `producer` may exceed `consumer`. */
export type Edge = [producer: number, output: number, consumer: number];
