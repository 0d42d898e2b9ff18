// These bars show a tensor's absolute errors. Counts are logarithmic, so one stray element in
// millions is visible.

import type { Axis, Span, Tick } from "../shared/chart/axis";
import type { Bars } from "../shared/chart/bar-chart";
import {
  counted,
  formatCount,
  formatNumber,
  formatPowerOfTen,
  formatShare,
} from "../shared/format";
import { positions } from "../shared/numbers";
import type { Colour } from "../shared/theme";
import type { Detail } from "./data";

type Histogram = Detail["histogram"];

interface Bin {
  count: number;
  colour: Colour;
  meaning: string;
}

/** The bar of exact elements and a gap come before the bins of the errors. */
const FIRST_BIN = 2;
const GAP: Bin = { count: 0, colour: "muted", meaning: "" };

const totalOf = ({ exact, nonFinite, counts }: Histogram) =>
  counts.reduce((total, count) => total + count, exact + nonFinite);

export function histogramSummary(histogram: Histogram): string {
  const total = totalOf(histogram);
  if (histogram.nonFinite > 0) return `${formatCount(histogram.nonFinite)} not finite`;
  return `${counted(total, "element")}, ${formatShare(histogram.exact, total)} exact`;
}

export function histogramBars(histogram: Histogram): Bars {
  const bins = binsOf(histogram);
  const total = totalOf(histogram);
  const y = countAxis(Math.max(1, ...bins.map((bin) => bin.count)));
  return {
    label: "How many elements have an absolute error of each size",
    heights: bins.map(({ count }) => (count > 0 ? Math.log10(count) : y.min)),
    colours: bins.map((bin) => bin.colour),
    y,
    xTicks: (view, width) => errorTicks(histogram, view, width),
    tooltip: (bar) => {
      const { count, meaning } = [bins[bar], bins[bar - 1]].find((bin) => bin !== GAP) ?? GAP;
      return (
        <>
          <b>{meaning}</b>
          <p>
            {counted(count, "element")}, {formatShare(count, total)}
          </p>
        </>
      );
    },
  };
}

function binsOf({ exact, nonFinite, firstExponent, counts }: Histogram): Bin[] {
  const edge = (bin: number) => formatNumber(2 ** (firstExponent + bin));
  const sized = counts.map<Bin>((count, bin) => ({
    count,
    colour: "series-1",
    meaning: `Off by ${edge(bin)} to ${edge(bin + 1)}`,
  }));
  const broken: Bin[] = [GAP, { count: nonFinite, colour: "bad", meaning: "Not finite" }];
  const equal: Bin = { count: exact, colour: "muted", meaning: "Exactly equal" };
  return [equal, GAP, ...sized, ...(nonFinite > 0 ? broken : [])];
}

function countAxis(largest: number): Axis {
  const max = Math.max(1, Math.log10(largest) * 1.05);
  const step = Math.ceil(max / 6);
  const exponents = positions(Math.floor(max) + 1).filter((exponent) => exponent % step === 0);
  return {
    min: -max / 12,
    max,
    ticks: exponents.map((at) => ({ at, label: formatPowerOfTen(at) })),
  };
}

/** Returns ticks for zero and infinity, and as many powers of ten as fit between them. */
function errorTicks({ firstExponent, counts, nonFinite }: Histogram, view: Span, width: number) {
  const ticks: Tick[] = [{ at: 0, label: "0" }];
  const room = ((view.max - view.min) * 44) / width;
  const end = FIRST_BIN - 0.5 + counts.length;
  const limit = nonFinite > 0 ? Math.min(end, view.max - 0.5 - room) : end;
  const place = (decade: number) => FIRST_BIN - 0.5 + decade * Math.log2(10) - firstExponent;
  const firstDecade = Math.ceil(firstExponent * Math.log10(2));
  for (let decade = firstDecade; counts.length > 0 && place(decade) <= limit; decade++) {
    const at = place(decade);
    if (at - (ticks.at(-1)?.at ?? 0) >= room) ticks.push({ at, label: formatPowerOfTen(decade) });
  }
  if (ticks.length === 1 && counts.length > 0) {
    ticks.push({ at: end, label: formatNumber(2 ** (firstExponent + counts.length), 2) });
  }
  return nonFinite > 0 ? [...ticks, { at: view.max - 0.5, label: "∞" }] : ticks;
}
