// Every table is sorted and paged by the server, which also says what its columns are.

import type { Traffic } from "./cluster";
import type { CardId } from "./profile";
import type { Place, Scope, Search, Span } from "./timeline";

/** With a span, only what touches it. */
type OfCard = { card: CardId } & Partial<Span>;

export type OperatorGrouping =
  "kernel" | "type" | "shape" | "core" | "communication" | "communication_type";

export type StoredTable =
  | "api_statistic"
  | "fusion_op"
  | "op_statistic"
  | "operator_detail"
  | "step_trace"
  | "suggestion"
  | "task_time";

/** Each with its columns, and a star if its rows have places. */
export type TableSource =
  /** name, total_ns, self_ns, average_ns, max_ns, min_ns, count; with totals */
  | { kind: "slice_totals"; scopes: Scope[] }
  /** (*) name, start_ns, dur_ns, entry, process, thread: a lane's events, or a name's occurrences */
  | { kind: "slices"; scopes: Scope[]; name?: string }
  /** (*) As "slices". Unsorted, row n is the card's hit n. */
  | { kind: "hits"; card: CardId; search: Search }
  /** device, part ("computing", "exposed", "free", "end_to_end"), total_ns, share */
  | ({ kind: "overall" } & OfCard)
  /** name, share, total_ns, count, average_ns, min_ns, max_ns; with totals */
  | ({
      kind: "summary";
      of: "python" | "cann" | "hardware" | "communication" | "overlap";
    } & OfCard)
  /**
   * (*) name, type, core, start_ns, dur_ns and the rest of the store's table, then the file's other
   * columns, such as AI Core metrics. The filters are cells of an "operators" row.
   */
  | ({
      kind: "kernels";
      communication?: boolean;
      name?: string | null;
      type?: string | null;
      core?: string | null;
      input_shapes?: string | null;
    } & OfCard)
  /** (*) name, type, start_ns, dur_ns, input_types, advice ("replace", "data_type", "slow", null) */
  | ({ kind: "ai_cpu" } & OfCard)
  /** (*) sequence, fused, start_ns, dur_ns, stream */
  | ({ kind: "fusible" } & OfCard)
  /** (*) name, start_ns, idle_ns, launch_ns, advice ("late": the device waited; "compile": JIT) */
  | ({ kind: "dispatch" } & OfCard)
  /**
   * Of name, type, core and input_shapes those that the grouping has, then count, total_ns, share,
   * average_ns, max_ns, min_ns. `top` keeps those with the most time.
   */
  | { kind: "operators"; card: CardId; by: OperatorGrouping; top?: number }
  /** The columns of docs/profile-store.md. `Routes["tables"]` says which ones a card has. */
  | { kind: "stored"; card: CardId; table: StoredTable }
  /** (*) The store's table allocation: those that are alive within the span. `name` is any part. */
  | ({ kind: "allocations"; name?: string; min_bytes?: number; max_bytes?: number } & OfCard)
  /** The store's table static_allocation; the span is of nodes. */
  | ({ kind: "static_allocations"; name?: string; min_bytes?: number; max_bytes?: number } & OfCard)
  /** (*) component, device, peak_bytes, ts_ns, of ("pool", "module"): the most that each reserved */
  | { kind: "memory_peaks"; card: CardId }
  /**
   * rank, stage, total_ns, and its parts preparing_ns, pure_computing_ns, overlapped_ns, exposed_ns
   * and free_ns; then computing_ns and communication_ns. Without `step`, means over the steps.
   */
  | { kind: "rank_times"; cluster: number; step?: string }
  /** step, and the times of "rank_times" */
  | { kind: "rank_steps"; cluster: number; rank: number }
  /**
   * (*) name, step, group, late_ns, elapsed_ns, longest_ns: a rank's collectives by how long the
   * others waited for it.
   */
  | { kind: "late_calls"; cluster: number; rank: number; step?: string }
  /** name, step, ranks, longest_ns, shortest_ns, spread_ns, last_rank (the one that came last) */
  | ({ kind: "calls"; group: string } & Traffic)
  /**
   * (* with `name`) rank, count, elapsed_ns, transit_ns, sync_ns, wait_ns, idle_ns, wait_ratio,
   * sync_ratio, sdma_gb_per_s, rdma_gb_per_s: of one call, or else summed
   */
  | ({ kind: "rank_calls"; name?: string } & Traffic)
  /**
   * (* if a row has start_ns, ts_ns or from_ns, and entry or rank unless there is one card.) The
   * first million rows. Every column is of the kind "any".
   */
  | { kind: "sql"; text: string };

export type ColumnKind =
  | "text"
  /** A quantity of things. */
  | "count"
  /** A number that names something, as a rank does. */
  | "id"
  | "real"
  /** From 0 to 1. */
  | "share"
  | "duration"
  /** From the origin of the row's card, or without a timeline from its first record. */
  | "moment"
  | "bytes"
  | "card"
  /** Whatever SQL gave. */
  | "any";

/** An integer that exceeds 2^53 comes as its digits. */
export type Cell = string | number | null;

export interface TableRequest {
  source: TableSource;
  /** By a column's index. Nulls come last. */
  sort?: { column: number; descending: boolean };
  offset?: number;
  /** 100 by default, and at most 20,000. */
  limit?: number;
  /** A name of the page's choosing, by which `cancel` stops the request. */
  job?: string;
}

export interface TablePage {
  columns: { name: string; kind: ColumnKind }[];
  /** Of the whole table. */
  count: number;
  /** Whether a query had more rows than are kept. */
  is_cut: boolean;
  rows: Cell[][];
  /** By the places in `rows`. */
  places: (Place | null)[];
  totals: Cell[] | null;
}
