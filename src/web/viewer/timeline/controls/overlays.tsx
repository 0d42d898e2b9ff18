// These components appear briefly over the lanes.

import { useLayoutEffect, useRef } from "preact/hooks";
import { formatNumber } from "../../../shared/format";
import { useWatched } from "../../../shared/hooks";
import { placeInWindow } from "../../../shared/place-in-window";
import { TIMELINE } from "../../strings/timeline";
import { formatDuration } from "../../strings/units";
import type { Notice } from "../requests/server";
import type { Hit } from "../state/hit";
import { boxOf } from "./ruler";
import type { Stage } from "./stage";

const TOOLTIP_DISTANCE = 14;
const NOTICE_MS = 6000;

export function Tooltip({ stage }: { stage: Stage }) {
  const { hover, timeline } = stage;
  const element = useRef<HTMLDivElement>(null);
  useWatched(hover);
  // When the lanes move, the pointer is over something else, so the tooltip closes.
  useLayoutEffect(() => {
    const parts = [timeline.range, ...Object.values(timeline.panes)];
    const stops = parts.map((part) => part.subscribe(() => hover.set(null)));
    return () => {
      for (const stop of stops) stop();
    };
  }, [stage]);
  useLayoutEffect(() => {
    if (!element.current || !hover.value) return;
    const { x, y } = hover.value.at;
    placeInWindow(element.current, { x: x + TOOLTIP_DISTANCE, y: y + TOOLTIP_DISTANCE });
  });
  if (!hover.value) return null;
  const [figure, name] = describe(hover.value.hit);
  return (
    <div class="timeline-tooltip" role="tooltip" ref={element}>
      <b>{figure}</b> {name}
    </div>
  );
}

function describe(hit: Hit): [figure: string, name: string] {
  if (hit.kind === "slices") {
    const { count, name } = hit;
    return [formatDuration(hit.dur_ns), count > 1 ? TIMELINE.tooltip.run(count, name) : name];
  }
  const [least = "", greatest = ""] = [hit.least, hit.greatest].map(formatSample);
  return [TIMELINE.lanes.range(least, greatest), hit.strip.node.name];
}

const formatSample = (value: number): string =>
  Number.isInteger(value) ? value.toLocaleString("en-US") : formatNumber(value, 5);

export function ZoomBand({ stage: { zoomBand, timeline } }: { stage: Stage }) {
  useWatched(zoomBand);
  const box = zoomBand.value && boxOf(timeline.range, zoomBand.value);
  return box && <div class="zoom-band" style={box} />;
}

export function NoticeLine({ notice }: { notice: Notice }) {
  useWatched(notice);
  useLayoutEffect(() => {
    if (notice.text === null) return undefined;
    const timer = setTimeout(() => notice.show(null), NOTICE_MS);
    return () => clearTimeout(timer);
  });
  return (
    <p class="timeline-notice" aria-live="polite">
      {notice.text}
    </p>
  );
}
