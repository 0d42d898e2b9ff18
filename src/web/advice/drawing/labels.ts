// These functions shorten the text of boxes so that it fits.

import type { Point } from "../../shared/geometry";
import { countPassing } from "../../shared/numbers";
import { type Cell, NO_GROUP } from "../layout/grid";
import { BOX_HEIGHT, type Layout, MIN_GAP } from "../layout/layout";
import { type Box, isInner, type PlacedWire } from "../state/diagram";
import { shapeOf } from "../state/units";

/** These fonts must match drawing.css. */
export const FONTS = {
  title: "600 11px system-ui, sans-serif",
  name: "10px system-ui, sans-serif",
  small: "9px system-ui, sans-serif",
};
export const TEXT_INSET = 6;
export const FUSED_TAG = "fused";

const FUSED_TAG_WIDTH = 32;
/** No box has room for more characters, so no more are measured. */
const MAX_CHARACTERS = 80;

const measurer = document.createElement("canvas").getContext("2d");
const cache = new WeakMap<Box, { title: string; name: string }>();

export function labelsOf(box: Box): { title: string; name: string } {
  const room = box.width - 2 * TEXT_INSET;
  const labels = cache.get(box) ?? {
    title: fit(box.title, FONTS.title, room - (box.fused ? FUSED_TAG_WIDTH : 0), 1),
    // Names may differ at either end, so both ends are kept.
    name: fit(box.name, FONTS.name, room, 0.6),
  };
  cache.set(box, labels);
  return labels;
}

/** Shows a tensor's shape on a small background over its wire. */
export interface ShapeLabel extends Point {
  text: string;
  width: number;
  /** The group whose frame it is in. */
  group: number;
}

export const LABEL_HEIGHT = 11;

/** Returns a label below each box that `wires` leave, unless a blocked edge's sign may be there. */
export function shapeLabels(layout: Layout, wires: PlacedWire[]): ShapeLabel[] {
  const labels = new Map<Cell, ShapeLabel>();
  for (const wire of wires) {
    const [{ from, to }, text] = [wire.route, shapeOf(wire.tensors[0] ?? "")];
    const isFramed = isInner(wire) && to.x === from.x;
    if (text === "" || (labels.has(from) && !isFramed)) continue;
    labels.set(from, {
      text,
      x: from.x,
      y: layout.top(from.row) + BOX_HEIGHT + MIN_GAP / 2 - 1,
      width: widthOf(text, FONTS.small) + 4,
      group: isFramed ? from.group : NO_GROUP,
    });
  }
  for (const { blocked, route } of wires) if (blocked) labels.delete(route.from);
  return [...labels.values()];
}

export const tooltipOf = ({ title, name }: Box): string => `${title}\n${name}`;

function widthOf(text: string, font: string): number {
  if (!measurer) return 0;
  measurer.font = font;
  return measurer.measureText(text).width;
}

/** `startShare` is the share of the kept characters that come before the ellipsis. */
function fit(text: string, font: string, room: number, startShare: number): string {
  const fits = (candidate: string) => widthOf(candidate, font) <= room;
  if (text.length <= MAX_CHARACTERS && fits(text)) return text;
  const characters = [...text];
  function cutTo(count: number): string {
    const start = Math.ceil(count * startShare);
    const end = characters.slice(characters.length - (count - start));
    return `${characters.slice(0, start).join("")}…${end.join("")}`;
  }
  const most = Math.min(characters.length - 1, MAX_CHARACTERS);
  return cutTo(countPassing(most, (count) => fits(cutTo(count + 1))));
}
