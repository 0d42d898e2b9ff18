// The table shows a subset of the rows, narrowed by words and by conditions such as `cos<0.99`.

import { positions } from "../shared/numbers";
import { cellNumber, type Model, type Row, severity } from "./model";

export interface RowFilter {
  /** This is the id of a subset. */
  subset: string;
  query: string;
}

export interface Subset {
  id: string;
  label: string;
  rows: number[];
}

export const NO_FILTER: RowFilter = { subset: "all", query: "" };
export const NOT_COMPARED = "not-compared";
export const failureSubset = (failure: number): string => `failure-${failure}`;

/** Returns only the subsets that hold rows. */
export function subsetsOf({ rows, floor, details, gate }: Model): Subset[] {
  const all = positions(rows.length);
  const where = (test: (error: number | null) => boolean) =>
    all.filter((position) => test(rows[position]?.error ?? null));
  const subset = (id: string, label: string, members: number[]) => ({
    id,
    label,
    rows: members,
  });
  const aboveFloor = where((error) => error !== null && severity(error) > floor);
  const notCompared = where((error) => error === null);
  const detailed = details.map((detail) => detail.row);
  return [
    subset(NO_FILTER.subset, "All", all),
    subset("above-floor", "Above the floor", aboveFloor),
    subset("detailed", "With charts", detailed),
    subset(NOT_COMPARED, "Not compared", notCompared),
    ...(gate?.failures ?? []).map((failure, index) =>
      subset(failureSubset(index), `Gate: ${failure.condition}`, failure.rows),
    ),
  ].filter((candidate) => candidate.rows.length > 0);
}

/**
 * Gives the text in which a row is searched. Each is made when first asked for, so the page opens
 * sooner.
 */
export function searchTexts(rows: Row[]): (position: number) => string {
  const texts = rows.map(() => "");
  return (position) => {
    texts[position] ||= searchText(rows[position]);
    return texts[position];
  };
}

function searchText(row: Row | undefined): string {
  if (!row) return "";
  return [row.tensor, row.opType, row.golden, row.types, row.shape, row.note]
    .join(" ")
    .toLowerCase();
}

type RowTest = (position: number) => boolean;

/** A row must meet every word and condition of the query. */
export function queryTest(
  query: string,
  model: Model,
  textOf: (position: number) => string,
): RowTest {
  const terms = query
    .toLowerCase()
    .replace(/\s*([<>]=?)\s*(?=[-.\d])/g, "$1")
    .split(/\s+/)
    .filter(Boolean);
  const wordTest =
    (word: string): RowTest =>
    (position) =>
      textOf(position).includes(word);
  const tests = terms.map((term) => conditionTest(term, model) ?? wordTest(term));
  return (position) => tests.every((test) => test(position));
}

/** As in `--fail-if`, NaN meets every condition. */
function conditionTest(term: string, { rows, columns }: Model): RowTest | null {
  const [, name = "", sign, orEqual, limitText] = /^(\w+)([<>])(=?)(.+)$/.exec(term) ?? [];
  const limit = Number(limitText);
  const read = Number.isNaN(limit) ? null : valueReader(name, columns);
  if (!read) return null;
  return (position) => {
    const row = rows[position];
    const value = row ? read(row) : null;
    if (value === null) return false;
    if (value === limit) return orEqual === "=";
    return Number.isNaN(value) || (sign === "<" ? value < limit : value > limit);
  };
}

/** `name` is the start of a column's name. */
function valueReader(name: string, columns: string[]): ((row: Row) => number | null) | null {
  if ("error".startsWith(name)) return (row) => row.error;
  const column = columns.findIndex((title) => title.toLowerCase().startsWith(name));
  return column < 0 ? null : (row) => cellNumber(row.cells[column]);
}
