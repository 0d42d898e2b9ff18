// Paints the boxes, wires and group frames that are in view.

import type { Point } from "../../shared/geometry";
import { type Cell, NO_GROUP } from "../layout/grid";
import { BOX_HEIGHT, type Layout, type Rectangle } from "../layout/layout";
import type { PlacedBox, PlacedWire } from "../state/diagram";
import { MIN_ZOOM_FOR_TEXT } from "./camera";
import { FONTS, FUSED_TAG, LABEL_HEIGHT, labelsOf, shapeLabels, TEXT_INSET } from "./labels";
import type { Palette } from "./palette";
import {
  BAND_WIDTH,
  BOX_RADIUS,
  FRAME_PADDING,
  frameShape,
  HEAD_HEIGHT,
  type Rows,
  wireShape,
} from "./shapes";
import type { Marks, Scene } from "./stage";

interface Painting {
  context: CanvasRenderingContext2D;
  palette: Palette;
  layout: Layout;
  marks: Marks;
  rows: Rows;
  zoom: number;
}

const MIN_ZOOM_FOR_DETAIL = 0.75;
/** Boxes this far outside the view are painted too, because their marks may reach into it. */
const OVERHANG = 100;
const MAX_WIRES = 1000;

export function paintBoxes(
  context: CanvasRenderingContext2D,
  palette: Palette,
  { diagram, camera }: Scene,
  marks: Marks,
): void {
  const { layout } = diagram;
  const { zoom, inView } = camera;
  const rows = { first: layout.rowAt(inView.top), last: layout.rowAt(inView.bottom) + 1 };
  const boxes = layout.rows
    .slice(rows.first, rows.last + 1)
    .flat()
    .filter(({ x }) => x > inView.left - OVERHANG && x < inView.right + OVERHANG)
    .flatMap(({ node }) => diagram.boxes[node ?? -1] ?? []);
  const wires = wiresInView(diagram.wires, rows, inView);
  const painting = { context, palette, layout, marks, rows, zoom };
  context.translate(Math.round(-inView.left * zoom), Math.round(-inView.top * zoom));
  context.scale(zoom, zoom);

  paintFrames(painting, boxes, wires);
  const selectedCells = new Set([...marks.selected].map(({ cell }) => cell));
  const isSelected = ({ route }: PlacedWire) =>
    selectedCells.has(route.from) || selectedCells.has(route.to);
  // Long wires that only pass by are fainter, or they would hide those that start or end here.
  const isPassing = (wire: PlacedWire) =>
    !isSelected(wire) &&
    [wire.route.from, wire.route.to].every(({ row }) => row < rows.first || row > rows.last);
  const near = wires.filter((wire) => !isPassing(wire));
  const open = near.filter((wire) => !wire.blocked);
  const blocked = near.filter((wire) => wire.blocked);
  const passing = new Map(wires.filter(isPassing).map((w) => [w.route.laneX ?? w.route.from, w]));
  paintWires(painting, [...passing.values()], palette["edge-faint"]);
  paintWires(painting, open, palette.edge);
  paintWires(painting, open.filter(isSelected), palette.accent);
  paintWires(painting, blocked, palette.bad);
  for (const box of boxes) paintBox(painting, box);
  if (zoom < MIN_ZOOM_FOR_TEXT) return;
  for (const box of boxes) paintLabels(painting, box);
  const boxCells = new Set(boxes.map(({ cell }) => cell));
  const leaving = wires.filter(({ route }) => boxCells.has(route.from));
  if (zoom >= MIN_ZOOM_FOR_DETAIL) paintShapes(painting, leaving);
  for (const wire of blocked) paintBar(painting, wireShape(layout, wire, rows).mark);
  paintGroupNumbers(painting, boxes);
}

function wiresInView(wires: PlacedWire[], rows: Rows, { left, right }: Rectangle): PlacedWire[] {
  const sideOf = ({ x }: Cell) => (x < left - OVERHANG ? -1 : x > right + OVERHANG ? 1 : 0);
  const found = wires.filter(({ route: { from, to } }) => {
    if (Math.max(from.row, to.row) < rows.first || Math.min(from.row, to.row) > rows.last)
      return false;
    return to.row !== from.row + 1 || sideOf(from) === 0 || sideOf(from) !== sideOf(to);
  });
  if (found.length <= MAX_WIRES) return found;
  // Where wires fan out widely, the others would only be drawn on top of these.
  const middle = (left + right) / 2;
  const distance = ({ route: { from, to } }: PlacedWire) =>
    Math.abs(from.x - middle) + Math.abs(to.x - middle);
  const endsInView = ({ route: { from, to } }: PlacedWire) =>
    Number(sideOf(from) === 0) + Number(sideOf(to) === 0);
  return found
    .sort((a, b) => endsInView(b) - endsInView(a) || distance(a) - distance(b))
    .slice(0, MAX_WIRES);
}

