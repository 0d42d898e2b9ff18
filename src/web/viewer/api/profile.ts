// These types describe the whole store and each rank. A point in time whose name ends in _ns counts
// from its rank's `origin_ns`, so it is exact in a double. Timestamps since 1970 are `RawNs`.

/** This is a decimal integer that may exceed 2^53, so compute with BigInt. */
export type RawNs = string;
/**
 * Identifies one capture of a rank. It is the store's `entry` number, and not the rank number.
 * Requests and answers of version 1 call it `card`, so these members keep that name.
 */
export type EntryId = number;

export type TabName =
  "summary" | "advice" | "timeline" | "operator" | "memory" | "communication" | "sql";

export interface Profile {
  /** The name of the folder or file that the user gave. */
  name: string;
  version: string;
  /** The `Status.revision` at the time of the answer. */
  revision: number;
  /** The tabs that have data, or may have some once all ranks are parsed. */
  tabs: TabName[];
  /** The earliest origin of all ranks, or null while none has a timeline. Parsing can lower it. */
  origin_ns: RawNs | null;
  /** These are sorted by rank, capture and path. */
  cards: RankInfo[];
  clusters: { cluster: number; label: string; ranks: number }[];
  problems: Problem[];
  /** False for a read-only store. Markers then last only until the server stops. */
  saves_markers: boolean;
  /** This is the same after a restart, unless the server shows another store or other files. */
  store_key: string;
  /** The name of the profile given with `--baseline`. */
  baseline: string | null;
}

export interface RankInfo {
  card: EntryId;
  rank: number | null;
  /** Above 0 for later captures of one rank. */
  capture: number;
  kind: "pytorch" | "mindspore" | "msprof" | "msmonitor" | "file" | "kineto";
  source: "text" | "db";
  /** The folder or file that its data came from. */
  path: string;
  host: { name: string; uid: string } | null;
  /** The first device id is the rank's number on its host. The list may be empty. */
  devices: number[];
  /** An unparsed rank has no timeline, kernels or memory yet. */
  is_parsed: boolean;
  /** Null if the rank has no timeline. A timeline begins at its origin. */
  timeline: RankTimeline | null;
  kernels: number;
  memory: { peak_allocated_bytes: number | null; peak_reserved_bytes: number | null } | null;
}

export interface RankTimeline {
  origin_ns: RawNs;
  last_ns: number;
  slices: number;
  /** The number of flows of each type. */
  flows: Record<string, number>;
}

export interface Problem {
  /** A warning code of profile-import, or "unmatched_flows" or "incomplete". */
  code: string;
  path: string | null;
  message: string;
  /** True if data was lost. */
  is_loss: boolean;
}

export interface Status {
  /** When this changes, ask for the profile again and discard the ranks' outlines. */
  revision: number;
  /** Ranks that wait to be parsed (0) or are being parsed (up to 1). */
  parsing: { card: EntryId; done: number }[];
  /** Ranks whose last parsing failed. They are still unparsed. */
  failed: { card: EntryId; message: string }[];
}

export interface Marker {
  marker: number;
  name: string;
  /** "#rrggbb" */
  colour: string;
  /** This is a timestamp as the profile has it, without any offsets. */
  start_ns: RawNs;
  /** Null for a point marker. */
  end_ns: RawNs | null;
  /** The marker moves with the offsets of this rank. Without one, it follows no manual offset. */
  card: EntryId | null;
  /** The position of a process in that rank's outline, if it moves with that too. */
  process: number | null;
}
