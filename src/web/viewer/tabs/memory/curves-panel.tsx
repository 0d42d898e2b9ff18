import { useRef } from "preact/hooks";
import { Panel } from "../../../shared/controls";
import { useSize } from "../../../shared/use-size";
import type { MemoryCurves } from "../../api/memory";
import type { EntryId } from "../../api/profile";
import type { Span } from "../../api/timeline";
import type { Session } from "../../shell/session";
import { spanText } from "../../shell/settings";
import { lengthOf } from "../../shell/spans";
import { useAnswer } from "../../shell/use-answer";
import { MEMORY } from "../../strings/memory";
import { TABS } from "../../strings/tabs";
import { formatBytes } from "../../strings/units";
import { Missing, Swatch, ZoomReset } from "../parts/controls";
import { viewWithin } from "../parts/time-axis";
import { CurveChart, momentText, plotWidth } from "./curve-chart";
import { type Curve, namedCurves } from "./curves";

interface Props {
  session: Session;
  entryId: EntryId;
  /** Coarse curves over the whole capture. */
  whole: MemoryCurves;
  zoom: Span | null;
}

const PEAK_ZOOM = 50;
const NAME_SEPARATOR = "|";

export function CurvesPanel({ session, entryId, whole, zoom }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const { by, extent } = whole;
  const request = { card: entryId, by, width: plotWidth(size.width), ...zoom };
  const fine = useAnswer(session, "memory", size.width > 0 && extent ? request : null);
  const curves = namedCurves(fine.value ?? whole);
  const hidden = session.setting("memory.hide")?.split(NAME_SEPARATOR) ?? [];
  const isStatic = by === "static";
  const title = isStatic ? MEMORY.staticCurves : MEMORY.curves;
  const onView = (view: Span | null) => session.set({ "memory.zoom": spanText(view) });

  function toggle({ name }: Curve): void {
    const names = hidden.includes(name) ? hidden.filter((one) => one !== name) : [...hidden, name];
    session.set({ "memory.hide": names.join(NAME_SEPARATOR) || null });
  }

  function showPeak({ peak_ns }: Curve): void {
    if (!extent) return;
    const reach = Math.max(2, lengthOf(extent) / PEAK_ZOOM / 2);
    onView(viewWithin({ from_ns: peak_ns - reach, to_ns: peak_ns + reach }, extent));
  }

  return (
    <Panel
      title={title}
      class="memory-curves"
      tools={
        extent && (
          <ZoomReset isZoomed={zoom !== null} hint={TABS.zoomKeys} onReset={() => onView(null)} />
        )
      }
    >
      <div class="side-by-side">
        <div class="drawing-room" ref={room} aria-busy={fine.isStale}>
          {!extent && <Missing why={MEMORY.noCurves} remedy={MEMORY.howToRecord} />}
          {fine.problem && <Missing why={fine.problem} />}
          {extent && fine.value && (
            <CurveChart
              {...size}
              label={title}
              curves={curves.filter((curve) => !hidden.includes(curve.name))}
              isStatic={isStatic}
              extent={extent}
              view={zoom ?? extent}
              onView={onView}
            />
          )}
        </div>
        {extent && <Legend {...{ curves, hidden, isStatic }} onToggle={toggle} onPeak={showPeak} />}
      </div>
    </Panel>
  );
}

interface LegendProps {
  curves: Curve[];
  hidden: string[];
  isStatic: boolean;
  onToggle: (curve: Curve) => void;
  onPeak: (curve: Curve) => void;
}

function Legend({ curves, hidden, isStatic, onToggle, onPeak }: LegendProps) {
  return (
    <div class="curve-legend">
      <p class="muted">
        <span>{MEMORY.curve}</span>
        <span>{MEMORY.peak}</span>
      </p>
      <ul>
        {curves.map((curve) => (
          <li key={curve.name}>
            <label title={curve.name}>
              <input
                type="checkbox"
                checked={!hidden.includes(curve.name)}
                onChange={() => onToggle(curve)}
              />
              <Swatch colour={`var(--${curve.colour})`} />
              <span class="clip">{curve.name}</span>
            </label>
            <button
              type="button"
              class="link"
              title={MEMORY.peakAt(momentText(curve.peak_ns, isStatic))}
              onClick={() => onPeak(curve)}
            >
              {formatBytes(curve.peak_bytes)}
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
