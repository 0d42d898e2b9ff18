// Handles the pointer and the wheel over the lanes. Without a pane, they are over the ruler.

import { takeHorizontalWheel } from "../../../shared/gestures";
import { clamp } from "../../../shared/numbers";
import { between, lengthOf } from "../../shell/spans";
import { topOfPane } from "../drawing/frame";
import { hitAt, sliceAt } from "../state/hit";
import type { Pane } from "../state/pane";
import { isHeading } from "../state/rows";
import { type Drag, followPress } from "./drag";
import { pointOf, type Stage } from "./stage";

const EDGE_PIXELS = 4;
const MIDDLE_BUTTON = 1;
/** Wheel events that are closer together than this are undone as one step. */
const WHEEL_PAUSE_MS = 400;

export function onPress(stage: Stage, event: PointerEvent, pane?: Pane): void {
  if (stage.xOf(event) < 0 || event.button > MIDDLE_BUTTON) return;
  if (stage.xOf(event) > stage.timeline.range.width) return;
  if (event.button === MIDDLE_BUTTON) event.preventDefault();
  stage.hover.set(null);
  followPress(event, dragFor(stage, event, pane));
}

export function onHover(stage: Stage, event: PointerEvent, pane?: Pane): void {
  if (event.buttons !== 0 || !(event.currentTarget instanceof HTMLElement)) return;
  const { timeline } = stage;
  const x = stage.xOf(event);
  const isOverLanes = pane && x >= 0 && x <= timeline.range.width;
  const hit = isOverLanes ? hitAt(timeline, pane, x, yIn(stage, pane, event)) : null;
  stage.hover.set(hit && { hit, at: pointOf(event) });
  const isOnEdge = x >= 0 && otherEdgeOfArea(stage, x) !== null;
  const cursor = isOnEdge ? "ew-resize" : hit?.kind === "slices" ? "pointer" : "";
  event.currentTarget.style.cursor = cursor;
}

/** A slice is selected first, so that the menu can offer its flows. */
export async function onMenu(stage: Stage, event: MouseEvent, pane?: Pane): Promise<void> {
  event.preventDefault();
  event.stopPropagation();
  const { timeline } = stage;
  if (!pane) return stage.openMenu({}, pointOf(event));
  const [x, y] = [stage.xOf(event), yIn(stage, pane, event)];
  const node = pane.rowAt(y)?.node;
  const isLatest = timeline.selector.beginChoice();
  const slice = x >= 0 ? await sliceAt(timeline, pane, x, y) : null;
  if (!isLatest()) return;
  if (slice) await timeline.selector.selectSlice(slice);
  if (slice && timeline.selector.slice !== slice) return;
  const lane = node && node.kind !== "hidden" ? { node, pane: pane.name } : {};
  stage.openMenu({ ...lane, ...(slice && { slice }) }, pointOf(event));
}

export function wheelHandler(stage: Stage): (event: WheelEvent) => void {
  let last = -Infinity;
  return (event) => {
    const { range } = stage.timeline;
    const gesture = takeHorizontalWheel(event);
    if (!gesture) return;
    if (event.timeStamp - last > WHEEL_PAUSE_MS) range.remember();
    last = event.timeStamp;
    if ("factor" in gesture) range.zoom(gesture.factor, xWithin(stage, event));
    else range.pan(gesture.right);
  };
}

function dragFor(stage: Stage, press: PointerEvent, pane?: Pane): Drag {
  if (press.ctrlKey || press.metaKey || press.shiftKey || press.button === MIDDLE_BUTTON)
    return panning(stage, press, pane);
  if (press.altKey) return zooming(stage, press);
  const { area } = stage.timeline.selector;
  const otherEdge = otherEdgeOfArea(stage, stage.xOf(press));
  const selection =
    area && otherEdge !== null
      ? selecting(stage, otherEdge, () => area.keys)
      : selecting(stage, timeAt(stage, press), lanesSelectedBy(stage, press, pane));
  return { ...selection, click: () => void click(stage, press, pane) };
}

