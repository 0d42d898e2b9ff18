// The lanes of a card, and pictures of them. The server knows nothing of offsets.

import type { CardId, RawNs } from "./profile";

export interface Span {
  from_ns: number;
  to_ns: number;
}

export interface Outline {
  card: CardId;
  /** In the order to show them. Empty without a timeline. */
  processes: Process[];
  has_python_stacks: boolean;
}

export interface Process {
  /** Unique in its card. */
  pid: string;
  name: string;
  /** "CPU", "NPU" or "". */
  label: string;
  /** Of an NPU process; from the pid in text traces. Null for the host's processes. */
  device: number | null;
  role: "python" | "cann" | "hardware" | "communication" | "overlap" | null;
  /** In order; a group's planes follow it. */
  lanes: Lane[];
  counters: Counter[];
}

export interface Lane {
  lane: number;
  name: string;
  /** Its rows. 0 if it has nothing but hidden Python calls. */
  depths: number;
  slices: number;
  first_ns: number;
  last_ns: number;
  /** For a `Group` lane. */
  group: LaneGroup | null;
}

export interface LaneGroup {
  name: string;
  /** Equal on all cards of one group, even where older traces name groups by a mere index. */
  key: string;
  /** The listed cards of its members, with this one. Empty if the members are unknown. */
  cards: CardId[];
}

export interface Counter {
  series: number;
  name: string;
  min: number;
  max: number;
}

/** No two slices of a card share the three. */
export interface SliceRef {
  card: CardId;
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

/** Some lanes of a card over a time. Without `lanes` all of them, and without a span all time. */
export interface Scope extends Partial<Span> {
  card: CardId;
  lanes?: number[];
}

/** Each is drawn over `width` pixels from `from_ns` to `to_ns`, which need not be whole. */
export type RowRequest = { card: CardId } & Span &
  (
    | { kind: "slices"; lane: number; depth: number }
    /** All depths of a collapsed lane. */
    | { kind: "thumbnail"; lane: number }
    /** Where any of the lanes, or of the card's, has a slice. */
    | { kind: "preview"; lanes?: number[] }
    | { kind: "counter"; series: number }
  );

export interface ViewportRequest {
  /** At most 16,384. */
  width: number;
  /** At most 2,000. */
  rows: RowRequest[];
  search?: Search;
}

/**
 * Fours of: the start less the end of the one before (for the first, less 0), the duration, an
 * index into `names`, and a count. A count above 1 is a run of slices too narrow to tell apart,
 * named after its longest. Times are exact for a count of 1. There are about `width` at most.
 */
export type PackedSlices = number[];

export interface RowPicture {
  /** Of "slices". */
  slices?: PackedSlices;
  /** Of "thumbnail": up to six bands from the top down, each standing for one or more depths. */
  bands?: PackedSlices[];
  /** Of "preview": pairs of start and end. */
  spans?: number[];
  /**
   * Of "counter": fours of a moment, and the least, greatest and last value within its pixel. A
   * value holds until the next moment. The samples just outside the span are included.
   */
  samples?: number[];
  /** With a search, and not for counters: pairs of start and end, also of hits within runs. */
  hits?: number[];
}

export interface Viewport {
  names: string[];
  /** As they were asked for. */
  rows: RowPicture[];
}

export interface FlowsRequest {
  width: number;
  types: string[];
  cards: ({ card: CardId } & Span)[];
}

/** Sixes of lane, depth and moment of the start, and of the end. Thinned to what pixels can show. */
export type Flows = { card: CardId; type: string; ends: number[] }[];

export interface FlowEnd extends Slice {
  /** Where on the slice the arrow is. */
  ts_ns: number;
}

export interface SliceFlow {
  type: string;
  from: FlowEnd;
  to: FlowEnd;
  /** It ends on the first operator of the batch, and not on the slice that was asked for. */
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
  /** For a kernel. Shapes, types and formats have `;` between tensors. */
  kernel: KernelFacts | null;
  /** The first 1,000. */
  flows: SliceFlow[];
  /** For a communication operator that a cluster has. */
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
  /** Such as those of the AI Core. */
  metrics: [string, string][];
}

export interface Collective {
  cluster: number;
  group: string;
  step: string;
  name: string;
  rank: number;
}

/** A moment, and whatever else is known of a slice there. */
export interface Place {
  card: CardId;
  /** Since 1970, so that it holds for a card that is not parsed yet. */
  raw_ns: RawNs;
  dur_ns?: number;
  lane?: number;
  /** In the stored lane, whatever `hide_python` says, unless the answer was asked for with that. */
  depth?: number;
  name?: string;
}

export interface Overview {
  /** The first 1,000. */
  steps: { name: string; start_ns: number; dur_ns: number }[];
  /** Shares from 0 to 1 of `width` equal parts of the card's time. */
  computing: number[];
  communication: number[];
}

export interface ClockEstimate {
  card: CardId;
  /** The first card of those that shared collectives connect it with; perhaps itself. */
  reference: CardId;
  /** How far its clock is ahead of the reference's: its offset is the reference's plus this. */
  lead_ns: RawNs;
  collectives: number;
}
