// Formats the cells of each kind of column.

import { formatCount, formatNumber, formatShare } from "../../shared/format";
import type { Cell, ColumnKind, TablePage } from "../api/tables";
import { rankName } from "../shell/rank-names";
import type { Session } from "../shell/session";
import { COLUMN_TITLES, TABLE } from "../strings/columns";
import { formatBytes, formatDuration, formatMoment } from "../strings/units";

/** Holds a row's cells by the names of their columns. */
export type Row = Record<string, Cell>;

export function titleOf(column: string): string {
  return (Object.hasOwn(COLUMN_TITLES, column) && COLUMN_TITLES[column]) || column;
}

export function formatCell(session: Session, kind: ColumnKind, cell: Cell): string {
  if (cell === null) return kind === "any" ? TABLE.sqlNull : "";
  if (typeof cell === "string") return cell;
  switch (kind) {
    case "count":
      return formatCount(cell);
    case "real":
      return Number.isInteger(cell) ? formatCount(cell) : formatNumber(cell, 4);
    case "share":
      return formatShare(cell, 1);
    case "duration":
      return formatDuration(cell);
    case "moment":
      return formatMoment(cell);
    case "bytes":
      return formatBytes(cell);
    case "card": {
      const rank = session.rank(cell);
      return rank ? rankName(rank) : String(cell);
    }
    default:
      return String(cell);
  }
}

/** An SQL column is judged by its values. The largest integers arrive as strings of digits. */
export function isNumeric(kind: ColumnKind, cells: Cell[]): boolean {
  if (kind !== "any") return kind !== "text" && kind !== "card";
  const values = cells.filter((cell) => cell !== null);
  const isNumber = (cell: Cell) => typeof cell === "number" || /^-?\d{16,}$/.test(String(cell));
  return values.length > 0 && values.every(isNumber);
}

export function rowByName(page: TablePage, cells: Cell[]): Row {
  return Object.fromEntries(page.columns.map(({ name }, index) => [name, cells[index] ?? null]));
}

/** Returns no rows until the page has arrived. */
export function rowsByName(page: TablePage | undefined): Row[] {
  return page?.rows.map((cells) => rowByName(page, cells)) ?? [];
}
