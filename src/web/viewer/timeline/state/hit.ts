// Finds what is drawn at a point. It uses the loaded pictures, so hovering never waits.

import type { Slice } from "../../api/timeline";
import type { Slices } from "../requests/pictures";
import type { Pane } from "./pane";
import { type Strip, stripsBetween } from "./strips";
import type { Timeline } from "./timeline";

/** A slice that is narrower than the pointer can be hit from this far. */
const REACH_PIXELS = 3;

export type Hit = { strip: Strip } & (
  | { kind: "slices"; start_ns: number; dur_ns: number; name: string; count: number }
  | { kind: "sample"; least: number; greatest: number }
);

/** `y` counts from the top of the pane's rows. */
export function hitAt(timeline: Timeline, pane: Pane, x: number, y: number): Hit | null {
  const [strip] = stripsBetween(timeline, pane, y, y);
  const picture = strip && timeline.pictures.of(strip);
  if (!picture) return null;
  const time = timeline.range.timeAt(x) - strip.shift;
  const { nsPerPixel } = timeline.range;
  if (picture.samples) return sampleAt(strip, picture.samples, time, nsPerPixel);

  const { bands, names } = picture;
  const band = bands[Math.floor(((y - strip.top) / strip.height) * bands.length)] ?? [];
  const nearest = nearestIn(band, time, REACH_PIXELS * nsPerPixel);
  if (nearest === null) return null;
  const [start_ns = 0, dur_ns = 0, name = 0, count = 1] = band.slice(nearest, nearest + 4);
  return { kind: "slices", strip, start_ns, dur_ns, name: names[name] ?? "", count };
}

/** Finds the slice at a point. Among merged slices, only the server can find it. */
export async function sliceAt(
  timeline: Timeline,
  pane: Pane,
  x: number,
  y: number,
): Promise<Slice | null> {
  const [strip] = stripsBetween(timeline, pane, y, y);
  if (strip?.source.kind !== "slices") return null;
  const { card: entryId, lane, depth } = strip.source;
  const hit = timeline.pictures.isBusy ? null : hitAt(timeline, pane, x, y);
  if (hit?.kind === "slices" && hit.count === 1)
    return {
      card: entryId,
      lane,
      depth,
      start_ns: hit.start_ns,
      dur_ns: hit.dur_ns,
      name: hit.name,
    };
  const { range, server } = timeline;
  const ts_ns = Math.round(range.timeAt(x) - strip.shift);
  const reach_ns = Math.round(REACH_PIXELS * range.nsPerPixel);
  return (await server.ask("slice/pick", { card: entryId, lane, depth, ts_ns, reach_ns })) ?? null;
}

function nearestIn(slices: Slices, time: number, reach: number): number | null {
  let nearest: number | null = null;
  let least = reach;
  for (let at = 0; at < slices.length; at += 4) {
    const start = slices[at] ?? 0;
    const distance = Math.max(0, start - time, time - start - (slices[at + 1] ?? 0));
    if (distance <= least) [nearest, least] = [at, distance];
  }
  return nearest;
}

function sampleAt(strip: Strip, samples: number[], time: number, nsPerPixel: number): Hit | null {
  let at = samples.length - 4;
  while (at >= 0 && (samples[at] ?? 0) > time) at -= 4;
  if (at < 0) return null;
  const [moment = 0, least = 0, greatest = 0, last = 0] = samples.slice(at, at + 4);
  if (time - moment <= nsPerPixel) return { kind: "sample", strip, least, greatest };
  return { kind: "sample", strip, least: last, greatest: last };
}
