// Decides what a remote table puts into its cells, on the screen and on the clipboard.

import type { ComponentChild } from "preact";
import { GridCell } from "../../shared/table/grid";
import { BarCell } from "../../shared/table/table";
import type { Cell, TablePage } from "../api/tables";
import type { Place } from "../api/timeline";
import type { Session } from "../shell/session";
import { TABLE } from "../strings/columns";
import { formatCell, type Row, rowByName } from "./cells";
import type { Overrides, ShownColumn } from "./columns";

export interface Presentation {
  session: Session;
  /** The keys are column names. */
  columns?: Overrides;
  /** Returns what to add to a row's times before they are shown. */
  shiftOf?: (place: Place | null) => number;
}

export function drawnCell(
  table: Presentation,
  column: ShownColumn,
  cells: Cell[],
  place: Place | null,
): Cell {
  const cell = cells[column.index] ?? null;
  if (column.kind !== "moment" || typeof cell !== "number") return cell;
  return cell + (table.shiftOf?.(place) ?? 0);
}

export function contentOf(
  table: Presentation,
  column: ShownColumn,
  cell: Cell,
  row: Row,
): ComponentChild {
  const override = table.columns?.[column.name];
  if (override?.cell) return override.cell(cell, row);
  const text = override?.text?.(cell, row) ?? formatCell(table.session, column.kind, cell);
  if (column.kind === "share" && typeof cell === "number")
    return <BarCell text={text} share={cell} series={1} />;
  return cell === null ? <span class="muted">{text}</span> : text;
}

export function copiedRows(table: Presentation, columns: ShownColumn[], page: TablePage): Cell[][] {
  return page.rows.map((cells, at) =>
    columns.map((column) => {
      const cell = drawnCell(table, column, cells, page.places[at] ?? null);
      if (column.kind === "card") return formatCell(table.session, column.kind, cell);
      const text = column.numeric ? undefined : table.columns?.[column.name]?.text;
      return text?.(cell, rowByName(page, cells)) ?? cell;
    }),
  );
}

interface TotalsProps {
  session: Session;
  columns: ShownColumn[];
  totals: Cell[];
  title?: string;
}

export function Totals(props: TotalsProps) {
  return props.columns.map((column, at) => (
    <GridCell key={column.index} column={column}>
      {at === 0 && !column.numeric
        ? (props.title ?? TABLE.totals)
        : formatCell(props.session, column.kind, props.totals[column.index] ?? null)}
    </GridCell>
  ));
}
