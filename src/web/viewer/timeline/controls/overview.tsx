// The overview shows the whole trace, with a window around what is in view.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useWatched } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import { useSize } from "../../../shared/use-size";
import { around, between, lengthOf, moved } from "../../shell/spans";
import { useAnswer } from "../../shell/use-answer";
import { TIMELINE } from "../../strings/timeline";
import { paintOverview } from "../drawing/paint-overview";
import type { Palette } from "../drawing/palette";
import type { TimeRange } from "../state/time-range";
import type { Timeline } from "../state/timeline";
import { type Drag, followPress } from "./drag";

const PIXELS_PER_BAR = 2;

export function Overview({ timeline, palette }: { timeline: Timeline; palette: Palette }) {
  const { range, session } = timeline;
  useWatched(timeline);
  const strip = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { height } = useSize(strip);
  const { width, extent } = range;

  const id = timeline.currentRank;
  const request = id === undefined ? null : { card: id, width: Math.ceil(width / PIXELS_PER_BAR) };
  const overview = useAnswer(session, "overview", height > 0 ? request : null).value;
  useLayoutEffect(() => {
    const own = { from_ns: 0, to_ns: session.rank(id ?? -1)?.timeline?.last_ns ?? 0 };
    const rankSpan = moved(own, timeline.shiftOf(id ?? -1));
    if (canvas.current)
      paintOverview(canvas.current, { overview, rankSpan, extent, palette, width, height });
  }, [overview, extent, palette, width, height, devicePixelRatio]);

  function onPointerDown(press: PointerEvent): void {
    const left = strip.current?.getBoundingClientRect().left ?? 0;
    const timeAt = ({ clientX }: PointerEvent) =>
      extent.from_ns + clamp((clientX - left) / width, 0, 1) * lengthOf(extent);
    const part = press.target instanceof HTMLElement ? press.target.dataset.part : undefined;
    if (press.button === 0) followPress(press, dragOf(range, part, timeAt(press), timeAt));
  }

  const xOf = (time: number) => clamp((time - extent.from_ns) / lengthOf(extent), 0, 1) * width;
  const [from, to] = [xOf(range.span.from_ns), xOf(range.span.to_ns)];
  return (
    <div class="overview" ref={strip} title={TIMELINE.overview.hint} onPointerDown={onPointerDown}>
      <canvas ref={canvas} role="img" aria-label={TIMELINE.overview.label} />
      <div
        class="overview-window"
        data-part={range.chosen ? "window" : undefined}
        style={{ left: `${from}px`, width: `${to - from}px` }}
      >
        <span data-part="from" />
        <span data-part="to" />
      </div>
    </div>
  );
}

/** The window moves, its edges resize it, and elsewhere a drag draws a new one. */
function dragOf(
  range: TimeRange,
  part: string | undefined,
  pressed: number,
  timeAt: (event: PointerEvent) => number,
): Drag {
  const { span } = range;
  const fixed = part === "from" ? span.to_ns : part === "to" ? span.from_ns : pressed;
  return {
    begin: () => range.remember(),
    move: (now) =>
      range.show(
        part === "window" ? moved(span, timeAt(now) - pressed) : between(fixed, timeAt(now)),
      ),
    click: () => range.centre(around(pressed, 0)),
  };
}
