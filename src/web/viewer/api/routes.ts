// Lists the request and the answer of each route under api/v1/.

import type { Advice } from "./advice";
import type * as C from "./cluster";
import type { Diff } from "./diff";
import type { MemoryCurves, MemoryRequest } from "./memory";
import type { EntryId, Marker, Profile, Status } from "./profile";
import type { StoredTable, TablePage, TableRequest } from "./tables";
import type * as T from "./timeline";

type Nothing = Record<string, never>;
type OptionalInSave = "marker" | "card" | "process";

/** `hide_python` lays lanes out without Python calls. Depths in requests and answers follow it. */
interface Layout {
  hide_python?: boolean;
}

export interface Routes {
  profile: [Nothing, Profile];
  status: [Nothing, Status];
  /** Queues the given ranks that are not parsed yet. */
  parse: [{ cards: EntryId[] }, Status];

  /** Each marker route returns all markers, in time order. */
  markers: [Nothing, Marker[]];
  /** Without `marker` it adds a new one, whose number is higher than any before. */
  "markers/save": [Omit<Marker, OptionalInSave> & Partial<Pick<Marker, OptionalInSave>>, Marker[]];
  "markers/delete": [{ markers: number[] }, Marker[]];

  outlines: [{ cards: EntryId[] } & Layout, T.Outline[]];
  viewport: [T.ViewportRequest & Layout, T.Viewport];
  flows: [T.FlowsRequest & Layout, T.Flows];
  overview: [{ card: EntryId; width: number }, T.Overview];
  slice: [T.SliceRef & Layout, T.SliceDetail];
  /** Finds a row's slice at a time, or the nearest within reach. It resolves merged slices. */
  "slice/pick": [
    { card: EntryId; lane: number; depth: number; ts_ns: number; reach_ns: number } & Layout,
    T.Slice | null,
  ];
  /** Finds the next or the previous slice of the same row. */
  "slice/step": [T.SliceRef & { step: 1 | -1 } & Layout, T.Slice | null];
  /** Finds the slice that a place stands for, if there is one. */
  "slice/locate": [T.Place & Layout, T.Slice | null];
  /** Finds the same call of the same operator on each other rank that has it. */
  "slice/counterparts": [T.SliceRef & Layout, T.Slice[]];
  /** Counts the hits of each rank, in the order given. */
  search: [{ cards: EntryId[]; search: T.Search } & Layout, number[]];
  /** Estimates the clocks of the parsed ranks that share a collective with another. */
  clocks: [Nothing, T.ClockEstimate[]];

  table: [TableRequest & Layout, TablePage];
  cancel: [{ job: string }, null];
  /** Lists the stored tables that a rank has. */
  tables: [{ card: EntryId }, StoredTable[]];
  /** Lists the tables and columns that SQL sees. */
  schema: [Nothing, { name: string; columns: string[] }[]];

  memory: [MemoryRequest, MemoryCurves];
  cluster: [{ cluster: number }, C.Cluster];
  "cluster/groups": [{ cluster: number }, C.Groups];
  "cluster/matrix": [C.MatrixRequest, C.Matrix];
  "cluster/rows": [C.CallRowsRequest, C.CallRows];
  "cluster/slowest": [C.Traffic & { group: string }, C.SlowestRanks];
  /**
   * Compares this profile with the baseline. With `card` and `against`, it compares the rank `card`
   * with the rank `against`, which needs no baseline.
   */
  diff: [{ card?: EntryId; against?: EntryId }, Diff];
  /** Without `card`, the advice is for the rank that the others wait for. */
  advice: [{ card?: EntryId; peak_tflops?: number }, Advice];
}

export type Route = keyof Routes;
export type RequestOf<Name extends Route> = Routes[Name][0];
export type AnswerOf<Name extends Route> = Routes[Name][1];
