// Builds the outlines of wires and groups as SVG path data, which a canvas accepts too.

import type { Point } from "../../shared/geometry";
import { type Cell, NO_GROUP, type Route } from "../layout/grid";
import { BOX_HEIGHT, type Layout, MIN_GAP } from "../layout/layout";
import { isInner, type PlacedBox, type PlacedWire } from "../state/diagram";

export const HEAD_HEIGHT = 17;
export const BOX_RADIUS = 4;
export const FRAME_PADDING = 6;
/** A band of this width continues a group's frame along its wires. */
export const BAND_WIDTH = 24;

const ARROW = { length: 5, half: 3 };
const LINE_SPACING = 9;
const MAX_LINES_PER_WIRE = 3;

/** Both the first and the last row are drawn. */
export interface Rows {
  first: number;
  last: number;
}

export const ALL_ROWS: Rows = { first: 0, last: Infinity };

export interface WireShape {
  line: string;
  arrow: string;
  /** A point in the gap above the consumer. */
  mark: Point;
}

/** `shift` moves both ends sideways. */
function routeShape(layout: Layout, route: Route, rows: Rows, shift = 0): WireShape {
  const { from, to, laneX } = route;
  const passages = laneX === undefined ? to.row - from.row - 1 : 0;
  const afterStart = laneX ?? (passages > 0 ? from.trunk[0] : undefined)?.x ?? to.x;
  const beforeEnd = laneX ?? from.trunk[passages - 1]?.x ?? from.x;
  const start = { x: port(from, afterStart) + shift, y: layout.top(from.row) + BOX_HEIGHT };
  const end = { x: port(to, beforeEnd) + shift, y: layout.top(to.row) - ARROW.length };

  const points = [start];
  const stop = Math.min(passages, rows.last - from.row + 1);
  for (let at = Math.max(0, rows.first - from.row - 2); at < stop; at++) {
    const { x, row } = from.trunk[at] as Cell;
    points.push({ x, y: layout.top(row) }, { x, y: layout.top(row) + BOX_HEIGHT });
  }
  points.push(end);
  const last = points.at(-2) ?? start;
  return {
    line: laneX === undefined ? curveThrough(points) : alongLane(start, laneX, end),
    arrow: `M${end.x - ARROW.half} ${end.y}h${2 * ARROW.half}l${-ARROW.half} ${ARROW.length}z`,
    mark:
      laneX === undefined
        ? { x: (last.x + end.x) / 2, y: (last.y + end.y) / 2 }
        : { x: end.x, y: end.y - MIN_GAP / 4 },
  };
}

/** Draws one line for each of the wire's first few tensors. */
export function wireShape(layout: Layout, wire: PlacedWire, rows: Rows): WireShape {
  const count = Math.min(wire.tensors.length, MAX_LINES_PER_WIRE);
  const middle = routeShape(layout, wire.route, rows);
  if (count < 2) return middle;
  const lines = Array.from({ length: count }, (_, at) =>
    routeShape(layout, wire.route, rows, (at - (count - 1) / 2) * LINE_SPACING),
  );
  return {
    line: lines.map(({ line }) => line).join(""),
    arrow: lines.map(({ arrow }) => arrow).join(""),
    mark: middle.mark,
  };
}

/** Returns the frame around groups: fill `area`, and stroke `bands` with a wide line. */
export function frameShape(layout: Layout, boxes: PlacedBox[], wires: PlacedWire[], rows: Rows) {
  const stacked = ({ route: { from, to } }: PlacedWire) =>
    from.x === to.x && to.row === from.row + 1;
  const around = (...cells: Cell[]) => {
    const { left, top, right, bottom } = layout.around(cells);
    const pad = FRAME_PADDING;
    return roundedRectangle(left - pad, top - pad, right - left + 2 * pad, bottom - top + 2 * pad);
  };
  const inner = wires.filter(isInner);
  return {
    area: [
      ...boxes.filter(({ group }) => group !== NO_GROUP).map(({ cell }) => around(cell)),
      ...inner.filter(stacked).map(({ route }) => around(route.from, route.to)),
    ].join(""),
    bands: inner
      .filter((wire) => !stacked(wire))
      .map(({ route }) => routeShape(layout, route, rows).line)
      .join(""),
  };
}

/** Wires spread along a box's edge, in the order of their destinations. */
function port(cell: Cell, towards: number): number {
  const [reach, distance] = [cell.width / 2 - 10, towards - cell.x];
  return cell.x + (reach * distance) / (Math.abs(distance) + reach / 2);
}

function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, at) => {
      const previous = points[at - 1];
      if (!previous) return `M${x} ${y}`;
      if (previous.x === x) return `V${y}`;
      const middle = (previous.y + y) / 2;
      return `C${previous.x} ${middle} ${x} ${middle} ${x} ${y}`;
    })
    .join("");
}

function alongLane(start: Point, x: number, end: Point): string {
  const radius = 6;
  const [out, back] = [start.y + 10, end.y - 6];
  const [side, down] = [Math.sign(x - start.x) * radius, Math.sign(back - out) * radius];
  return (
    `M${start.x} ${start.y}Q${start.x} ${out} ${start.x + side} ${out}H${x - side}` +
    `Q${x} ${out} ${x} ${out + down}V${back - down}Q${x} ${back} ${x - side} ${back}` +
    `H${end.x + side}Q${end.x} ${back} ${end.x} ${end.y}`
  );
}

function roundedRectangle(x: number, y: number, width: number, height: number): string {
  const r = BOX_RADIUS + FRAME_PADDING - 2;
  const corner = (dx: number, dy: number) => `a${r} ${r} 0 0 1 ${dx} ${dy}`;
  const [across, down] = [width - 2 * r, height - 2 * r];
  return (
    `M${x + r} ${y}h${across}${corner(r, r)}v${down}${corner(-r, r)}` +
    `h${-across}${corner(-r, -r)}v${-down}${corner(r, -r)}z`
  );
}
