// These types serve Summary and Communication. Steps have the profiler's names, or "" for none.

import type { EntryId, RawNs } from "./profile";
import type { Span } from "./timeline";

export interface Cluster {
  cluster: number;
  origin: "imported" | "derived";
  ranks: number[];
  /** One for each of `ranks`. It is null for a rank whose own profile is not in the store. */
  cards: (EntryId | null)[];
  /** The ranks of each pipeline stage. */
  stages: number[][];
  /** The steps in order, with the means over the ranks that profile-import prints. */
  steps: StepMeans[];
  /** The sum of the steps' `longest_ns`. */
  duration_ns: number;
  /** The size of the store's files. */
  data_bytes: number;
  /** Slow ranks come first, by delay. Links follow by speed relative to peers, then stages. */
  findings: Finding[];
}

export interface StepMeans {
  step: string;
  longest_ns: number;
  computing_ns: number;
  exposed_ns: number;
  free_ns: number;
  preparing_ns: number;
}

export type Finding = { steps: string[]; judged_steps: number } & (
  | {
      /** A stage is an imbalance, and never a fault. */
      kind: "rank" | "stage";
      ranks: number[];
      delay_ns: number;
      ratio: number;
      cause: "compute" | "host";
    }
  | {
      kind: "link";
      source: number;
      target: number;
      transport: string;
      gb_per_s: number;
      typical_gb_per_s: number;
    }
);

export interface Groups {
  /** The steps that have calls or links. */
  steps: string[];
  groups: Group[];
}

export interface Group {
  /** The group's hash. */
  group: string;
  /** These come from the metadata, such as "group_name_7" and "dp". They are "" if unknown. */
  id: string;
  name: string;
  ranks: number[];
  is_p2p: boolean;
  calls: number;
  links: number;
}

/** Selects traffic. Without `group` it means all groups, and without `step` all steps. */
export interface Traffic {
  cluster: number;
  group?: string;
  step?: string;
}

export interface MatrixRequest extends Traffic {
  /** The default is "Total Op Info". */
  name?: string;
}

/** From `source` on, each list has one item per link, summed over the chosen steps and groups. */
export interface Matrix {
  /** The values that the request's `name` may have for this traffic. */
  names: string[];
  /** The ranks in ascending order. */
  ranks: number[];
  transports: string[];
  source: number[];
  target: number[];
  /** An index into `transports`. */
  transport: number[];
  bytes: number[];
  dur_ns: number[];
  gb_per_s: number[];
}

export interface CallRowsRequest extends Traffic, Partial<Span> {
  group: string;
  /** The rows in view; at most 512. */
  ranks: number[];
  width: number;
  /** Shifts each rank so that this call ends at the same time on all ranks. */
  align_on?: { step: string; name: string };
  /** Asks for `call_span`. */
  call?: { step: string; name: string };
}

export interface CallRows {
  /** The time range of all the group's calls, from 0. Null if none has a start time. */
  extent: Span | null;
  /** From the earliest start of the request's `call` to its latest end, over all ranks. */
  call_span: Span | null;
  /** Each call's name and step. */
  calls: { name: string; step: string }[];
  rows: CallRow[];
}

export interface CallRow {
  rank: number;
  card: EntryId | null;
  /** The timestamp since 1970 that is 0 on this row. */
  origin_ns: RawNs;
  /** Four numbers per call: start, duration, an index into `calls`, and how many were merged. */
  calls: number[];
}

export interface SlowestRanks {
  /** False for a group with point-to-point or alltoallv traffic, where ranks differ by design. */
  is_judged: boolean;
  /** Up to three ranks whose time in the group is at least 10% below the longest. */
  cards: SlowRank[];
}

export interface SlowRank {
  rank: number;
  card: EntryId | null;
  elapsed_ns: number;
  /** The longest total of the group minus this rank's total. */
  late_ns: number;
  /** Its three worst calls. */
  calls: {
    name: string;
    step: string;
    raw_ns: RawNs | null;
    elapsed_ns: number;
    late_ns: number;
  }[];
}
