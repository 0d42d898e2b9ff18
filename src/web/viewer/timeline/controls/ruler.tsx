// The ruler with the measure of the selection, and below it the lane of markers.

import { useWatched } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import type { Marker } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { formatDuration } from "../../shell/units";
import { TIMELINE } from "../../strings/timeline";
import { COMMANDS } from "../actions/commands";
import { ticksOf } from "../drawing/ticks";
import { lengthOf } from "../state/spans";
import type { TimeRange } from "../state/time-range";
import { Icon, IconButton } from "./icon";
import { onHover, onPress } from "./pointer";
import type { Stage } from "./stage";

/** Half the room that a measure's text and button need. */
const MEASURE_REACH = 52;

/** The place of the part of a span that is in view, as a style. Null if none is. */
export function boxOf(range: TimeRange, span: Span): { left: string; width: string } | null {
  const [from, to] = [range.xOf(span.from_ns), range.xOf(span.to_ns)];
  if (to < 0 || from > range.width) return null;
  const [left, right] = [Math.max(-2, Math.floor(from)), Math.min(range.width + 2, Math.floor(to))];
  return { left: `${left}px`, width: `${right - left + 1}px` };
}

export function Ruler({ stage }: { stage: Stage }) {
  const { range } = stage.timeline;
  useWatched(range);
  return (
    <div
      class="ruler"
      onPointerDown={(event) => onPress(stage, event)}
      onPointerMove={(event) => onHover(stage, event)}
    >
      {ticksOf(range.span, range.width).map(({ time, label }, at) => (
        <span key={at} class="ruler-tick" style={{ left: `${Math.floor(range.xOf(time))}px` }}>
          {label}
        </span>
      ))}
      <Measure stage={stage} />
    </div>
  );
}

function Measure({ stage: { timeline, zoomBand } }: { stage: Stage }) {
  const { selector, range } = timeline;
  useWatched(selector);
  useWatched(zoomBand);
  const isArea = selector.area !== null && !zoomBand.value;
  const span = zoomBand.value ?? selector.area?.span;
  const box = span && boxOf(range, span);
  if (!span || !box) return null;
  const middle = Number.parseFloat(box.left) + Number.parseFloat(box.width) / 2;
  const left = `${Math.round(clamp(middle, MEASURE_REACH, range.width - MEASURE_REACH))}px`;
  return (
    <>
      <span class="measure" style={box} />
      <span class="measure-text" style={{ left }}>
        {formatDuration(lengthOf(span))}
        {isArea && (
          <span onPointerDown={(event) => event.stopPropagation()}>
            <IconButton
              icon="flag"
              label={TIMELINE.markers.saveArea}
              onClick={() => COMMANDS.mark.run(timeline, {})}
            />
          </span>
        )}
      </span>
    </>
  );
}

export function MarkerLane({ stage }: { stage: Stage }) {
  const { markers, range, selector } = stage.timeline;
  useWatched(markers);
  useWatched(range);
  useWatched(selector);

  function onPointerDown(event: PointerEvent): void {
    const isOnNothing = event.target === event.currentTarget;
    if (isOnNothing && event.button === 0 && !stage.popup.value)
      void markers.add(range.timeAt(stage.xOf(event)));
  }

  return (
    <div class="marker-lane" title={TIMELINE.markers.lane} onPointerDown={onPointerDown}>
      {markers.all.map((marker) => (
        <Flag key={marker.marker} stage={stage} marker={marker} />
      ))}
    </div>
  );
}

function Flag({ stage, marker }: { stage: Stage; marker: Marker }) {
  const { markers, range, selector } = stage.timeline;
  const box = boxOf(range, markers.spanOf(marker));
  if (!box) return null;
  const isPoint = marker.end_ns === null;
  const edit = (opener: Element) => stage.toggle({ kind: "marker", marker: marker.marker }, opener);
  return (
    <button
      type="button"
      class={isPoint ? "marker-flag" : "marker-flag region"}
      style={{ left: box.left, width: isPoint ? "" : box.width, "--marker": marker.colour }}
      title={TIMELINE.markers.hint(marker.name)}
      aria-pressed={selector.marker === marker.marker}
      onClick={({ detail: clicks, currentTarget }) => {
        selector.selectMarker(marker.marker);
        // No click at all is a key.
        if (clicks !== 1) edit(currentTarget);
      }}
    >
      <Icon name="flag" />
      <span class="clip">{marker.name}</span>
    </button>
  );
}
