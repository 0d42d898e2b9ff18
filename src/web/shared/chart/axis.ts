// An axis is plain data: a range and labelled ticks.

import { formatCount, formatPowerOfTen } from "../format";
import { clamp } from "../numbers";

export interface Span {
  min: number;
  max: number;
}

export interface Tick {
  at: number;
  label: string;
}

export interface Axis extends Span {
  ticks: Tick[];
}

/** Rounds up to 1, 2 or 5 times a power of ten. */
export function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/** Returns the multiples of a round step that cut `span` into at most `parts`. */
export function roundValues({ min, max }: Span, parts: number, leastStep = 0): number[] {
  const step = roundStep(Math.max(leastStep, (max - min) / Math.max(1, parts)));
  const first = Math.ceil(min / step);
  const length = Math.floor(max / step) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** Returns ticks for items that are numbered from `base` and drawn from 0. */
export function countingTicks(view: Span, width: number, base = 0): Tick[] {
  const numbers = roundValues({ min: view.min + base, max: view.max + base }, width / 64, 1);
  return numbers.map((number) => ({ at: number - base, label: formatCount(number) }));
}

export interface LogAxis extends Axis {
  /** Returns a value's position on the axis. NaN is placed with infinity. */
  place: (value: number) => number;
  /** Returns that position as a share of the axis: 0 for zero and 1 for infinity. */
  share: (value: number) => number;
  /** The positions where the scale is cut, to set zero or infinity apart. */
  breaks: number[];
}

/** One stray 1e-30 must not flatten everything else. */
const MAX_DECADES_FROM_ANCHOR = 7;

/** Builds a logarithmic axis over `values` and `anchor`, with extra bands for zero and infinity. */
export function logAxis(values: number[], anchor: number): LogAxis {
  const { low, high, cutBelow, cutAbove } = decades(values, anchor);
  const band = (high - low) / 8;
  const zero = low - band;
  const infinite = values.some((value) => !Number.isFinite(value));
  const top = infinite ? high + band : high;

  const ticks = [{ at: zero, label: "0" }];
  const step = Math.ceil((high - low) / 8);
  for (let at = high; at >= low; at -= step) {
    const bound = at === high && cutAbove ? "≥" : at === low && cutBelow ? "≤" : "";
    ticks.push({ at, label: bound + formatPowerOfTen(at) });
  }
  if (infinite) ticks.push({ at: top, label: "∞" });

  function place(value: number): number {
    if (!Number.isFinite(value)) return top;
    return value <= 0 ? zero : clamp(Math.log10(value), low, high);
  }
  return {
    min: zero - band / 3,
    max: top + band / 3,
    ticks: ticks.sort((a, b) => a.at - b.at),
    breaks: infinite ? [low - band / 2, high + band / 2] : [low - band / 2],
    place,
    share: (value) => (place(value) - zero) / (top - zero),
  };
}

function decades(values: number[], anchor: number) {
  const usable = values.filter((value) => value > 0 && Number.isFinite(value));
  const centre = Math.log10(anchor > 0 ? anchor : (usable[0] ?? 1));
  const least = Math.log10(usable.reduce((a, b) => Math.min(a, b), Infinity));
  const most = Math.log10(usable.reduce((a, b) => Math.max(a, b), 0));
  const low = Math.floor(clamp(least, centre - MAX_DECADES_FROM_ANCHOR, centre - 1));
  const high = Math.ceil(clamp(most, centre + 0.1, centre + MAX_DECADES_FROM_ANCHOR));
  return { low, high, cutBelow: least < low, cutAbove: most > high };
}
