// Gives each cell its `x`. Stacks stay vertical, and move close to the stacks that they join.

import { clamp } from "../../shared/numbers";
import { alignedStacks } from "./align";
import type { Cell } from "./grid";

interface Stack {
  x: number;
  /** The neighbours in any row, with the minimum distance between the centres. */
  left: Map<Stack, number>;
  right: Map<Stack, number>;
  /** One element for each line to another stack. */
  joined: Stack[];
}

/** This is the gap between two neighbouring cells, if none, one or both of them are passages. */
const CLEARANCES = [28, 20, 10];
const SETTLING_ROUNDS = 3;

export function placeCells(rows: Cell[][]): void {
  const stackOf = buildStacks(rows);
  const order = leftToRight([...new Set(stackOf.flat())]);
  const backwards = [...order].reverse();

  // Start midway between packing to the left and to the right, so that nothing drifts sideways.
  for (const stack of order) stack.x = Math.max(0, leftLimit(stack));
  const packedLeft = order.map((stack) => stack.x);
  for (const stack of backwards) stack.x = Math.min(0, rightLimit(stack));
  for (const [at, stack] of order.entries()) stack.x = (stack.x + (packedLeft[at] ?? 0)) / 2;

  for (let round = 0; round < SETTLING_ROUNDS; round++) {
    order.forEach(settle);
    backwards.forEach(settle);
  }
  for (const row of rows) {
    for (const cell of row) cell.x = stackOf[cell.row]?.[cell.column]?.x ?? 0;
  }
}

/** Returns the stack of each cell, by row and column. */
function buildStacks(rows: Cell[][]): Stack[][] {
  const stacks = rows.map((row) => new Array<Stack>(row.length));
  const stackOf = (cell: Cell) => stacks[cell.row]?.[cell.column] as Stack;
  for (const cells of alignedStacks(rows)) {
    const stack: Stack = { x: 0, left: new Map(), right: new Map(), joined: [] };
    for (const { row, column } of cells) (stacks[row] ?? [])[column] = stack;
  }
  for (const row of rows) {
    for (const cell of row) {
      const stack = stackOf(cell);
      const next = row[cell.column + 1];
      if (next) keepApart(stack, stackOf(next), leastDistance(cell, next));
      for (const lower of cell.below) {
        if (stackOf(lower) === stack) continue;
        stack.joined.push(stackOf(lower));
        stackOf(lower).joined.push(stack);
      }
    }
  }
  return stacks;
}

function leastDistance(a: Cell, b: Cell): number {
  const passages = Number(a.node === null) + Number(b.node === null);
  return (a.width + b.width) / 2 + (CLEARANCES[passages] ?? 0);
}

function keepApart(left: Stack, right: Stack, distance: number): void {
  if ((left.right.get(right) ?? 0) >= distance) return;
  left.right.set(right, distance);
  right.left.set(left, distance);
}

/** There is such an order because stacks never cross. */
function leftToRight(stacks: Stack[]): Stack[] {
  const waiting = new Map(stacks.map((stack) => [stack, stack.left.size]));
  const order = stacks.filter((stack) => stack.left.size === 0);
  for (const stack of order) {
    for (const next of stack.right.keys()) {
      waiting.set(next, (waiting.get(next) ?? 0) - 1);
      if (waiting.get(next) === 0) order.push(next);
    }
  }
  return order;
}

function leftLimit({ left }: Stack): number {
  let limit = -Infinity;
  for (const [other, distance] of left) limit = Math.max(limit, other.x + distance);
  return limit;
}

function rightLimit({ right }: Stack): number {
  let limit = Infinity;
  for (const [other, distance] of right) limit = Math.min(limit, other.x - distance);
  return limit;
}

/** Moves a stack to the median of the stacks that it joins, as far as there is room. */
function settle(stack: Stack): void {
  const xs = stack.joined.map((other) => other.x).sort((a, b) => a - b);
  const [low = 0, high = 0] = [xs[(xs.length - 1) >> 1], xs[xs.length >> 1]];
  stack.x = clamp(clamp(stack.x, low, high), leftLimit(stack), rightLimit(stack));
}
