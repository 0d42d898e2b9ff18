// Chooses the columns that a remote table shows, their titles, and widths that fit its first rows.

import type { ComponentChild } from "preact";
import { clamp } from "../../shared/numbers";
import { once } from "../../shared/once";
import type { Heading } from "../../shared/table/columns";
import type { Cell, ColumnKind, TablePage } from "../api/tables";
import type { Session } from "../shell/session";
import { formatCell, isNumeric, type Row, rowByName, titleOf } from "./cells";

export interface ColumnOverride {
  hide?: boolean;
  title?: string;
  hint?: string;
  /** The width in pixels. By default it fits the first rows. */
  width?: number;
  /** Replaces a cell's text, also on the clipboard. */
  text?: (cell: Cell, row: Row) => string;
  /** Replaces a cell's content on the screen. It is not used for the totals. */
  cell?: (cell: Cell, row: Row) => ComponentChild;
}

export type Overrides = Record<string, ColumnOverride>;

export interface ShownColumn extends Heading {
  /** The index among the server's columns. */
  index: number;
  name: string;
  kind: ColumnKind;
}

const MEASURED_ROWS = 60;
const MEASURED_LETTERS = 100;
const CELL_PADDING = 22;
const SORT_ARROW = 10;
const WIDEST = 340;
const NARROWEST = 150;
/** These widths leave room for longer values below the first rows. */
const MIN_WIDTH: Partial<Record<ColumnKind, number>> = {
  duration: 84,
  moment: 132,
  bytes: 88,
  share: 110,
  count: 68,
};

const measurer = once(() => {
  const context = document.createElement("canvas").getContext("2d");
  if (context) context.font = "500 12px system-ui, sans-serif";
  return context;
});

/** Digits are measured as the widest digit, because the table gives all digits one width. */
function textWidth(text: string): number {
  return measurer()?.measureText(text.slice(0, MEASURED_LETTERS).replace(/\d/g, "0")).width ?? 0;
}

export function shownColumns(session: Session, page: TablePage, overrides: Overrides) {
  const rows = page.rows.slice(0, MEASURED_ROWS);
  const columns = page.columns.flatMap(({ name, kind }, index): ShownColumn[] => {
    const override = overrides[name];
    if (override?.hide) return [];
    const title = override?.title ?? (kind === "any" ? name : titleOf(name));
    const cells = rows.map((row) => row[index] ?? null);
    const texts = rows.map(
      (row, at) =>
        override?.text?.(cells[at] ?? null, rowByName(page, row)) ??
        formatCell(session, kind, cells[at] ?? null),
    );
    const fitting = Math.max(textWidth(title) + SORT_ARROW, ...texts.map(textWidth)) + CELL_PADDING;
    const width = override?.width ?? Math.ceil(clamp(fitting, MIN_WIDTH[kind] ?? 0, WIDEST));
    const numeric = isNumeric(kind, cells);
    const firstDirection = kind === "moment" || kind === "id" ? "ascending" : undefined;
    return [{ index, name, kind, title, hint: override?.hint, width, numeric, firstDirection }];
  });
  return withGrowth(columns);
}

/** Spare room goes to texts that are cut off, or else to the first text and the bars, or to all. */
function withGrowth(columns: ShownColumn[]): ShownColumn[] {
  const texts = columns.filter((column) => !column.numeric);
  const cut = texts.filter((column) => column.width >= WIDEST);
  const bars = columns.filter((column) => column.kind === "share");
  const growing = [cut, [...texts.slice(0, 1), ...bars]].find((some) => some.length > 0) ?? columns;
  return columns.map((column) => ({ ...column, grows: growing.includes(column) }));
}

/** Narrows the long texts, if that is enough to bring every column into view. */
export function narrowedToFit(columns: ShownColumn[], room: number): ShownColumn[] {
  const slackOf = ({ numeric, width }: ShownColumn) =>
    numeric ? 0 : Math.max(0, width - NARROWEST);
  const excess = columns.reduce((sum, column) => sum + column.width, -room);
  const slack = columns.reduce((sum, column) => sum + slackOf(column), 0);
  if (excess <= 0 || excess > slack) return columns;
  return columns.map((column) => ({
    ...column,
    width: column.width - Math.ceil((slackOf(column) * excess) / slack),
  }));
}
