// Paints the grid, the selection, the base slice and the markers, under and over the slices.

import { clamp } from "../../../shared/numbers";
import type { Slice, Span } from "../../api/timeline";
import { ticksOf } from "../../shell/ticks";
import { TIMELINE } from "../../strings/timeline";
import type { Pane } from "../state/pane";
import { isHeading, ROW_HEIGHT, type Row } from "../state/rows";
import { selfAndAncestors } from "../state/tree";
import { type Frame, hairlineOf, xOf, yOf } from "./frame";

const AREA_TINT = 0.16;
const REGION_TINT = 0.06;
const MIN_LINED_PIXELS = 8;
const BASE_TAG_WIDTH = 34;

export function paintGrid(frame: Frame): void {
  const { range } = frame.timeline;
  for (const { at } of ticksOf(range.span, range.width)) rule(frame, at, frame.palette.grid);
}

export function paintMarksOfPane(frame: Frame, pane: Pane): void {
  const { area, slice, base } = frame.timeline.selector;
  if (area)
    for (const row of rowsOfArea(pane, area.keys)) {
      const top = yOf(frame, pane, row.top);
      const bottom = yOf(frame, pane, row.top + row.height);
      tint(frame, area.span, frame.palette.accent, AREA_TINT, top, bottom);
    }
  if (base) paintBase(frame, pane, base);
  if (slice && !area) outline(frame, pane, slice, frame.palette.text);
}

/** Paints the vertical lines that run through both panes. */
export function paintRules(frame: Frame): void {
  const { markers, selector } = frame.timeline;
  for (const marker of markers.all) {
    const span = markers.spanOf(marker);
    if (marker.marker === selector.marker) tint(frame, span, marker.colour, REGION_TINT);
    rules(frame, span, marker.colour);
  }
  if (selector.base) {
    frame.context.globalAlpha = 0.45;
    rules(frame, frame.timeline.drawnSpanOf(selector.base), frame.palette.accent);
    frame.context.globalAlpha = 1;
  }
  if (selector.area) rules(frame, selector.area.span, frame.palette.accent);
}

/** A heading goes with the row below it, so that the tint has no gaps. */
function rowsOfArea(pane: Pane, keys: Set<string>): Row[] {
  let isCovered = false;
  return pane
    .rowsInView()
    .reverse()
    .filter((row) => {
      const isChosen =
        row.node.kind !== "hidden" && selfAndAncestors(row.node).some((n) => keys.has(n.key));
      isCovered = isChosen || (isCovered && isHeading(row));
      return isCovered;
    });
}

function paintBase(frame: Frame, pane: Pane, base: Slice): void {
  const { context, palette, ratio } = frame;
  const box = outline(frame, pane, base, palette.accent);
  if (!box) return;
  const width = Math.round(BASE_TAG_WIDTH * ratio);
  const left = box.left >= width ? box.left - width : Math.min(box.right, frame.width - width);
  context.fillStyle = palette.accent;
  context.fillRect(left, box.top, width, box.height);
  context.fillStyle = palette.surface;
  context.textAlign = "center";
  context.fillText(TIMELINE.base, left + width / 2, box.top + box.height / 2);
  context.textAlign = "start";
}

/** Outlines a slice on its own row, or on the collapsed row that stands for it. */
function outline(frame: Frame, pane: Pane, slice: Slice, colour: string) {
  const { timeline, context } = frame;
  const thread = timeline.tree.thread(slice);
  const anchor = thread && pane.anchorOf(thread, slice.depth);
  const [left, right] = edgesOf(frame, timeline.drawnSpanOf(slice));
  if (!anchor || right < 0 || left > frame.width) return null;
  const top = yOf(frame, pane, anchor.top);
  const height = yOf(frame, pane, anchor.top + ROW_HEIGHT) - top - hairlineOf(frame);
  const line = hairlineOf(frame);
  const stroke = (style: string, width: number, inset: number) => {
    context.strokeStyle = style;
    context.lineWidth = width;
    context.strokeRect(
      left + inset,
      top + inset,
      Math.max(1, right - left) - 2 * inset,
      height - 2 * inset,
    );
  };
  // The inner line sets the outline off from a slice that is about as dark.
  if (right - left > MIN_LINED_PIXELS * line) stroke(frame.palette.surface, line, 1.5 * line);
  stroke(colour, 2 * line, 0);
  return { left, right, top, height };
}

function tint(frame: Frame, span: Span, colour: string, alpha: number, top = 0, bottom?: number) {
  const { context } = frame;
  const [left, right] = edgesOf(frame, span);
  context.globalAlpha = alpha;
  context.fillStyle = colour;
  context.fillRect(left, top, right - left, (bottom ?? frame.height) - top);
  context.globalAlpha = 1;
}

function rules(frame: Frame, { from_ns, to_ns }: Span, colour: string): void {
  for (const time of new Set([from_ns, to_ns])) rule(frame, time, colour);
}

function rule(frame: Frame, time: number, colour: string): void {
  frame.context.fillStyle = colour;
  frame.context.fillRect(columnOf(frame, time), 0, hairlineOf(frame), frame.height);
}

function edgesOf(frame: Frame, { from_ns, to_ns }: Span): [number, number] {
  return [columnOf(frame, from_ns), columnOf(frame, to_ns)];
}

/** Positions far outside the canvas are clamped, so that the canvas still computes exactly. */
function columnOf(frame: Frame, time: number): number {
  return Math.floor(clamp(xOf(frame, time), -10, frame.width + 10));
}