function panning({ timeline: { range } }: Stage, press: PointerEvent, pane?: Pane): Drag {
  const scrollTop = pane?.scrollTop ?? 0;
  let lastX = press.clientX;
  return {
    begin: () => range.remember(),
    move: ({ clientX, clientY }) => {
      range.pan(lastX - clientX);
      pane?.scrollTo(scrollTop + press.clientY - clientY);
      lastX = clientX;
    },
  };
}

function zooming(stage: Stage, press: PointerEvent): Drag {
  const start = timeAt(stage, press);
  return {
    move: (now) => stage.zoomBand.set(between(start, timeAt(stage, now))),
    end: () => {
      const band = stage.zoomBand.value;
      stage.zoomBand.set(null);
      if (band && lengthOf(band) > 0) stage.timeline.range.fit(band, 1);
    },
  };
}

function selecting(stage: Stage, fixed: number, keysAt: (now: PointerEvent) => Set<string>): Drag {
  const { selector } = stage.timeline;
  return {
    move: (now) => {
      const span = between(Math.round(fixed), Math.round(timeAt(stage, now)));
      selector.dragArea({ span, keys: keysAt(now) });
    },
    end: () => {
      if (selector.area && lengthOf(selector.area.span) > 0) selector.selectArea(selector.area);
      else selector.clear();
    },
  };
}

/** A click on a thumbnail or preview expands the lane, because its slices cannot be told apart. */
async function click(stage: Stage, press: PointerEvent, pane?: Pane): Promise<void> {
  const { timeline } = stage;
  if (!pane) return timeline.selector.clear();
  const [x, y] = [stage.xOf(press), yIn(stage, pane, press)];
  const row = pane.rowAt(y);
  if (row?.canOpen && !row.isOpen)
    return timeline.arrangement.setOpen(pane.name, row.node.key, true);
  const isLatest = timeline.selector.beginChoice();
  const slice = await sliceAt(timeline, pane, x, y);
  if (!isLatest()) return;
  if (slice) await timeline.selector.selectSlice(slice);
  else timeline.selector.clear();
}

/** Selects the lanes from the press to the pointer. The ruler or a heading selects all below it. */
function lanesSelectedBy(
  stage: Stage,
  press: PointerEvent,
  pane?: Pane,
): (now: PointerEvent) => Set<string> {
  const { tree, arrangement } = stage.timeline;
  if (!pane) {
    const roots = tree.roots.filter((root) => arrangement.passesFilters(root));
    return () => new Set(roots.map(({ key }) => key));
  }
  const start = yIn(stage, pane, press);
  return (now) => {
    const end = clamp(yIn(stage, pane, now), pane.scrollTop, pane.scrollTop + pane.height - 1);
    const rows = pane.rowsBetween(Math.min(start, end), Math.max(start, end));
    const lanes = rows.filter((row) => !isHeading(row) && row.node.kind !== "hidden");
    return new Set((lanes.length > 0 ? lanes : rows.slice(0, 1)).map(({ node }) => node.key));
  };
}

/** If `x` is on an edge of the selected area, this returns the time of the other edge. */
function otherEdgeOfArea({ timeline: { selector, range } }: Stage, x: number): number | null {
  const span = selector.area?.span;
  if (!span) return null;
  if (Math.abs(range.xOf(span.to_ns) - x) <= EDGE_PIXELS) return span.from_ns;
  return Math.abs(range.xOf(span.from_ns) - x) <= EDGE_PIXELS ? span.to_ns : null;
}

function xWithin(stage: Stage, event: MouseEvent): number {
  return clamp(stage.xOf(event), 0, stage.timeline.range.width);
}

function timeAt(stage: Stage, event: MouseEvent): number {
  return stage.timeline.range.timeAt(xWithin(stage, event));
}

/** The result counts from the top of the pane's rows. */
export function yIn(stage: Stage, pane: Pane, { clientY }: MouseEvent): number {
  return clientY - stage.canvasBox.top - topOfPane(stage.timeline, pane) + pane.scrollTop;
}
