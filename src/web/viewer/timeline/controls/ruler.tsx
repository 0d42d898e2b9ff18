// The ruler shows times and the length of the selection. The lane of markers is below it.

import { useWatched } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import type { Marker } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { Icon, IconButton } from "../../shell/icons";
import { lengthOf } from "../../shell/spans";
import { ticksOf, widthOfLabel } from "../../shell/ticks";
import { TIMELINE } from "../../strings/timeline";
import { formatDuration } from "../../strings/units";
import { COMMANDS } from "../actions/commands";
import { markMoment } from "../actions/marking";
import type { TimeRange } from "../state/time-range";
import { onHover, onPress } from "./pointer";
import type { Stage } from "./stage";

/** This is half the room that a measure's text and button need. */
const MEASURE_REACH = 52;

/** Returns the style that places the visible part of a span, or null if no part is visible. */
export function boxOf(range: TimeRange, span: Span): { left: string; width: string } | null {
  const [from, to] = [range.xOf(span.from_ns), range.xOf(span.to_ns)];
  if (to < 0 || from > range.width) return null;
  const [left, right] = [Math.max(-2, Math.floor(from)), Math.min(range.width + 2, Math.floor(to))];
  return { left: `${left}px`, width: `${right - left + 1}px` };
}

export function Ruler({ stage }: { stage: Stage }) {
  const { range, selector } = stage.timeline;
  useWatched(range);
  useWatched(selector);
  useWatched(stage.zoomBand);
  const measured = stage.zoomBand.value ?? selector.area?.span;
  const room = measured && roomOfMeasure(range, measured);
  // Part of a number would read as another number.
  const isClear = (left: number, right: number) =>
    right <= range.width && (!room || right < room.left || left > room.right);
  return (
    <div
      class="ruler"
      onPointerDown={(event) => onPress(stage, event)}
      onPointerMove={(event) => onHover(stage, event)}
    >
      {ticksOf(range.span, range.width).map(({ at, label }, index) => {
        const x = Math.floor(range.xOf(at));
        return (
          <span key={index} class="ruler-tick" style={{ left: `${x}px` }}>
            {isClear(x, x + widthOfLabel(label)) && label}
          </span>
        );
      })}
      {measured && room && <Measure stage={stage} span={measured} middle={room.middle} />}
    </div>
  );
}

/** Returns the pixels that a span and its text cover, or null if it is out of view. */
function roomOfMeasure(range: TimeRange, span: Span) {
  const from = Math.max(0, range.xOf(span.from_ns));
  const to = Math.min(range.width, range.xOf(span.to_ns));
  if (from > to) return null;
  const middle = Math.round(clamp((from + to) / 2, MEASURE_REACH, range.width - MEASURE_REACH));
  const left = Math.min(from, middle - MEASURE_REACH);
  return { left, middle, right: Math.max(to, middle + MEASURE_REACH) };
}

function Measure({ stage, span, middle }: { stage: Stage; span: Span; middle: number }) {
  const { timeline, zoomBand } = stage;
  return (
    <>
      <span class="measure" style={boxOf(timeline.range, span) ?? {}} />
      <span class="measure-text" style={{ left: `${middle}px` }}>
        {formatDuration(lengthOf(span))}
        {!zoomBand.value && (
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
      void markMoment(stage.timeline, range.timeAt(stage.xOf(event)));
  }

  return (
    <div class="marker-lane" title={TIMELINE.markers.lane} onPointerDown={onPointerDown}>
      {markers.all.map((marker) => (
        <Flag key={markers.keyOf(marker)} stage={stage} marker={marker} />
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
        // A click count of 0 means that a key pressed the button.
        if (clicks !== 1) edit(currentTarget);
      }}
    >
      <Icon name="flag" />
      <span class="clip">{marker.name}</span>
    </button>
  );
}
