// A frame holds what one redraw needs. All drawing is in device pixels, so edges are sharp.

import type { Picture } from "../requests/pictures";
import type { Pane } from "../state/pane";
import type { Strip } from "../state/strips";
import type { Timeline } from "../state/timeline";
import type { Palette } from "./palette";

/** This many CSS pixels separate the pinned lanes from the others. lanes.css draws the line. */
const DIVIDER_HEIGHT = 3;
const FONT_PIXELS = 11;

export interface Frame {
  timeline: Timeline;
  context: CanvasRenderingContext2D;
  palette: Palette;
  /** Device pixels per CSS pixel. */
  ratio: number;
  width: number;
  height: number;
}

/** Places one strip on the canvas. A time of its rank is at `(time - from_ns) * scale`. */
export interface Placement {
  frame: Frame;
  strip: Strip;
  picture: Picture;
  from_ns: number;
  scale: number;
  top: number;
  height: number;
}

const fontAt = (ratio: number): string => `${FONT_PIXELS * ratio}px system-ui, sans-serif`;

export function hairlineOf({ ratio }: Frame): number {
  return Math.max(1, Math.floor(ratio));
}

/** The result is in CSS pixels from the top of the canvas. */
export function topOfPane({ panes: { pinned } }: Timeline, pane: Pane): number {
  return pane === pinned || pinned.rows.length === 0 ? 0 : pinned.height + DIVIDER_HEIGHT;
}

export function xOf({ timeline, ratio }: Frame, time: number): number {
  return timeline.range.xOf(time) * ratio;
}

/** `top` counts from the top of the pane's rows. */
export function yOf({ timeline, ratio }: Frame, pane: Pane, top: number): number {
  return Math.round((topOfPane(timeline, pane) + top - pane.scrollTop) * ratio);
}

export function withinPane(frame: Frame, pane: Pane, paint: () => void): void {
  const { context } = frame;
  const top = yOf(frame, pane, pane.scrollTop);
  context.save();
  context.beginPath();
  context.rect(0, top, frame.width, yOf(frame, pane, pane.scrollTop + pane.height) - top);
  context.clip();
  paint();
  context.restore();
}

/** Gives the canvas one pixel for each of the screen's, and clears it. */
export function prepare(canvas: HTMLCanvasElement, cssWidth: number, cssHeight: number) {
  const ratio = devicePixelRatio;
  const width = Math.max(1, Math.round(cssWidth * ratio));
  const height = Math.max(1, Math.round(cssHeight * ratio));
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  canvas.style.width = `${width / ratio}px`;
  canvas.style.height = `${height / ratio}px`;
  const context = canvas.getContext("2d");
  if (!context) return null;
  context.clearRect(0, 0, width, height);
  context.font = fontAt(ratio);
  context.textBaseline = "middle";
  return { context, ratio, width, height };
}
