// Every chart builds on this: it resizes and themes uPlot, and handles tooltips, clicks and zoom.

import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { takeHorizontalWheel } from "../gestures";
import { positions } from "../numbers";
import { useTheme } from "../theme";
import { useSize } from "../use-size";
import { MIN_DRAG, type Picture, plotOptions } from "./plot-options";
import { itemsIn, lengthOf, scaled, shifted } from "./view";

interface PlotProps extends Picture {
  /** Describes the chart for screen readers. */
  label: string;
  /** Chooses one of the items under the pointer, when they are too dense to aim at. */
  pick: (first: number, last: number) => number;
  tooltip: (item: number) => ComponentChild;
  onSelect?: (item: number) => void;
}

interface Hover {
  item: number;
  clientX: number;
  clientY: number;
}

/** Items within this many pixels count as under the pointer. */
const REACH = 4;

export function Plot(props: PlotProps) {
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const [hover, setHover] = useState<Hover | null>(null);
  const { width, height } = useSize(host);
  const theme = useTheme();
  const visible = width > 0 && height > 0;

  useLayoutEffect(() => {
    if (!host.current || !visible) return undefined;
    const options = { ...plotOptions(() => latest.current), width, height };
    const xs = positions(props.count);
    const created = new uPlot(options, [xs, props.line ?? xs.map(() => null)], host.current);
    followPointer(created, () => latest.current, setHover);
    plot.current = created;
    return () => created.destroy();
  }, [props.count, props.line, props.y, visible]);

  useLayoutEffect(() => {
    if (visible) plot.current?.setSize({ width, height });
  }, [width, height]);

  useLayoutEffect(() => {
    plot.current?.setScale("x", props.view);
    plot.current?.redraw(false, true);
  }, [props, theme]);

  return (
    <div class="plot">
      <div class="plot-canvas" ref={host} role="img" aria-label={props.label} />
      {hover && <Tooltip hover={hover}>{props.tooltip(hover.item)}</Tooltip>}
    </div>
  );
}

/** Opens toward the middle of the window, so that it stays inside. */
export function Tooltip({
  hover,
  children,
}: {
  hover: Omit<Hover, "item">;
  children: ComponentChild;
}) {
  const side = (position: number, room: number) =>
    position > room / 2 ? "calc(-100% - 12px)" : "12px";
  const { clientX, clientY } = hover;
  const translate = `${side(clientX, innerWidth)} ${side(clientY, innerHeight)}`;
  return (
    <div
      class="tooltip"
      role="tooltip"
      style={{ left: `${clientX}px`, top: `${clientY}px`, translate }}
    >
      {children}
    </div>
  );
}

function followPointer(
  plot: uPlot,
  props: () => PlotProps,
  setHover: (hover: Hover | null) => void,
): void {
  const { over } = plot;
  const valueAt = (clientX: number) =>
    plot.posToVal(clientX - over.getBoundingClientRect().left, "x");

  function itemAt({ clientX }: MouseEvent): number {
    const { count, view, pick } = props();
    const reach = over.clientWidth / lengthOf(view) < 2 * REACH ? REACH : 0;
    const span = { min: valueAt(clientX - reach), max: valueAt(clientX + reach) };
    return pick(...itemsIn(span, count));
  }

  let pressedAt = Number.NaN;
  over.addEventListener("mousedown", (event) => {
    pressedAt = event.button === 0 ? event.clientX : Number.NaN;
  });
  over.addEventListener("mouseup", (event) => {
    if (Math.abs(event.clientX - pressedAt) < MIN_DRAG) props().onSelect?.(itemAt(event));
  });
  over.addEventListener("mousemove", (event) => {
    const { buttons, clientX, clientY } = event;
    setHover(buttons ? null : { item: itemAt(event), clientX, clientY });
  });
  over.addEventListener("mouseleave", () => setHover(null));
  over.addEventListener(
    "wheel",
    (event) => {
      setHover(null);
      moveView(event, props(), valueAt(event.clientX), over.clientWidth);
    },
    { passive: false },
  );
}

/** Ctrl or a pinch zooms, and a sideways wheel pans. The plain wheel still scrolls the page. */
function moveView(event: WheelEvent, { view, onView }: Picture, pivot: number, width: number) {
  const gesture = onView && takeHorizontalWheel(event);
  if (!gesture) return;
  if ("factor" in gesture) onView(scaled(view, 1 / gesture.factor, pivot));
  else onView(shifted(view, (gesture.right / width) * lengthOf(view)));
}
