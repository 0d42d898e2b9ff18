// A pane renders only the rows in view, and moves them together with the canvas.

import { useLayoutEffect, useRef } from "preact/hooks";
import { useWatched } from "../../../shared/hooks";
import { useSize } from "../../../shared/use-size";
import { TIMELINE } from "../../strings/timeline";
import { pathOf } from "../actions/lanes";
import type { Pane } from "../state/pane";
import { ROW_HEIGHT } from "../state/rows";
import type { Timeline } from "../state/timeline";
import { LaneRow } from "./lane-row";
import { onHover, onMenu, onPress } from "./pointer";
import type { Stage } from "./stage";

/** One extra row beyond each edge lets Tab move through all the rows. */
const TAB_MARGIN = ROW_HEIGHT;

export function LanePane({ stage, pane }: { stage: Stage; pane: Pane }) {
  const { timeline } = stage;
  useWatched(pane);
  useWatched(timeline.session);
  useWatched(timeline.offsets);
  const scroller = useRef<HTMLElement>(null);
  const { width, height } = useSize(scroller);

  useLayoutEffect(() => {
    if (height > 0) pane.setHeight(height);
    if (width > 0 && pane.name === "main") timeline.range.setWidth(width - timeline.nameWidth);
  }, [width, height, timeline.nameWidth]);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element && Math.abs(element.scrollTop - pane.scrollTop) >= 1)
      element.scrollTop = pane.scrollTop;
  });

  function onScroll({ currentTarget: { scrollTop } }: { currentTarget: HTMLElement }): void {
    if (Math.abs(scrollTop - pane.scrollTop) >= 1) pane.scrollTo(scrollTop);
  }

  const pins = new Set(timeline.arrangement.pins);
  return (
    <section
      class={`lane-pane ${pane.name}`}
      ref={scroller}
      aria-label={TIMELINE.lanes[pane.name]}
      onScroll={onScroll}
      onPointerDown={(event) => onPress(stage, event, pane)}
      onPointerMove={(event) => onHover(stage, event, pane)}
      onPointerLeave={() => stage.hover.set(null)}
      onContextMenu={(event) => onMenu(stage, event, pane)}
    >
      <div style={{ height: `${pane.fullHeight}px` }}>
        <ScrolledOutHeading timeline={timeline} pane={pane} />
        <ul class="lane-rows" style={{ height: `${Math.min(height, pane.fullHeight)}px` }}>
          {pane.rowsInView(TAB_MARGIN).map((row) => (
            <LaneRow
              key={row.node.key}
              stage={stage}
              pane={pane}
              row={row}
              isPinned={pins.has(row.node.key)}
            />
          ))}
        </ul>
      </div>
    </section>
  );
}

/** Ranks look alike, so this names the one whose heading has scrolled out of view. */
function ScrolledOutHeading({ timeline, pane }: { timeline: Timeline; pane: Pane }) {
  const row = pane.rowAt(pane.scrollTop + ROW_HEIGHT / 2);
  if (!row || row.level === 0 || timeline.tree.ranks.length < 2) return null;
  const { node } = row;
  if (node.kind !== "process" && node.kind !== "thread" && node.kind !== "counter") return null;
  return (
    <p class="scrolled-out-heading">
      <span class="clip">{pathOf(timeline, node.kind === "process" ? node : node.parent)}</span>
    </p>
  );
}
