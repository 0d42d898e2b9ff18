// These types describe the lanes of a rank, and their pictures. The server knows no offsets.

import type { EntryId, RawNs } from "./profile";

export interface Span {
  from_ns: number;
  to_ns: number;
}

export interface Outline {
  card: EntryId;
  /** The processes in display order. Empty if the rank has no timeline. */
  processes: Process[];
  has_python_stacks: boolean;
}

export interface Process {
  /** It is unique within its rank. */
  pid: string;
  name: string;
  /** "CPU", "NPU", "GPU" or "". */
  label: string;
  /** The id of the device, or null on the host. */
  device: number | null;
  /** The first three are the framework, the runtime and the streams, of a GPU too. */
  role: "python" | "cann" | "hardware" | "communication" | "overlap" | null;
  /** The lanes in display order. A group's planes follow the group. */
  lanes: Lane[];
  counters: Counter[];
}

export interface Lane {
  lane: number;
  name: string;
  /** The number of rows. It is 0 if the lane has only hidden Python calls. */
  depths: number;
  slices: number;
  first_ns: number;
  last_ns: number;
  /** Null except for a `Group` lane. */
  group: LaneGroup | null;
}

export interface LaneGroup {
  name: string;
  /** It is equal on all ranks of one group, even where older traces give groups only an index. */
  key: string;
  /** The members that the store has, including this rank. Empty if the members are unknown. */
  cards: EntryId[];
}

export interface Counter {
  series: number;
  name: string;
  min: number;
  max: number;
}

/** No two slices of a rank have the same lane, depth and start. */
export interface SliceRef {
  card: EntryId;
  lane: number;
  depth: number;
  start_ns: number;
}

export interface Slice extends SliceRef {
  dur_ns: number;
  name: string;
}

export interface Search {
  text: string;
  match_case: boolean;
  whole_word: boolean;
}

/** Selects lanes of a rank over a time range. By default it means all lanes and all time. */
export interface Scope extends Partial<Span> {
  card: EntryId;
  lanes?: number[];
}

export type RowSource = { card: EntryId } & (
  | { kind: "slices"; lane: number; depth: number }
  /** All depths of a collapsed lane. */
  | { kind: "thumbnail"; lane: number }
  /** The times at which any of `lanes`, or by default any lane of the rank, has a slice. */
  | { kind: "preview"; lanes?: number[] }
  | { kind: "counter"; series: number }
);

/** Each row is drawn over `width` pixels from `from_ns` to `to_ns`, which may be fractional. */
export type RowRequest = RowSource & Span;

export interface ViewportRequest {
  /** The maximum is 16,384. */
  width: number;
  /** The maximum is 2,000 rows. */
  rows: RowRequest[];
  search?: Search;
}

/**
 * Each slice has four numbers: the gap since the previous end (for the first, since 0), the
 * duration, an index into `names`, and a count. A count above 1 means that narrow slices were
 * merged and named after the longest. Times are exact for a count of 1. There are at most about
 * `width`.
 */
export type PackedSlices = number[];

export interface RowPicture {
  /** A "slices" row has this. */
  slices?: PackedSlices;
  /** A "thumbnail" has up to six bands from the top down. Each stands for one or more depths. */
  bands?: PackedSlices[];
  /** A "preview" has pairs of start and end. */
  spans?: number[];
  /**
   * A "counter" has four numbers per pixel: a time, and the least, greatest and last value. A value
   * lasts until the next time. The samples just outside the span are included.
   */
  samples?: number[];
  /** A search adds pairs of start and end, also for hits in merged slices. Counters have none. */
  hits?: number[];
}

export interface Viewport {
  names: string[];
  /** The rows are in the order of the request. */
  rows: RowPicture[];
}

export interface FlowsRequest {
  width: number;
  types: string[];
  cards: ({ card: EntryId } & Span)[];
}

/** Each flow has lane, depth and time of its start, then of its end. Dense flows are thinned. */
export type Flows = { card: EntryId; type: string; ends: number[] }[];

export interface FlowEnd extends Slice {
  /** The time at which the arrow touches the slice. */
  ts_ns: number;
}

export interface SliceFlow {
  type: string;
  from: FlowEnd;
  to: FlowEnd;
  /** The flow ends on the first operator of the batch, and not on the requested slice. */
  is_of_batch: boolean;
}

export interface SliceDetail {
  slice: Slice;
  raw_start_ns: RawNs;
  self_ns: number;
  category: string;
  process: string;
  thread: string;
  /** Names and values as text, since numbers may exceed 2^53. Call stacks have line ends. */
  args: [string, string][];
  /** Null except for a kernel. Shapes, types and formats have `;` between tensors. */
  kernel: KernelFacts | null;
  /** At most the first 1,000 flows. */
  flows: SliceFlow[];
  /** Null except for a communication operator that a cluster has. */
  collective: Collective | null;
}

export interface KernelFacts {
  type: string | null;
  core: string | null;
  blocks: number | null;
  input_shapes: string | null;
  input_types: string | null;
  input_formats: string | null;
  output_shapes: string | null;
  output_types: string | null;
  output_formats: string | null;
  /** These four say what on the host launched the kernel. */
  operator: string | null;
  module: string | null;
  source: string | null;
  launch: string | null;
  /** Further columns, such as the metrics of the AI Core. */
  metrics: [string, string][];
}

export interface Collective {
  cluster: number;
  group: string;
  step: string;
  name: string;
  rank: number;
}

/** A place is a time, and whatever else is known about the slice there. */
export interface Place {
  card: EntryId;
  /** This counts from 1970, so that it also works for a rank that is not parsed yet. */
  raw_ns: RawNs;
  dur_ns?: number;
  lane?: number;
  /** The depth in the stored lane, unless the request that gave this place had `hide_python`. */
  depth?: number;
  name?: string;
}

export interface Overview {
  /** At most the first 1,000 steps. */
  steps: { name: string; start_ns: number; dur_ns: number }[];
  /** The rank's time is cut into `width` equal parts, and these give each one's busy share. */
  computing: number[];
  communication: number[];
}

export interface ClockEstimate {
  card: EntryId;
  /** The first of the ranks that shared collectives connect it with, which may be itself. */
  reference: EntryId;
  /** How far its clock is ahead of the reference's. Its offset is the reference's plus this. */
  lead_ns: RawNs;
  collectives: number;
}
