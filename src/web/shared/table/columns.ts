// Columns define what a table shows of its items, and how it sorts them.

import type { ComponentChild } from "preact";
import { positions } from "../numbers";

/** Null means that there is no value. It sorts last in either direction. */
export type SortKey = string | number | null;
export type Direction = "ascending" | "descending";

export interface Heading {
  title: string;
  hint?: string;
  /** The width in pixels, or the minimum width if the column `grows`. */
  width: number;
  grows?: boolean;
  numeric?: boolean;
  /** The direction after the first click. By default numbers descend and text ascends. */
  firstDirection?: Direction;
}

export interface Column<Item> extends Heading {
  key: (item: Item, position: number) => SortKey;
  /** By default the cell shows the key. */
  cell?: (item: Item, position: number) => ComponentChild;
  /** If this text is not empty, it replaces this cell and all cells after it. */
  remark?: (item: Item) => string;
}

export interface Sort {
  column: number;
  direction: Direction;
}

/** Clicks on one heading go through both directions, then back to `initial`. */
export function nextSort(
  columns: Heading[],
  column: number,
  current: Sort | null,
  initial: Sort | null,
): Sort | null {
  const { numeric, firstDirection } = columns[column] ?? {};
  const first = firstDirection ?? (numeric ? "descending" : "ascending");
  if (current?.column !== column) return { column, direction: first };
  if (current.direction !== first) return initial;
  return { column, direction: first === "ascending" ? "descending" : "ascending" };
}

/** Returns the items' positions in sorted order. Equal items keep their order. */
export function sortedPositions<Item>(
  items: Item[],
  columns: Column<Item>[],
  sort: Sort | null,
): number[] {
  const order = positions(items.length);
  const column = sort && columns[sort.column];
  if (!column) return order;
  const keys = items.map((item, position) => comparable(column.key(item, position)));
  const sign = sort.direction === "ascending" ? 1 : -1;
  return order.sort((a, b) => compare(keys[a] ?? null, keys[b] ?? null, sign));
}

/** Puts layer2 before layer10. Padding each key once is far cheaper than Intl.Collator. */
function comparable(key: SortKey): SortKey {
  if (typeof key !== "string") return key;
  return key === "" ? null : key.toLowerCase().replace(/\d+/g, (run) => run.padStart(12, "0"));
}

function compare(a: SortKey, b: SortKey, sign: number): number {
  if (a === b) return 0;
  if (a === null) return 1;
  if (b === null) return -1;
  return a < b ? -sign : sign;
}
