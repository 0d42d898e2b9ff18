// A strip is what one picture from the server fills: one depth of a lane, a preview or a counter.

import { positions } from "../../../shared/numbers";
import type { CardId } from "../../api/profile";
import type { Timeline } from "../timeline";
import type { Pane } from "./pane";
import { partsOf } from "./parts";
import { isHeading, ROW_HEIGHT, type Row } from "./rows";
import type { LaneNode } from "./tree";

export type Source = { card: CardId } & (
  | { kind: "slices"; lane: number; depth: number }
  | { kind: "thumbnail"; lane: number }
  | { kind: "preview"; lanes?: number[] }
  | { kind: "counter"; series: number }
);

export interface Strip {
  key: string;
  source: Source;
  node: LaneNode;
  /** Add this to a time of its rank to get drawn time. */
  shift: number;
  /** The distance from the top of the pane's rows. */
  top: number;
  height: number;
}

export function stripsInView(timeline: Timeline, pane: Pane, margin = 0): Strip[] {
  const [top, bottom] = [pane.scrollTop - margin, pane.scrollTop + pane.height + margin];
  return stripsBetween(timeline, pane, top, bottom);
}

export function stripsBetween(timeline: Timeline, pane: Pane, top: number, bottom: number) {
  return pane.rowsBetween(top, bottom).flatMap((row) => stripsOf(timeline, row, top, bottom));
}

function stripsOf(timeline: Timeline, row: Row, from: number, to: number): Strip[] {
  const { node } = row;
  if (node.kind === "hidden" || isHeading(row)) return [];
  const strip = (source: Source, shift: number, top = row.top, height = row.height): Strip => {
    const key = JSON.stringify([source, timeline.hidesPython]);
    return { key, source, node, shift, top, height };
  };
  if (node.kind !== "thread" && node.kind !== "counter") {
    const parts = partsOf(timeline, [node]);
    return parts.map(({ shift, ...lanes }) => strip({ kind: "preview", ...lanes }, shift));
  }

  const { card } = node;
  const shift = timeline.offsets.shiftOf(card, node.parent.key);
  if (node.kind === "counter")
    return [strip({ kind: "counter", card, series: node.counter.series }, shift)];
  const { lane, depths } = node.lane;
  if (row.canOpen && !row.isOpen) return [strip({ kind: "thumbnail", card, lane }, shift)];

  const first = Math.max(0, Math.floor((from - row.top) / ROW_HEIGHT));
  const last = Math.min(depths - 1, Math.floor((to - row.top) / ROW_HEIGHT));
  return positions(last - first + 1)
    .map((at) => first + at)
    .map((depth) =>
      strip({ kind: "slices", card, lane, depth }, shift, row.top + depth * ROW_HEIGHT, ROW_HEIGHT),
    );
}
