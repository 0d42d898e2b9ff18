import type { EntryId } from "./profile";
import type { Span } from "./timeline";

/** "static" is MindSpore's static graph: there every "_ns" is the index of a node. */
export type MemoryGrouping = "overall" | "stream" | "component" | "static";

export interface MemoryRequest extends Partial<Span> {
  card: EntryId;
  /** The default is the first of the rank's groupings. */
  by?: MemoryGrouping;
  width: number;
}

export interface MemoryCurves {
  /** The groupings that the rank has data for. */
  groupings: MemoryGrouping[];
  by: MemoryGrouping;
  /** The time range of all records of this grouping. Null if there are none. */
  extent: Span | null;
  curves: MemoryCurve[];
}

export interface MemoryCurve {
  /** "PTA+GE", "GE" and so on; "APP" is the whole process. For "static", the graph's id. */
  component: string;
  stream: string | null;
  /** Null unless the rank has several devices. */
  device: number | null;
  measure: "allocated" | "reserved" | "active";
  /** The peak over the whole capture. */
  peak_bytes: number;
  peak_ns: number;
  /** Four numbers per pixel: a time, and the least, greatest and last number of bytes. */
  samples: number[];
}
