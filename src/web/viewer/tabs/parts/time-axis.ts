// A time axis maps a span of time to pixels. It has ticks, and gestures that zoom and pan it.

import type { Tick } from "../../../shared/chart/axis";
import { takeHorizontalWheel } from "../../../shared/gestures";
import { clamp } from "../../../shared/numbers";
import type { Span } from "../../api/timeline";
import { lengthOf } from "../../shell/spans";
import { ticksOf } from "../../shell/ticks";
import type { Brush } from "./canvas";
import type { DrawingProps } from "./drawing";

export const AXIS_HEIGHT = 22;

const SHORTEST_VIEW = 4;
const KEY_ZOOM = 1.5;
const KEY_PAN = 0.2;

export class TimeAxis {
  readonly width: number;
  readonly length: number;

  constructor(
    readonly view: Span,
    readonly left: number,
    readonly right: number,
  ) {
    this.width = Math.max(1, right - left);
    this.length = Math.max(1, lengthOf(view));
  }

  x(ns: number): number {
    return this.left + ((ns - this.view.from_ns) / this.length) * this.width;
  }

  ns(x: number): number {
    return this.view.from_ns + ((x - this.left) / this.width) * this.length;
  }

  ticks(): Tick[] {
    return ticksOf(this.view, this.width);
  }

  /** Paints labels centred on `labelY`, and grid lines from `top` to `bottom`. */
  paint(brush: Brush, ticks: Tick[], labelY: number, top: number, bottom: number): void {
    brush.use("grid");
    for (const { at } of ticks) brush.box(this.x(at), top, 1, bottom - top);
    brush.use("muted");
    for (const { at, label } of ticks) {
      const half = brush.context.measureText(label).width / 2;
      brush.text(label, Math.min(this.x(at), this.right + 10 - half), labelY, "center");
    }
  }
}

/** Returns the view nearest to `wanted` within `extent`, or null if that is the whole extent. */
export function viewWithin(wanted: Span | null, extent: Span): Span | null {
  if (!wanted) return null;
  const length = Math.max(SHORTEST_VIEW, lengthOf(wanted));
  if (length >= lengthOf(extent)) return null;
  const from_ns = clamp(wanted.from_ns, extent.from_ns, extent.to_ns - length);
  return { from_ns, to_ns: from_ns + length };
}

type Gestures = Pick<DrawingProps, "isSideways" | "onDrag" | "onWheel" | "onKeyDown">;

/** The wheel and keys work as on the timeline, and a drag zooms. The plain wheel still scrolls. */
export function zoomGestures(
  axis: TimeAxis,
  extent: Span,
  onView: (view: Span | null) => void,
): Gestures {
  const { from_ns: from, to_ns: to } = axis.view;
  const show = (from_ns: number, to_ns: number) => onView(viewWithin({ from_ns, to_ns }, extent));
  const pan = (share: number) => show(from + share * axis.length, to + share * axis.length);
  const zoom = (factor: number, pivot = (from + to) / 2) =>
    show(pivot + (from - pivot) * factor, pivot + (to - pivot) * factor);
  const keys = new Map([
    ["w", () => zoom(1 / KEY_ZOOM)],
    ["s", () => zoom(KEY_ZOOM)],
    ["a", () => pan(-KEY_PAN)],
    ["d", () => pan(KEY_PAN)],
    ["escape", () => onView(null)],
  ]);
  return {
    isSideways: true,
    onDrag: (first, last) => show(Math.max(from, axis.ns(first.x)), Math.min(to, axis.ns(last.x))),
    onKeyDown(event) {
      if (!(event.ctrlKey || event.metaKey || event.altKey)) keys.get(event.key.toLowerCase())?.();
    },
    onWheel(event, at) {
      const gesture = takeHorizontalWheel(event);
      if (gesture && "factor" in gesture) zoom(1 / gesture.factor, axis.ns(at.x));
      else if (gesture) pan(gesture.right / axis.width);
    },
  };
}
