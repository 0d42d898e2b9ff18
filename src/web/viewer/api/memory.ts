import type { CardId } from "./profile";
import type { Span } from "./timeline";

/** "static" is MindSpore's static graph: there every "_ns" is the index of a node. */
export type MemoryGrouping = "overall" | "stream" | "component" | "static";

export interface MemoryRequest extends Partial<Span> {
  card: CardId;
  /** By default the first of the card's groupings. */
  by?: MemoryGrouping;
  width: number;
}

export interface MemoryCurves {
  /** Those that the card has data for. */
  groupings: MemoryGrouping[];
  by: MemoryGrouping;
  /** Of all records of this grouping. Null if there are none. */
  extent: Span | null;
  curves: MemoryCurve[];
}

export interface MemoryCurve {
  /** "PTA+GE", "GE" and so on; "APP" is the whole process. For "static", the graph's id. */
  component: string;
  stream: string | null;
  /** Null unless the card has several. */
  device: number | null;
  measure: "allocated" | "reserved" | "active";
  /** Over all time. */
  peak_bytes: number;
  peak_ns: number;
  /** As a counter's: fours of a moment, and the least, greatest and last bytes within its pixel. */
  samples: number[];
}
