// Summary and Communication. A step is named as the profiler did; "" is one without a name.

import type { CardId, RawNs } from "./profile";
import type { Span } from "./timeline";

export interface Cluster {
  cluster: number;
  origin: "imported" | "derived";
  ranks: number[];
  /** By the places in `ranks`; null for a rank whose own profile is not in the store. */
  cards: (CardId | null)[];
  /** Ranks of each pipeline stage. */
  stages: number[][];
  /** In order, with the figures that profile-import prints: means over the ranks. */
  steps: StepMeans[];
  /** The sum of the steps' `longest_ns`. */
  duration_ns: number;
  /** Of the store's files. */
  data_bytes: number;
  /** Slow ranks by falling delay, then links by rising share of their peers' speed, then stages. */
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
  /** Those with calls or links. */
  steps: string[];
  groups: Group[];
}

export interface Group {
  /** Its hash. */
  group: string;
  /** From the metadata, such as "group_name_7" and "dp"; else "". */
  id: string;
  name: string;
  ranks: number[];
  is_p2p: boolean;
  calls: number;
  links: number;
}

/** Without `group` all groups, and without `step` all steps. */
export interface Traffic {
  cluster: number;
  group?: string;
  step?: string;
}

export interface MatrixRequest extends Traffic {
  /** By default "Total Op Info". */
  name?: string;
}

/** One item of each list for each link, summed over the steps and groups that were asked for. */
export interface Matrix {
  /** What `name` may be for this traffic. */
  names: string[];
  /** Ascending. */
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
  /** Moves each rank so that this call ends at one moment on all. */
  align_on?: { step: string; name: string };
  /** Asks for `call_span`. */
  call?: { step: string; name: string };
}

export interface CallRows {
  /** Of the calls of all ranks of the group, from 0 on. Null if none has a start time. */
  extent: Span | null;
  /** From the earliest start of the request's `call` to its latest end, over all ranks. */
  call_span: Span | null;
  /** Each call's name and step. */
  calls: { name: string; step: string }[];
  rows: CallRow[];
}

export interface CallRow {
  rank: number;
  card: CardId | null;
  /** The moment since 1970 that is 0 on this row. */
  origin_ns: RawNs;
  /** Fours of start, duration, an index into `calls`, and a count that is above 1 for a run. */
  calls: number[];
}

export interface SlowestCards {
  /** False for a group with point-to-point or alltoallv traffic, where ranks differ by design. */
  is_judged: boolean;
  /** Up to three whose time in the group is 10% or more under the longest: the others wait. */
  cards: SlowCard[];
}

export interface SlowCard {
  rank: number;
  card: CardId | null;
  elapsed_ns: number;
  /** The longest total of the group, less its own. */
  late_ns: number;
  /** Its three worst. */
  calls: {
    name: string;
    step: string;
    raw_ns: RawNs | null;
    elapsed_ns: number;
    late_ns: number;
  }[];
}
