// Every table is sorted and paged by the server, which also says what its columns are.

import type { Traffic } from "./cluster";
import type { EntryId } from "./profile";
import type { Place, Scope, Search, Span } from "./timeline";

/** With a span, only the rows that touch the span are included. */
type OfRank = { card: EntryId } & Partial<Span>;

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

/** Each comment lists the source's columns. A star means that its rows have places. */
export type TableSource =
  /** name, total_ns, self_ns, average_ns, max_ns, min_ns, count; with totals */
  | { kind: "slice_totals"; scopes: Scope[] }
  /** (*) name, start_ns, dur_ns, entry, process, thread: a lane's events, or a name's occurrences */
  | { kind: "slices"; scopes: Scope[]; name?: string }
  /** (*) This has the columns of "slices". Without sorting, row n is the rank's hit n. */
  | { kind: "hits"; card: EntryId; search: Search }
  /** device, part ("computing", "exposed", "free", "end_to_end"), total_ns, share */
  | ({ kind: "overall" } & OfRank)
  /** name, share, total_ns, count, average_ns, min_ns, max_ns; with totals */
  | ({
      kind: "summary";
      of: "python" | "cann" | "hardware" | "communication" | "overlap";
    } & OfRank)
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
    } & OfRank)
  /**
   * Those of name, type, core and input_shapes that the grouping has, then count, total_ns, share,
   * average_ns, max_ns, min_ns. `top` keeps the groups with the most time.
   */
  | { kind: "operators"; card: EntryId; by: OperatorGrouping; top?: number }
  /** docs/profile-store.md lists the columns. The route "tables" says which tables a rank has. */
  | { kind: "stored"; card: EntryId; table: StoredTable }
  /** (*) The table allocation, with the rows alive within the span. `name` matches any part. */
  | ({ kind: "allocations"; name?: string; min_bytes?: number; max_bytes?: number } & OfRank)
  /** The table static_allocation. The span counts nodes. */
  | ({ kind: "static_allocations"; name?: string; min_bytes?: number; max_bytes?: number } & OfRank)
  /** (*) component, device, peak_bytes, ts_ns, of ("pool", "module"): peaks of reserved memory */
  | { kind: "memory_peaks"; card: EntryId }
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
   * (* if a row has start_ns, ts_ns or from_ns, and entry or rank unless there is one rank.) The
   * first million rows. Every column is of the kind "any".
   */
  | { kind: "sql"; text: string };

export type ColumnKind =
  | "text"
  /** A quantity of things. */
  | "count"
  /** A number that identifies something, such as a rank. */
  | "id"
  | "real"
  /** A number from 0 to 1. */
  | "share"
  | "duration"
  /** A time from the origin of the row's rank, or from its first record if it has no timeline. */
  | "moment"
  | "bytes"
  | "card"
  /** Any value from an SQL query. */
  | "any";

/** An integer that exceeds 2^53 is sent as a string of digits. */
export type Cell = string | number | null;

export interface TableRequest {
  source: TableSource;
  /** `column` is an index. Nulls come last. */
  sort?: { column: number; descending: boolean };
  offset?: number;
  /** The default is 100, and the maximum is 20,000. */
  limit?: number;
  /** Any name that the page chooses. The route "cancel" stops the request by this name. */
  job?: string;
}

export interface TablePage {
  columns: { name: string; kind: ColumnKind }[];
  /** The number of rows in the whole table. */
  count: number;
  /** True if a query had more rows than the server keeps. */
  is_cut: boolean;
  rows: Cell[][];
  /** One for each of `rows`. */
  places: (Place | null)[];
  totals: Cell[] | null;
}
