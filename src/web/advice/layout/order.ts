// Orders the cells of each row so that few lines cross.

import type { Cell } from "./grid";

const MAX_SWEEPS = 12;
/** This limits the cells visited in one section, so a huge section gets fewer sweeps. */
const WORK_BUDGET = 400_000;

/**
 * These rules order the branches of a fork, and the sweeps try each in turn. "spread" sends a long
 * link to the emptier side, where it cannot cross a link that it interleaves with.
 */
const TIE_RULES = ["keep", "spread", "flip"] as const;
type TieRule = (typeof TIE_RULES)[number];

export function reduceCrossings(rows: Cell[][]): void {
  // Nothing crosses at a row of one cell, so the sections between such rows are independent.
  let section: Cell[][] = [];
  for (const row of [...rows, []]) {
    if (row.length > 1) section.push(row);
    else if (section.length > 0) {
      reorderSection(section);
      section = [];
    }
  }
}

export function countCrossings(rows: Cell[][]): number {
  return rows.reduce((sum, row, at) => sum + crossingsBelow(row, rows[at + 1]?.length ?? 0), 0);
}

function reorderSection(rows: Cell[][]): void {
  let fewest = countCrossings(rows);
  if (fewest === 0) return;
  const cells = rows.flat();
  const upwards = [...rows].reverse();
  const sweeps = Math.min(MAX_SWEEPS, 2 + WORK_BUDGET / cells.length);
  let best = cells.map((cell) => cell.column);
  for (let sweep = 0; sweep < sweeps && fewest > 0; sweep++) {
    const side = sweep % 2 === 0 ? "below" : "above";
    const tie = TIE_RULES[Math.floor(sweep / 2) % TIE_RULES.length] ?? "keep";
    for (const row of side === "below" ? upwards : rows) sortByNeighbours(row, side, tie);
    const crossings = countCrossings(rows);
    if (crossings >= fewest) continue;
    fewest = crossings;
    best = cells.map((cell) => cell.column);
  }
  for (const [at, cell] of cells.entries()) cell.column = best[at] ?? 0;
  for (const row of rows) row.sort((a, b) => a.column - b.column);
}

/** Sorts by the mean column of the neighbours on one side. A cell without any keeps its place. */
function sortByNeighbours(row: Cell[], side: "above" | "below", tie: TieRule): void {
  const movable = row.filter((cell) => cell[side].length > 0);
  const columns = movable.map((cell) => cell.column);
  for (const cell of movable) {
    cell.x = cell[side].reduce((sum, other) => sum + other.column, 0) / cell[side].length;
  }
  const middle = movable.reduce((most, { x }) => Math.max(most, x), 0) / 2;
  const lean = ({ node, x }: Cell) =>
    tie === "spread" && node === null ? (x < middle ? -1 : 1) : 0;
  const direction = tie === "flip" ? -1 : 1;
  movable.sort((a, b) => a.x - b.x || lean(a) - lean(b) || direction * (a.column - b.column));
  movable.forEach((cell, at) => {
    cell.column = columns[at] ?? 0;
    row[cell.column] = cell;
  });
}

function crossingsBelow(row: Cell[], nextLength: number): number {
  if (row.length < 2 || nextLength < 2) return 0;
  // This Fenwick tree over the next row, from the right, counts the lines that end there so far.
  const ends = new Array<number>(nextLength + 1).fill(0);
  let crossings = 0;
  for (const { below } of row) {
    for (const { column } of below) {
      for (let at = nextLength - column - 1; at > 0; at -= at & -at) crossings += ends[at] ?? 0;
    }
    for (const { column } of below) {
      for (let at = nextLength - column; at <= nextLength; at += at & -at) {
        ends[at] = (ends[at] ?? 0) + 1;
      }
    }
  }
  return crossings;
}
