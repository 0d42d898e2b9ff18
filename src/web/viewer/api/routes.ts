// What each route under api/v1/ takes and gives.

import type * as C from "./cluster";
import type { Diff } from "./diff";
import type { MemoryCurves, MemoryRequest } from "./memory";
import type { CardId, Marker, Profile, Status } from "./profile";
import type { StoredTable, TablePage, TableRequest } from "./tables";
import type * as T from "./timeline";

type Nothing = Record<string, never>;

/** Lays lanes out without their Python calls. Depths are then those of that layout, both ways. */
interface Layout {
  hide_python?: boolean;
}

export interface Routes {
  profile: [Nothing, Profile];
  status: [Nothing, Status];
  /** Queues those that are unparsed. */
  parse: [{ cards: CardId[] }, Status];

  /** Each of these gives all markers, in time order. */
  markers: [Nothing, Marker[]];
  /** Without `marker` it adds one, which gets the highest number. */
  "markers/save": [Omit<Marker, "marker"> & { marker?: number }, Marker[]];
  "markers/delete": [{ markers: number[] }, Marker[]];

  outlines: [{ cards: CardId[] } & Layout, T.Outline[]];
  viewport: [T.ViewportRequest & Layout, T.Viewport];
  flows: [T.FlowsRequest & Layout, T.Flows];
  overview: [{ card: CardId; width: number }, T.Overview];
  slice: [T.SliceRef & Layout, T.SliceDetail];
  /** The slice of a row at a moment, or else the nearest within reach. For clicks on runs. */
  "slice/pick": [
    { card: CardId; lane: number; depth: number; ts_ns: number; reach_ns: number } & Layout,
    T.Slice | null,
  ];
  /** The next or the previous slice of its row. */
  "slice/step": [T.SliceRef & { step: 1 | -1 } & Layout, T.Slice | null];
  /** The slice that a place stands for, if there is one. */
  "slice/locate": [T.Place & Layout, T.Slice | null];
  /** The same call of the same operator on each other card that has it. */
  "slice/counterparts": [T.SliceRef & Layout, T.Slice[]];
  /** How many hits each card has, in the order given. */
  search: [{ cards: CardId[]; search: T.Search } & Layout, number[]];
  /** For the parsed cards that share a collective with another. */
  clocks: [Nothing, T.ClockEstimate[]];

  table: [TableRequest & Layout, TablePage];
  cancel: [{ job: string }, null];
  /** Which of these a card has. */
  tables: [{ card: CardId }, StoredTable[]];
  /** The tables and columns that SQL sees. */
  schema: [Nothing, { name: string; columns: string[] }[]];

  memory: [MemoryRequest, MemoryCurves];
  cluster: [{ cluster: number }, C.Cluster];
  "cluster/groups": [{ cluster: number }, C.Groups];
  "cluster/matrix": [C.MatrixRequest, C.Matrix];
  "cluster/rows": [C.CallRowsRequest, C.CallRows];
  "cluster/slowest": [C.Traffic & { group: string }, C.SlowestCards];
  /**
   * From the baseline to this profile. With `card` and `against`, from the card `against` of this
   * profile to `card`, which needs no baseline.
   */
  diff: [{ card?: CardId; against?: CardId }, Diff];
}

export type Route = keyof Routes;
export type RequestOf<Name extends Route> = Routes[Name][0];
export type AnswerOf<Name extends Route> = Routes[Name][1];
