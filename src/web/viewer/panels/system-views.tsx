// Defines the tables of System View: where each is listed, what it asks for and how it looks.

import { formatShare } from "../../shared/format";
import { BarCell } from "../../shared/table/table";
import type { EntryId } from "../api/profile";
import type { Cell, StoredTable, TableSource } from "../api/tables";
import type { Process, Span } from "../api/timeline";
import { SYSTEM } from "../strings/panels";
import type { Overrides } from "../table/columns";
import type { Order } from "../table/remote-table";

export type ViewName = keyof typeof SYSTEM.views;
export type ViewGroup = keyof typeof SYSTEM.groups;

export interface View {
  group: ViewGroup;
  source: (of: { card: EntryId } & Partial<Span>) => TableSource;
  /** Set for one of the profiler's files, which is listed if the rank has it and is shown whole. */
  table?: StoredTable;
  /** The table's times follow the offset of the process with this role. */
  role?: Process["role"];
  initialSort?: Order;
  columns?: Overrides;
}

const largest = (column: string): Order => ({ column, descending: true });

const wordsFor = (words: Record<string, string>) => (cell: Cell) =>
  words[String(cell)] ?? String(cell ?? "");

const summary = (of: Extract<TableSource, { kind: "summary" }>["of"]): View => ({
  group: "stats",
  role: of,
  source: (rank) => ({ kind: "summary", of, ...rank }),
  initialSort: largest("total_ns"),
});

const file = (table: StoredTable, more: Partial<View> = {}): View => ({
  group: "files",
  source: ({ card: entryId }) => ({ kind: "stored", card: entryId, table }),
  table,
  ...more,
});

const partName = wordsFor(SYSTEM.parts);

/** The views are listed in this order. */
export const VIEWS: Record<ViewName, View> = {
  overall: {
    group: "stats",
    role: "overlap",
    source: (rank) => ({ kind: "overall", ...rank }),
    columns: {
      part: {
        text: partName,
        cell: (part) => (
          <span class="time-part" data-part={part}>
            {partName(part)}
          </span>
        ),
      },
      share: {
        cell: (share, { part }) =>
          typeof share === "number" && (
            <span data-part={part}>
              <BarCell text={formatShare(share, 1)} share={share} series={1} />
            </span>
          ),
      },
    },
  },
  python: summary("python"),
  cann: summary("cann"),
  hardware: summary("hardware"),
  communication: summary("communication"),
  overlap: summary("overlap"),
  kernels: {
    group: "stats",
    role: "hardware",
    source: (rank) => ({ kind: "kernels", ...rank }),
    initialSort: largest("dur_ns"),
  },
  suggestion: file("suggestion"),
  api_statistic: file("api_statistic", { initialSort: largest("total_ns") }),
  operator_detail: file("operator_detail"),
  fusion_op: file("fusion_op"),
  task_time: file("task_time", { role: "hardware" }),
  step_trace: file("step_trace"),
};
