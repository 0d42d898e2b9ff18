// Lays out a directed graph in rows from top to bottom, in about linear time.

import { countPassing } from "../../shared/numbers";
import { buildGrid, type Cell, type Link, type Node, type Route } from "./grid";
import { assignLanes } from "./lanes";
import { reduceCrossings } from "./order";
import { placeCells } from "./place";
import { assignRows } from "./rows";

export const BOX_HEIGHT = 34;
export const MIN_GAP = 32;
const MAX_GAP = 120;

export interface Rectangle {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export class Layout {
  /** One for each node. */
  readonly cells: Cell[];
  /** One for each link. */
  readonly routes: Route[];
  readonly rows: Cell[][];
  readonly bounds: Rectangle;
  private readonly tops = [0];

  /** Except on loop edges, producers must come before their consumers. */
  constructor(nodes: Node[], links: Link[]) {
    const { cells, rows, routes, bypasses } = buildGrid(nodes, links, assignRows(nodes, links));
    this.cells = cells;
    this.rows = rows;
    this.routes = routes;
    reduceCrossings(rows);
    placeCells(rows);
    for (const [at, row] of rows.entries()) {
      this.tops.push(this.top(at) + BOX_HEIGHT + gapBelow(row));
    }
    const around = this.around(rows.flat());
    this.bounds = { ...around, ...assignLanes(bypasses, around) };
  }

  top(row: number): number {
    return this.tops[row] ?? 0;
  }

  /** Returns the last row that starts at or above `y`, or else the first row. */
  rowAt(y: number): number {
    return countPassing(this.rows.length - 1, (row) => this.top(row + 1) <= y);
  }

  /** Returns the node nearest to a point, if it is within `reach` in both directions. */
  nodeAt(x: number, y: number, reach: { x: number; y: number }): number | null {
    let [best, least]: [number | null, number] = [null, 1];
    for (const row of this.rows.slice(this.rowAt(y - reach.y), this.rowAt(y + reach.y) + 1)) {
      for (const cell of row) {
        const across = Math.abs(x - cell.x) - cell.width / 2;
        const down = Math.abs(y - this.top(cell.row) - BOX_HEIGHT / 2) - BOX_HEIGHT / 2;
        const distance = Math.max(across / reach.x, down / reach.y);
        if (cell.node !== null && distance < least) [best, least] = [cell.node, distance];
      }
    }
    return best;
  }

  around(cells: Cell[]): Rectangle {
    if (cells.length === 0) return { left: 0, top: 0, right: 0, bottom: 0 };
    const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const { x, width, row } of cells) {
      box.left = Math.min(box.left, x - width / 2);
      box.right = Math.max(box.right, x + width / 2);
      box.top = Math.min(box.top, this.top(row));
      box.bottom = Math.max(box.bottom, this.top(row) + BOX_HEIGHT);
    }
    return box;
  }
}

/** Lines that go far sideways get more height, so that they do not overlap. */
function gapBelow(row: Cell[]): number {
  let run = 0;
  for (const upper of row) {
    for (const lower of upper.below) run = Math.max(run, Math.abs(lower.x - upper.x));
  }
  return Math.min(MAX_GAP, MIN_GAP + Math.round(run / 20));
}
