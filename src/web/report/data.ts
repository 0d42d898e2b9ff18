// These types describe what `compare --report` puts into the page.
// src/accuracy/report/operators/page.cpp writes it.

import type { Real } from "../shared/real";

export interface Report {
  /** This is the version of ascendtool. */
  version: string;
  /** There is one result, or in batch mode one for each model and device. */
  results: Result[];
  /** The run's verdict comes from the result at this position. */
  leading: number;
}

export type Verdict = "inputs_differ" | "divergence" | "accumulates" | "none";

export interface Result {
  /** The name tells the results of a batch apart. It is empty outside a batch. */
  name: string;
  target: string;
  golden: string;
  /** This is the path of the network file, if there is one. */
  network: string;
  /** It is null for two files and for `-op`, which have one row and no operators. */
  verdict: Verdict | null;
  /** Too little was compared for `none` to mean that the run is healthy. */
  inconclusive: boolean;
  /** The terminal shows the same sentence. */
  headline: string;
  /** This says why the error starts at the first divergence. It is empty if there is none. */
  explanation: string;
  /** These sentences limit or explain the headline. */
  notes: string[];
  /** No error below this is a divergence. */
  floor: number;
  /** These two hold positions in `operators`. */
  firstDivergence: number | null;
  suspects: number[];
  coverage: Coverage;
  gate: Gate | null;
  /** Only operators that have an error are listed, in execution order. */
  operators: Operator[];
  /** These name each row's `cells`: the metrics, and OverFlow if it was asked for. */
  columns: string[];
  rows: Row[];
  /** The first divergence's tensor comes first, and then the worst ones. */
  details: Detail[];
}

export interface Coverage {
  compared: number;
  total: number;
  /** These say why the other rows have no metrics. The most frequent comes first. */
  causes: { cause: string; count: number }[];
  unreadable: { path: string; cause: string }[];
}

export interface Gate {
  passed: boolean;
  /** Only failed conditions are listed. `rows` are positions in the result's rows. */
  failures: { condition: string; summary: string; rows: number[] }[];
}

/** Errors are relative Euclidean distances. */
export type Operator = [
  name: string,
  type: string,
  origins: string,
  /** This is the largest error of its tensors. */
  error: Real,
  /** This is the largest error of its inputs. It is null if none of them could be compared. */
  inherited: Real | null,
  /** This says how far the error of its outputs exceeds the inherited one. */
  introduced: Real,
  /** This row gave the operator its error. */
  row: number,
];

export type Row = [
  /** It reads like `conv1:output:0`, or is the operator's name if that has no tensors. */
  tensor: string,
  opType: string,
  golden: string,
  targetType: string,
  goldenType: string,
  shape: string,
  /** It is null if the row has no metrics. */
  error: Real | null,
  /** The row's error counts for the operator at this position in `operators`. */
  operator: number | null,
  /** The note says why there are no metrics, or what limits them. */
  note: string,
  /** The cells are those of the CSV. A row without metrics has none. */
  cells: string[],
];

export interface Detail {
  row: number;
  shape: number[];
  /** Each dimension has a letter, as in "NCHW". It is empty if the axes have no names. */
  axes: string;
  /** Bin i counts the absolute errors from 2^(firstExponent + i) to below twice that. */
  histogram: { exact: number; nonFinite: number; firstExponent: number; counts: number[] };
  /** Each run of `width` channels along dimension `axis` has one error. It is null for a scalar. */
  channels: { axis: number; width: number; errors: Real[] } | null;
  /** These elements have the largest absolute errors, and the largest comes first. */
  worst: { coordinates: number[]; target: Real; golden: Real; absolute: Real; relative: Real }[];
}
