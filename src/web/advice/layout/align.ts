// Chooses the lines to draw vertically: between two rows, the heaviest set without crossings.

import { type Cell, NO_GROUP } from "./grid";

/** Holds a line, and the best choice among the lines to its left. */
interface Choice {
  upper: Cell;
  lower: Cell;
  weight: number;
  rest: Choice | undefined;
}

/** Returns stacks of cells that will share one `x`. Every cell is in one stack. */
export function alignedStacks(rows: Cell[][]): Cell[][] {
  const spine = longestPath(rows);
  const stacks: Cell[][] = [];
  let continued: Cell[][] = [];
  for (const [at, row] of rows.entries()) {
    const current = row.map((cell) => {
      const stack = continued[cell.column] ?? [];
      if (stack.push(cell) === 1) stacks.push(stack);
      return stack;
    });
    continued = [];
    const chosen = heaviestLines(row, rows[at + 1]?.length ?? 0, spine);
    for (let choice = chosen; choice; choice = choice.rest) {
      continued[choice.lower.column] = current[choice.upper.column] ?? [];
    }
  }
  return stacks;
}

/** Returns each row's cell on the path with the most nodes. Members of groups count extra. */
function longestPath(rows: Cell[][]): Cell[] {
  const lengths: number[][] = [];
  const lengthOf = (cell: Cell) => lengths[cell.row]?.[cell.column] ?? 0;
  const longest = (cells: Cell[]) =>
    cells.reduce((best, cell) => (lengthOf(cell) > lengthOf(best) ? cell : best));
  for (const row of rows) {
    lengths.push(
      row.map((cell) => {
        const own = cell.node === null ? 0 : cell.group === NO_GROUP ? 1 : 1.01;
        return own + (cell.above.length > 0 ? lengthOf(longest(cell.above)) : 0);
      }),
    );
  }
  const path = new Array<Cell>(rows.length);
  for (let choices = rows.at(-1) ?? []; choices.length > 0; ) {
    const cell = longest(choices);
    path[cell.row] = cell;
    choices = cell.above;
  }
  return path;
}

function weightOf(upper: Cell, lower: Cell, spine: Cell[]): number {
  const passages = Number(upper.node === null) + Number(lower.node === null);
  const onSpine = spine[upper.row] === upper && spine[lower.row] === lower;
  const inGroup = upper.group !== NO_GROUP && upper.group === lower.group;
  return (passages === 1 ? 1 : 3) + (onSpine ? 16 : 0) + (inGroup ? 32 : 0);
}

function heaviestLines(row: Cell[], nextLength: number, spine: Cell[]): Choice | undefined {
  // This Fenwick tree over the next row holds the best choice that ends at or before a column.
  const tree = new Array<Choice | undefined>(nextLength + 1);
  const heavier = (a?: Choice, b?: Choice) => ((b?.weight ?? 0) > (a?.weight ?? 0) ? b : a);
  function bestBefore(column: number): Choice | undefined {
    let best: Choice | undefined;
    for (let at = column; at > 0; at -= at & -at) best = heavier(best, tree[at]);
    return best;
  }
  for (const upper of row) {
    const choices = upper.below.map((lower) => {
      const rest = bestBefore(lower.column);
      return { upper, lower, rest, weight: weightOf(upper, lower, spine) + (rest?.weight ?? 0) };
    });
    for (const choice of choices) {
      for (let at = choice.lower.column + 1; at <= nextLength; at += at & -at) {
        tree[at] = heavier(tree[at], choice);
      }
    }
  }
  return bestBefore(nextLength);
}