function paintFrames(painting: Painting, boxes: PlacedBox[], wires: PlacedWire[]): void {
  const { context, palette, layout, marks, rows } = painting;
  for (const selected of [false, true]) {
    const wanted = (group: number) => (group === marks.group) === selected;
    const shape = frameShape(
      layout,
      boxes.filter(({ group }) => wanted(group)),
      wires.filter(({ route }) => wanted(route.from.group)),
      rows,
    );
    const [area, bands] = [new Path2D(shape.area), new Path2D(shape.bands)];
    // The fill covers the inner part of a wider stroke, which leaves the outline of the union.
    const outline = (selected ? 4 : 2) / Math.min(1, painting.zoom);
    context.strokeStyle = selected ? palette.accent : palette.group;
    context.lineWidth = outline;
    context.stroke(area);
    context.lineWidth = BAND_WIDTH + outline;
    context.stroke(bands);
    context.fillStyle = selected ? palette["accent-tint"] : palette["group-tint"];
    context.strokeStyle = context.fillStyle;
    context.lineWidth = BAND_WIDTH;
    context.fill(area);
    context.stroke(bands);
  }
}

function paintWires(painting: Painting, wires: PlacedWire[], colour: string): void {
  const { context, layout, rows, zoom } = painting;
  context.strokeStyle = colour;
  context.fillStyle = colour;
  context.lineWidth = Math.max(1.2, 0.8 / zoom);
  for (const wire of wires) {
    const { line, arrow } = wireShape(layout, wire, rows);
    context.setLineDash(wire.tensors.length === 0 ? [4, 3] : []);
    context.stroke(new Path2D(line));
    if (zoom >= MIN_ZOOM_FOR_TEXT) context.fill(new Path2D(arrow));
  }
  context.setLineDash([]);
}

function paintBox({ context, palette, layout, marks, zoom }: Painting, box: PlacedBox): void {
  const [left, top] = [box.cell.x - box.width / 2, layout.top(box.cell.row)];
  const trace = (height: number, grow = 0, radii: number | number[] = BOX_RADIUS + grow) => {
    context.beginPath();
    context.roundRect(left - grow, top - grow, box.width + 2 * grow, height + 2 * grow, radii);
  };
  const fill = (colour: string) => {
    context.fillStyle = colour;
    context.fill();
  };
  const ring = (colour: string, grow: number) => {
    trace(BOX_HEIGHT, grow / Math.min(1, zoom));
    fill(colour);
  };
  const ringed = marks.group === null && marks.selected.has(box);
  if (marks.hits.has(box)) ring(palette.hit, ringed ? 6 : 4);
  if (ringed) ring(palette.accent, 3);
  if (ringed) ring(palette.surface, 1);
  trace(BOX_HEIGHT);
  fill(palette[box.family]);
  if (zoom >= MIN_ZOOM_FOR_TEXT) {
    context.beginPath();
    const height = BOX_HEIGHT - HEAD_HEIGHT - 1;
    context.roundRect(left + 1, top + HEAD_HEIGHT, box.width - 2, height, [0, 0, 3, 3]);
    fill(palette.surface);
  }
  if (box.flagged) {
    paintDisc(context, { x: left, y: top }, 6.5, palette.surface);
    paintDisc(context, { x: left, y: top }, 5, palette["warn-mark"]);
  }
}

function paintLabels({ context, palette, layout }: Painting, box: PlacedBox): void {
  const [left, top] = [box.cell.x - box.width / 2 + TEXT_INSET, layout.top(box.cell.row)];
  const { title, name } = labelsOf(box);
  context.textAlign = "start";
  context.font = FONTS.name;
  context.fillStyle = palette.text;
  context.fillText(name, left, top + 28.5);
  context.font = FONTS.title;
  context.fillStyle = box.family === "plain" ? palette.text : palette["on-head"];
  context.fillText(title, left, top + 12.5);
  if (!box.fused) return;
  context.font = FONTS.small;
  context.textAlign = "end";
  context.fillText(FUSED_TAG, left + box.width - 2 * TEXT_INSET, top + 12);
}

/** Paints each group's number on its frame, above the first of its members in view. */
function paintGroupNumbers(
  { context, palette, layout, marks }: Painting,
  boxes: PlacedBox[],
): void {
  const labelled = new Set([NO_GROUP]);
  context.font = `600 ${FONTS.small}`;
  context.textAlign = "center";
  for (const { group, cell } of boxes) {
    if (labelled.has(group)) continue;
    labelled.add(group);
    const text = `#${group + 1}`;
    const width = context.measureText(text).width + 10;
    const [left, top] = [cell.x - cell.width / 2 - 10, layout.top(cell.row) - FRAME_PADDING - 7];
    context.fillStyle = group === marks.group ? palette.accent : palette.group;
    context.beginPath();
    context.roundRect(left, top, width, 12, 6);
    context.fill();
    context.fillStyle = palette.surface;
    context.fillText(text, left + width / 2, top + 9);
  }
}

function paintShapes({ context, palette, layout, marks }: Painting, wires: PlacedWire[]): void {
  context.font = FONTS.small;
  context.textAlign = "center";
  for (const { text, x, y, width, group } of shapeLabels(layout, wires)) {
    const tint = group === marks.group ? palette["accent-tint"] : palette["group-tint"];
    context.fillStyle = group === NO_GROUP ? palette.surface : tint;
    context.fillRect(x - width / 2, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT);
    context.fillStyle = palette.muted;
    context.fillText(text, x, y + 3);
  }
}

/** Paints a "no entry" sign. */
function paintBar({ context, palette }: Painting, centre: Point): void {
  paintDisc(context, centre, 5.5, palette.bad);
  context.fillStyle = palette.surface;
  context.fillRect(centre.x - 3.5, centre.y - 1, 7, 2);
}

function paintDisc(context: CanvasRenderingContext2D, at: Point, radius: number, colour: string) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  context.fill();
}
