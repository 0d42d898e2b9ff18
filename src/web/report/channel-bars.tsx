// These bars show a tensor's error per channel. The scale is linear, so that a bad channel stands
// out.

import { type Axis, countingTicks, roundValues } from "../shared/chart/axis";
import type { Bars } from "../shared/chart/bar-chart";
import { formatCount, formatNumber, formatRound } from "../shared/format";
import { positions } from "../shared/numbers";
import { toNumber } from "../shared/real";
import type { Detail } from "./data";
import { severity } from "./model";

type Channels = NonNullable<Detail["channels"]>;

/** A channel stands out if its error is this many times the median's. */
const OUTLIER_FACTOR = 4;
const MOST_NAMED = 3;

export function channelSummary({ channels, shape, axes }: Detail): string {
  if (!channels) return "";
  const axis = `axis ${axes[channels.axis] ?? channels.axis}`;
  const worst = outliers(channels.errors.map(toNumber).map(severity));
  if (worst.length === 0) return axis;
  const names = worst.slice(0, MOST_NAMED).map((run) => runName(channels, shape, run));
  return `${axis}, worst at ${names.join(", ")}${worst.length > MOST_NAMED ? ", …" : ""}`;
}

/** Returns them with the worst first. */
function outliers(errors: number[]): number[] {
  const errorOf = (run: number) => errors[run] ?? 0;
  const ranked = positions(errors.length).sort((a, b) => errorOf(b) - errorOf(a) || a - b);
  const median = errorOf(ranked[Math.floor(ranked.length / 2)] ?? 0);
  return ranked.filter((run) => errorOf(run) > OUTLIER_FACTOR * median);
}

export function channelBars(channels: Channels, shape: number[]): Bars {
  const errors = channels.errors.map(toNumber);
  const largest = Math.max(0, ...errors.filter(Number.isFinite));
  const y = errorAxis(largest, errors.every(Number.isFinite));
  const { width: run } = channels;
  return {
    label: "The error of each channel",
    heights: errors.map((error) => (Number.isFinite(error) ? error / (largest || 1) : y.max)),
    colours: errors.map((error) => (Number.isFinite(error) ? "series-1" : "bad")),
    y,
    xTicks: (view, width) =>
      countingTicks(view, width).map(({ at }) => ({ at, label: formatCount(at * run) })),
    tooltip: (bar) => (
      <>
        <b>
          {run > 1 ? "Channels" : "Channel"} {runName(channels, shape, bar)}
        </b>
        <p>Error {formatNumber(errors[bar] ?? Number.NaN)}</p>
      </>
    ),
  };
}

function runName({ axis, width }: Channels, shape: number[], run: number): string {
  const first = run * width;
  const last = Math.min(first + width, shape[axis] ?? Infinity) - 1;
  return last > first ? `${first} to ${last}` : String(first);
}

/** The axis counts in parts of the largest finite error. What is not finite has a tick above it. */
function errorAxis(largest: number, allFinite: boolean): Axis {
  const values = largest > 0 ? roundValues({ min: 0, max: largest * 1.05 }, 5) : [0];
  const ticks = values.map((value) => ({
    at: value && value / largest,
    label: formatRound(value),
  }));
  if (allFinite) return { min: 0, max: 1.05, ticks };
  return { min: 0, max: 1.25, ticks: [...ticks, { at: 1.25, label: "∞" }] };
}
