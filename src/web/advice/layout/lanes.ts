// Links that do not pass through the rows run beside the graph: loop edges left, long ones right.

import type { Cell, Route } from "./grid";

const LANE_WIDTH = 7;
const MARGIN = 24;
/** Above this number of lanes, links share them. */
const MAX_LANES = 40;

interface Sides {
  left: number;
  right: number;
}

/** Sets `laneX`, and returns the sides of the graph with its lanes. */
export function assignLanes(bypasses: Route[], { left, right }: Sides): Sides {
  const loops = bypasses.filter(({ from, to }) => to.row <= from.row);
  const long = bypasses.filter(({ from, to }) => to.row > from.row);
  return { left: fillLanes(loops, left, -1), right: fillLanes(long, right, 1) };
}

/** The links of one producer share a lane. Returns the outermost `x`. */
function fillLanes(routes: Route[], side: number, direction: 1 | -1): number {
  const bundles = new Map<Cell, { first: number; last: number; routes: Route[] }>();
  for (const route of routes) {
    const { from, to } = route;
    const bundle = bundles.get(from) ?? { first: from.row, last: from.row, routes: [] };
    bundle.first = Math.min(bundle.first, to.row);
    bundle.last = Math.max(bundle.last, to.row);
    bundle.routes.push(route);
    bundles.set(from, bundle);
  }
  const xOf = (lane: number) => side + direction * (MARGIN + lane * LANE_WIDTH);
  const lastRows: number[] = [];
  for (const bundle of [...bundles.values()].sort((a, b) => a.first - b.first)) {
    let lane = lastRows.findIndex((last) => last < bundle.first);
    if (lane < 0 && lastRows.length < MAX_LANES) lane = lastRows.length;
    if (lane < 0) lane = lastRows.indexOf(Math.min(...lastRows));
    lastRows[lane] = Math.max(lastRows[lane] ?? 0, bundle.last);
    for (const route of bundle.routes) route.laneX = xOf(lane);
  }
  return lastRows.length > 0 ? xOf(lastRows.length - 1) : side;
}
