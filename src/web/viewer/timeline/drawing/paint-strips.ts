// Paints slices, thumbnails, previews and counters.

import type { Slices } from "../requests/pictures";
import type { Pane } from "../state/pane";
import { type Strip, stripsInView } from "../state/strips";
import { type Frame, hairlineOf, type Placement, yOf } from "./frame";
import { type Label, paintLabels } from "./labels";
import { paintCounter } from "./paint-counter";
import { colourIndexOf, type PixelColour } from "./palette";
import type { PixelLines } from "./pixel-lines";

const LABEL_PADDING = 3;
const MIN_LABELLED_PIXELS = 26;
/** A slice at least this wide gives up its last pixel, to stand apart from the next. */
const MIN_PARTED_PIXELS = 4;
const MIN_HIT_PIXELS = 2;
const PREVIEW_INSET = 4;
const MAX_BANDS = 6;

/** The cache is keyed by an answer's names, so that each name is hashed once. */
const colourIndices = new WeakMap<string[], Uint8Array>();

export function paintStrips(frame: Frame, pane: Pane, lines: PixelLines): void {
  const placements = stripsInView(frame.timeline, pane).flatMap((s) => place(frame, pane, s));
  const linesOf = ({ picture, height }: Placement) => (picture.samples ? height : MAX_BANDS);
  lines.begin(
    frame.width,
    placements.reduce((sum, placement) => sum + linesOf(placement), 0),
  );
  const labels: Label[] = [];
  for (const placement of placements) {
    const { kind } = placement.strip.source;
    if (kind === "counter") paintCounter(placement, lines);
    else if (kind === "preview") paintPreview(placement, lines);
    else paintBands(placement, lines, kind === "slices" ? labels : null);
  }
  lines.flush(frame.context);
  paintLabels(frame.context, labels, LABEL_PADDING * frame.ratio);
}

function place(frame: Frame, pane: Pane, strip: Strip): Placement[] {
  const { pictures, range } = frame.timeline;
  const picture = pictures.of(strip);
  if (!picture) return [];
  const top = yOf(frame, pane, strip.top);
  const height = yOf(frame, pane, strip.top + strip.height) - top - hairlineOf(frame);
  const from_ns = range.span.from_ns - strip.shift;
  return [{ frame, strip, picture, from_ns, scale: frame.ratio / range.nsPerPixel, top, height }];
}

function paintPreview(placement: Placement, lines: PixelLines): void {
  const { frame, picture, top, height } = placement;
  const inset = Math.round(PREVIEW_INSET * frame.ratio);
  const line = lines.take(top + inset, height - 2 * inset);
  const ink = frame.timeline.search ? frame.palette.dimmedPreview : frame.palette.preview;
  fillSpans(placement, line, picture.spans ?? [], ink, 1);
  fillHits(placement, line);
}

function paintBands(placement: Placement, lines: PixelLines, labels: Label[] | null): void {
  const { picture, top, height } = placement;
  const bands = picture.bands.slice(0, MAX_BANDS);
  const topOf = (band: number) => top + Math.round((height * band) / bands.length);
  bands.forEach((slices, band) => {
    const line = lines.take(topOf(band), topOf(band + 1) - topOf(band));
    fillSlices(placement, line, slices);
    fillHits(placement, line);
    finishWideSlices(placement, line, slices, labels);
  });
}

function fillSlices(placement: Placement, line: Uint32Array, slices: Slices): void {
  const pixelColourOf = colourChooser(placement);
  for (let at = 0; at < slices.length; at += 4) {
    const start = slices[at] ?? 0;
    fill(
      placement,
      line,
      start,
      start + (slices[at + 1] ?? 0),
      pixelColourOf(slices[at + 2] ?? 0),
      1,
    );
  }
}

/** Separates wide slices from their neighbours, and labels the visible part of each. */
function finishWideSlices(
  placement: Placement,
  line: Uint32Array,
  slices: Slices,
  labels: Label[] | null,
): void {
  const { frame, picture, from_ns, scale } = placement;
  const { ratio, width, palette } = frame;
  const pixelColourOf = colourChooser(placement);
  const middle = Math.round(placement.top + placement.height / 2 + ratio / 2);
  for (let at = 0; at < slices.length; at += 4) {
    const pixels = (slices[at + 1] ?? 0) * scale;
    if (pixels < MIN_PARTED_PIXELS * ratio || slices[at + 3] !== 1) continue;
    const start = ((slices[at] ?? 0) - from_ns) * scale;
    const left = Math.max(0, Math.floor(start));
    const right = Math.floor(start + pixels);
    if (right <= 0 || left >= width) continue;
    const end = Math.min(right, width);
    const isHit = line[(left + end) >> 1] === palette.hit.pixel;
    if (right <= width) line[right - 1] = 0;
    if (!labels || end - left < MIN_LABELLED_PIXELS * ratio) continue;
    const name = slices[at + 2] ?? 0;
    const colour = (isHit ? palette.hit : pixelColourOf(name)).label;
    labels.push({ text: picture.names[name] ?? "", colour, left, right: end, middle });
  }
}

function fillHits(placement: Placement, line: Uint32Array): void {
  const { frame, picture } = placement;
  if (!frame.timeline.search) return;
  const least = Math.round(MIN_HIT_PIXELS * frame.ratio);
  fillSpans(placement, line, picture.hits ?? [], frame.palette.hit, least);
}

function fillSpans(
  place: Placement,
  line: Uint32Array,
  spans: number[],
  ink: PixelColour,
  least: number,
) {
  for (let at = 0; at < spans.length; at += 2)
    fill(place, line, spans[at] ?? 0, spans[at + 1] ?? 0, ink, least);
}

/** Anything in view gets at least `least` pixels, even at the very end. */
function fill(
  { from_ns, scale }: Placement,
  line: Uint32Array,
  start: number,
  end: number,
  { pixel }: PixelColour,
  least: number,
): void {
  const left = Math.floor((start - from_ns) * scale);
  const right = Math.floor((end - from_ns) * scale);
  if (right < 0 || left > line.length) return;
  const first = Math.max(0, Math.min(left, line.length - least));
  const last = Math.min(line.length, Math.max(right, first + least));
  for (let x = first; x < last; x++) line[x] = pixel;
}

function colourChooser({
  frame,
  strip,
  picture: { names },
}: Placement): (name: number) => PixelColour {
  const { slices, overlap, dimmed } = frame.palette;
  if (frame.timeline.search) return () => dimmed;
  const indices = colourIndices.get(names) ?? Uint8Array.from(names, colourIndexOf);
  colourIndices.set(names, indices);
  const byName = (name: number) => slices[indices[name] ?? 0] ?? dimmed;
  const isOverlap = strip.node.kind === "thread" && strip.node.parent.process.role === "overlap";
  return isOverlap ? (name) => overlap.get(names[name] ?? "") ?? byName(name) : byName;
}
