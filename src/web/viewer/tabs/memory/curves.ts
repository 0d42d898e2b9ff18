// Prepares memory curves for drawing: their names, their colours and their values at a time.

import { type Span as Range, roundValues, type Tick } from "../../../shared/chart/axis";
import { formatCount } from "../../../shared/format";
import type { MemoryCurve, MemoryCurves } from "../../api/memory";
import type { Span } from "../../api/timeline";
import { MEMORY } from "../../strings/memory";
import { BYTE_UNITS } from "../../strings/units";

export interface Curve extends MemoryCurve {
  name: string;
  /** The name of a CSS variable. */
  colour: string;
}

export interface Sample {
  ns: number;
  least: number;
  most: number;
  last: number;
}

const COLOURS = 8;
const MEASURE_COLOURS = { allocated: 1, reserved: 2, active: 3 };
const PROCESS_COLOUR = 4;

export function namedCurves({ curves, by }: MemoryCurves): Curve[] {
  const pools = new Set(curves.map((curve) => curve.component).filter((name) => name !== "APP"))
    .size;
  // One pool has the same colours on every rank, whichever of its curves were recorded.
  const isOnePool =
    by === "overall" && pools <= 1 && curves.every((curve) => curve.device === null);
  return curves.map((curve, index) => {
    const own = curve.component === "APP" ? PROCESS_COLOUR : MEASURE_COLOURS[curve.measure];
    const colour = `curve-${isOnePool ? own : (index % COLOURS) + 1}`;
    return { ...curve, name: MEMORY.curveName(curve, by, pools), colour };
  });
}

export function samplesOf({ samples }: MemoryCurve): Sample[] {
  return Array.from({ length: samples.length / 4 }, (_, index) => {
    const [ns = 0, least = 0, most = 0, last = 0] = samples.slice(4 * index, 4 * index + 4);
    return { ns, least, most, last };
  });
}

/** Returns the range of a curve's values during `span`, or null before its first record. */
export function bytesDuring(samples: Sample[], span: Span): Range | null {
  let range: Range | null = null;
  for (const { ns, least, most, last } of samples) {
    if (ns > span.to_ns) break;
    if (ns < span.from_ns) range = { min: last, max: last };
    else range = joined(range, { min: least, max: most });
  }
  return range;
}

function joined(a: Range | null, b: Range): Range {
  return a ? { min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) } : b;
}

/** Covers all curves with a margin. It need not start at 0, where a large pool would look flat. */
export function byteRange(curves: Sample[][], view: Span): Range {
  const ranges = curves.flatMap((samples) => bytesDuring(samples, view) ?? []);
  const { min, max } = ranges.reduce<Range | null>(joined, null) ?? { min: 0, max: 1024 };
  const margin = Math.max(1, (max - min || max) * 0.06);
  return { min: Math.max(0, min - margin), max: max + margin };
}

/** Ticks are round numbers in the largest binary unit that fits into the range. */
export function byteTicks({ min, max }: Range, parts: number): Tick[] {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(max - min) / 10));
  const size = 1024 ** power;
  return roundValues({ min: min / size, max: max / size }, parts).map((value) => ({
    at: value * size,
    label: `${formatCount(value)} ${BYTE_UNITS[power]}`,
  }));
}
