// A counter as bars: solid up to the least value within a pixel, and lighter up to the greatest.

import type { Placement } from "./paint-strips";
import type { PixelLines } from "./pixel-lines";

const HEADROOM = 3;

interface Columns {
  least: Float64Array;
  greatest: Float64Array;
}

export function paintCounter(placement: Placement, lines: PixelLines): void {
  const { frame, strip, top, height } = placement;
  if (strip.node.kind !== "counter" || !placement.picture.samples) return;
  const { width, palette, timeline } = frame;
  const { min, max } = strip.node.counter;
  const floor = Math.min(0, min);
  const room = height - Math.round(HEADROOM * frame.ratio);
  const barOf = (value: number) =>
    Math.max(1, Math.round((room * (value - floor)) / (max - floor || 1)));
  const inks = timeline.search ? [palette.dimmed] : [palette.counter, palette.counterPeak];
  const [solid = 0, light = solid] = inks.map(({ pixel }) => pixel);

  const { least, greatest } = columnsOf(placement);
  const pixels = lines.take(top, height, height);
  for (let x = 0; x < width; x++) {
    const [low = 0, high = 0] = [least[x], greatest[x]];
    if (low > high) continue;
    const [solidBar, bar] = [barOf(low), Math.min(height, barOf(high))];
    for (let up = 1; up <= bar; up++)
      pixels[(height - up) * width + x] = up <= solidBar ? solid : light;
  }
}

/** A value holds until the next sample, and the last one until the card's end. */
function columnsOf({ frame, strip, picture, from_ns, scale }: Placement): Columns {
  const { width, timeline } = frame;
  const least = new Float64Array(width).fill(Infinity);
  const greatest = new Float64Array(width).fill(-Infinity);
  const cover = (first: number, last: number, low: number, high: number) => {
    for (let x = Math.max(0, first); x <= Math.min(last, width - 1); x++) {
      least[x] = Math.min(least[x] ?? low, low);
      greatest[x] = Math.max(greatest[x] ?? high, high);
    }
  };
  const columnOf = (time: number) => Math.floor((time - from_ns) * scale);
  const samples = picture.samples ?? [];
  const end = timeline.session.card(strip.source.card)?.timeline?.last_ns ?? 0;
  for (let at = 0; at < samples.length; at += 4) {
    const x = columnOf(samples[at] ?? 0);
    const own = x === width ? width - 1 : x;
    const held = samples[at + 3] ?? 0;
    cover(own, own, samples[at + 1] ?? 0, samples[at + 2] ?? 0);
    cover(x + 1, columnOf(samples[at + 4] ?? end) - 1, held, held);
  }
  return { least, greatest };
}
