// What `compare --report` puts into the page. src/report/compare/page.cpp writes it.

import type { Real } from "../shared/real";

export interface Report {
  /** Of ascendtool. */
  version: string;
  /** One, or one for each model and device in batch mode. */
  results: Result[];
  /** The position of the result that the run's verdict comes from. */
  leading: number;
}

export type Verdict = "inputs_differ" | "divergence" | "accumulates" | "none";

export interface Result {
  /** Tells the results of a batch apart; empty otherwise. */
  name: string;
  mine: string;
  golden: string;
  /** The network file; empty without one. */
  network: string;
  /** Null for two files and for `-op`, which have one row and no operators. */
  verdict: Verdict | null;
  /** Too little was compared for `none` to mean that the run is healthy. */
  inconclusive: boolean;
  /** The answer in a sentence, as on the terminal. */
  headline: string;
  /** Sentences that limit or explain the answer. */
  notes: string[];
  /** No error below this is a divergence. */
  floor: number;
  /** Positions in `operators`. */
  firstDivergence: number | null;
  suspects: number[];
  coverage: Coverage;
  gate: Gate | null;
  /** Those that have an error, in execution order. */
  operators: Operator[];
  /** The names of each row's `cells`: the metrics, and OverFlow if it was asked for. */
  columns: string[];
  rows: Row[];
  /** The first divergence's tensor first, then the worst ones. */
  details: Detail[];
}

export interface Coverage {
  compared: number;
  total: number;
  /** Why the other rows have no metrics, most frequent first. */
  causes: { cause: string; count: number }[];
  unreadable: { path: string; cause: string }[];
}

export interface Gate {
  passed: boolean;
  /** The failed conditions alone; `rows` are positions in the result's rows. */
  failures: { condition: string; summary: string; rows: number[] }[];
}

/** Errors are relative Euclidean distances. */
export type Operator = [
  name: string,
  type: string,
  origins: string,
  /** The largest error of its tensors. */
  error: Real,
  /** The largest error of what it was given; null where no input could be compared. */
  inherited: Real | null,
  /** How far its outputs' error exceeds the inherited one. */
  introduced: Real,
  /** The row that gave it its error. */
  row: number,
];

export type Row = [
  /** `conv1:output:0`, or the operator's name alone if it has no tensors. */
  tensor: string,
  opType: string,
  golden: string,
  myType: string,
  goldenType: string,
  shape: string,
  /** Null if the row has no metrics. */
  error: Real | null,
  /** A position in `operators`: the one that this row's error counts for. */
  operator: number | null,
  /** Why there are no metrics, or notes on them. */
  note: string,
  /** As in the CSV; empty if the row has no metrics. */
  cells: string[],
];

export interface Detail {
  row: number;
  shape: number[];
  /** A letter for each dimension, such as "NCHW"; empty if the axes have no names. */
  axes: string;
  /** Of absolute errors. Bin i counts those from 2^(firstExponent + i) to below twice that. */
  histogram: { exact: number; nonFinite: number; firstExponent: number; counts: number[] };
  /** The error of each run of `width` channels along dimension `axis`. Null for a scalar. */
  channels: { axis: number; width: number; errors: Real[] } | null;
  /** By absolute error, largest first. */
  worst: { coordinates: number[]; mine: Real; golden: Real; absolute: Real; relative: Real }[];
}
