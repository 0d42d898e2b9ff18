import { countingTicks } from "../../../shared/chart/axis";
import { Fact } from "../../../shared/controls";
import { formatCount } from "../../../shared/format";
import type { Point, Size } from "../../../shared/geometry";
import type { Span } from "../../api/timeline";
import { MEMORY } from "../../strings/memory";
import { formatBytes, formatMoment } from "../../strings/units";
import type { Brush } from "../parts/canvas";
import { Swatch, Tip } from "../parts/controls";
import { Drawing } from "../parts/drawing";
import { AXIS_HEIGHT, TimeAxis, zoomGestures } from "../parts/time-axis";
import { byteRange, bytesDuring, byteTicks, type Curve, type Sample, samplesOf } from "./curves";

interface Props extends Size {
  label: string;
  curves: Curve[];
  /** If set, node indices replace times. */
  isStatic: boolean;
  extent: Span;
  view: Span;
  onView: (view: Span | null) => void;
}

const LEFT = 80;
const RIGHT = 16;
const TOP = 10;
const PIXELS_PER_BYTE_TICK = 36;
/** Allocated comes last, since active mostly equals it. */
const PAINT_ORDER = ["reserved", "active", "allocated"];

export const plotWidth = (width: number): number => Math.max(1, width - LEFT - RIGHT);

export function momentText(ns: number, isStatic: boolean): string {
  return isStatic ? MEMORY.node(formatCount(Math.floor(ns))) : formatMoment(ns);
}

export function CurveChart({ label, curves, isStatic, extent, view, onView, ...size }: Props) {
  const axis = new TimeAxis(view, LEFT, size.width - RIGHT);
  const lines = curves.map((curve) => ({ curve, samples: samplesOf(curve) }));
  const range = byteRange(
    lines.map((line) => line.samples),
    view,
  );
  const bottom = size.height - AXIS_HEIGHT;
  const y = (bytes: number) =>
    bottom - ((bytes - range.min) / (range.max - range.min)) * (bottom - TOP);

  function paintAxes(brush: Brush): void {
    const nodes = { min: view.from_ns, max: view.to_ns };
    const ticks = isStatic ? countingTicks(nodes, axis.width) : axis.ticks();
    axis.paint(brush, ticks, bottom + AXIS_HEIGHT / 2, TOP, bottom);
    for (const tick of byteTicks(range, (bottom - TOP) / PIXELS_PER_BYTE_TICK)) {
      brush.use("grid");
      brush.box(LEFT, y(tick.at), axis.width, 1);
      brush.use("muted");
      brush.text(tick.label, LEFT - 6, y(tick.at), "right");
    }
    brush.use("hairline");
    brush.box(LEFT, bottom, axis.width, 1);
  }

  function paint(brush: Brush): void {
    paintAxes(brush);
    for (const measure of PAINT_ORDER) {
      for (const { curve, samples } of lines.filter((line) => line.curve.measure === measure)) {
        brush.use(curve.colour);
        brush.within(LEFT, 0, axis.width + 1, bottom + 1, () =>
          paintSteps(brush, samples, axis, y),
        );
        const isPeakInView = curve.peak_ns >= view.from_ns && curve.peak_ns <= view.to_ns;
        if (isPeakInView) paintPeak(brush, { x: axis.x(curve.peak_ns), y: y(curve.peak_bytes) });
      }
    }
  }

  function tooltip({ x }: Point) {
    if (x < LEFT || x > axis.right) return null;
    const under = { from_ns: axis.ns(x - 1.5), to_ns: axis.ns(x + 1.5) };
    return (
      <Tip title={momentText(axis.ns(x), isStatic)}>
        {lines.map(({ curve, samples }) => (
          <Reading key={curve.name} curve={curve} bytes={bytesDuring(samples, under)} />
        ))}
      </Tip>
    );
  }

  return (
    <Drawing
      {...size}
      {...zoomGestures(axis, extent, onView)}
      label={label}
      paint={paint}
      tooltip={tooltip}
      onDoubleClick={() => onView(null)}
    />
  );
}

function Reading({ curve, bytes }: { curve: Curve; bytes: { min: number; max: number } | null }) {
  if (!bytes) return null;
  const [least, most] = [formatBytes(bytes.min), formatBytes(bytes.max)];
  return (
    <Fact term={curve.name}>
      {least === most ? most : MEMORY.range(least, most)}
      <Swatch colour={`var(--${curve.colour})`} />
    </Fact>
  );
}

/** Each pixel gets a vertical line from its least to its greatest value, so no peak is lost. */
function paintSteps(brush: Brush, samples: Sample[], axis: TimeAxis, y: (bytes: number) => number) {
  // A thick line would blur a busy curve.
  const weight = samples.length > axis.width / 8 ? 1 : 2;
  const x = (ns: number) => Math.max(axis.left - 4, Math.min(axis.right + 4, axis.x(ns)));
  samples.forEach(({ ns, least, most, last }, index) => {
    const before = samples[index - 1]?.last ?? last;
    const [top, foot] = [y(Math.max(most, before)), y(Math.min(least, before))];
    const until = x(samples[index + 1]?.ns ?? Infinity);
    brush.box(x(ns) - weight / 2, top - weight / 2, weight, foot - top + weight);
    brush.box(x(ns), y(last) - weight / 2, until - x(ns), weight);
  });
}

function paintPeak({ context }: Brush, { x, y }: Point): void {
  context.beginPath();
  context.arc(x, y, 3.5, 0, 2 * Math.PI);
  context.fill();
}
