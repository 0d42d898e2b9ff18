// This is the Timeline tab above its bottom panel. All lanes are drawn on one canvas.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { usePixelRatio, useWatched } from "../../shared/hooks";
import { useTheme } from "../../shared/theme";
import { TIMELINE } from "../strings/timeline";
import { ColumnResizer } from "./controls/column-resizer";
import { LanePane } from "./controls/lane-pane";
import { NoticeLine, Tooltip, ZoomBand } from "./controls/overlays";
import { Overview } from "./controls/overview";
import { onMenu, wheelHandler } from "./controls/pointer";
import { Popups } from "./controls/popups";
import { MarkerLane, Ruler } from "./controls/ruler";
import { Stage } from "./controls/stage";
import { ParsingBar, Toolbar } from "./controls/toolbar";
import { useKeyboard } from "./controls/use-keyboard";
import { Painter } from "./drawing/painter";
import { type Palette, paletteOf } from "./drawing/palette";
import type { Timeline } from "./state/timeline";

export function TimelineView({ timeline }: { timeline: Timeline }) {
  const stage = useMemo(() => new Stage(timeline), [timeline]);
  const onWheel = useMemo(() => wheelHandler(stage), [stage]);
  const palette = usePalette();
  const [nameWidth, setNameWidth] = useState(timeline.nameWidth);
  timeline.nameWidth = nameWidth;
  useKeyboard(stage);
  useLayoutEffect(() => {
    const painter = stage.canvas.current && new Painter(timeline, stage.canvas.current, palette);
    return () => painter?.stop();
  }, [stage, palette]);

  function trackPointer(event: PointerEvent): void {
    const x = stage.xOf(event);
    stage.pointerX = x >= 0 && x <= timeline.range.width ? x : null;
  }

  return (
    <div class="timeline" style={{ "--names": `${nameWidth}px` }}>
      <ParsingBar timeline={timeline} />
      <section
        class="timeline-body"
        aria-label={TIMELINE.label}
        onWheel={onWheel}
        onPointerMove={trackPointer}
        onPointerLeave={() => {
          stage.pointerX = null;
        }}
        onContextMenu={(event) => onMenu(stage, event)}
      >
        <div class="timeline-head">
          <Toolbar stage={stage} />
          <Overview timeline={timeline} palette={palette} />
          <Ruler stage={stage} />
          <MarkerLane stage={stage} />
        </div>
        <div class="timeline-panes">
          <Panes stage={stage} />
          <div class="timeline-canvas">
            <canvas ref={stage.canvas} />
            <ZoomBand stage={stage} />
          </div>
          <NoticeLine notice={timeline.notice} />
        </div>
        <ColumnResizer width={nameWidth} onWidth={setNameWidth} />
      </section>
      <Tooltip stage={stage} />
      <Popups stage={stage} />
    </div>
  );
}

function Panes({ stage }: { stage: Stage }) {
  const { panes, tree } = stage.timeline;
  useWatched(panes.pinned);
  return (
    <>
      {panes.pinned.rows.length > 0 && <LanePane stage={stage} pane={panes.pinned} />}
      <LanePane key="main" stage={stage} pane={panes.main} />
      {tree.ranks.length === 0 && <p class="empty">{TIMELINE.empty}</p>}
    </>
  );
}

/** Returns a new palette for each theme and pixel ratio, which makes its users paint again. */
function usePalette(): Palette {
  const theme = useTheme();
  const ratio = usePixelRatio();
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    return paletteOf((name) => style.getPropertyValue(`--${name}`).trim());
  }, [theme, ratio]);
}
