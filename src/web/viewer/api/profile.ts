// What the server says of the whole store and of each card.
//
// A number whose name ends in _ns and that is a moment counts from its card's `origin_ns`, so it
// is exact in a double. Moments since 1970 are `RawNs`.

/** A whole number in decimal, which may exceed 2^53. Compute with BigInt. */
export type RawNs = string;
export type CardId = number;

export type TabName = "summary" | "timeline" | "operator" | "memory" | "communication" | "sql";

export interface Profile {
  /** Of the folder or file that the user named. */
  name: string;
  version: string;
  /** That of `Status` at the time. */
  revision: number;
  /** Those with data, or with unparsed cards that may have some. */
  tabs: TabName[];
  /** The earliest origin of all cards; null while none has a timeline. Parsing can lower it. */
  origin_ns: RawNs | null;
  /** By rank, capture and path. */
  cards: Card[];
  clusters: { cluster: number; label: string; ranks: number }[];
  problems: Problem[];
  /** False for a store that cannot be written to: markers then last until the server stops. */
  saves_markers: boolean;
  /** The name of what `--baseline` gave. */
  baseline: string | null;
}

export interface Card {
  card: CardId;
  rank: number | null;
  /** Above 0 for later captures of one rank. */
  capture: number;
  kind: "pytorch" | "mindspore" | "msprof" | "msmonitor" | "file";
  source: "text" | "db";
  /** Where its data came from. */
  path: string;
  host: { name: string; uid: string } | null;
  /** The first is its number on its host. May be empty. */
  devices: number[];
  /** If not, it has no timeline, kernels or memory yet. */
  is_parsed: boolean;
  /** Null without a timeline. That begins at the origin. */
  timeline: CardTimeline | null;
  kernels: number;
  memory: { peak_allocated_bytes: number | null; peak_reserved_bytes: number | null } | null;
}

export interface CardTimeline {
  origin_ns: RawNs;
  last_ns: number;
  slices: number;
  /** How many of each type. */
  flows: Record<string, number>;
}

export interface Problem {
  /** A warning code of profile-import, or "unmatched_flows" or "incomplete". */
  code: string;
  path: string | null;
  message: string;
  /** Whether data was lost. */
  is_loss: boolean;
}

export interface Status {
  /** Changes when the cards do: ask for the profile again, and forget the cards' outlines. */
  revision: number;
  /** Cards that wait to be parsed (0) or are being parsed (up to 1). */
  parsing: { card: CardId; done: number }[];
  /** Cards whose last parsing failed. They are still unparsed. */
  failed: { card: CardId; message: string }[];
}

export interface Marker {
  marker: number;
  name: string;
  /** "#rrggbb" */
  colour: string;
  /** By the clock of the cards that it was set among, whatever offsets the user gave them. */
  start_ns: RawNs;
  /** Null for a point. */
  end_ns: RawNs | null;
}
