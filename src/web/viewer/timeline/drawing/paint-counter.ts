// A counter's bars are solid up to the least value in a pixel, and lighter up to the greatest.

import type { Counter } from "../../api/timeline";
import type { Placement } from "./frame";
import type { PixelLines } from "./pixel-lines";

const HEADROOM = 3;

/** Holds the heights in pixels for each column of the canvas. `greatest` is 0 without a value. */
interface Bars {
  least: Uint16Array;
  greatest: Uint16Array;
}

export function paintCounter(placement: Placement, lines: PixelLines): void {
  const { frame, strip, top, height } = placement;
  if (strip.node.kind !== "counter" || !placement.picture.samples) return;
  const { width, palette, timeline } = frame;
  const solid = (timeline.search ? palette.dimmed : palette.counter).pixel;
  const light = (timeline.search ? palette.dimmed : palette.counterPeak).pixel;
  const { least, greatest } = barsOf(placement, strip.node.counter);
  const pixels = lines.take(top, height, height);
  for (let x = 0; x < width; x++) {
    const bar = greatest[x] ?? 0;
    const solidBar = least[x] ?? 0;
    for (let up = 1; up <= bar; up++)
      pixels[(height - up) * width + x] = up <= solidBar ? solid : light;
  }
}

/** A value lasts until the next sample, and the last value until the rank's end. */
function barsOf(placement: Placement, { min, max }: Counter): Bars {
  const { frame, strip, picture, from_ns, scale, height } = placement;
  const { width, timeline } = frame;
  const floor = Math.min(0, min);
  const pixelsPerUnit = (height - Math.round(HEADROOM * frame.ratio)) / (max - floor || 1);
  const barOf = (value = 0) => Math.max(1, Math.round((value - floor) * pixelsPerUnit));
  const columnOf = (time = 0) => Math.floor((time - from_ns) * scale);

  const least = new Uint16Array(width).fill(height);
  const greatest = new Uint16Array(width);
  const cover = (first: number, last: number, low: number, high: number) => {
    for (let x = Math.max(0, first); x <= last && x < width; x++) {
      least[x] = Math.min(least[x] ?? 0, low);
      greatest[x] = Math.max(greatest[x] ?? 0, high);
    }
  };
  const samples = picture.samples ?? [];
  const end = timeline.session.rank(strip.source.card)?.timeline?.last_ns;
  for (let at = 0; at < samples.length; at += 4) {
    const x = columnOf(samples[at]);
    const own = x === width ? width - 1 : x;
    const held = barOf(samples[at + 3]);
    cover(own, own, barOf(samples[at + 1]), barOf(samples[at + 2]));
    cover(x + 1, columnOf(samples[at + 4] ?? end) - 1, held, held);
  }
  return { least, greatest };
}
