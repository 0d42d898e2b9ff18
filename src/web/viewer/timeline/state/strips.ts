// A strip is what one picture from the server fills: one depth of a lane, a preview or a counter.

import { positions } from "../../../shared/numbers";
import type { RowSource } from "../../api/timeline";
import type { StripRequest } from "../requests/pictures";
import type { Pane } from "./pane";
import { type LaneLayout, partsOf } from "./parts";
import { isHeading, ROW_HEIGHT, type Row } from "./rows";
import type { LaneNode } from "./tree";

type StripLayout = LaneLayout & { hidesPython: boolean };

export interface Strip extends StripRequest {
  node: LaneNode;
  /** The distance from the top of the pane's rows. */
  top: number;
  height: number;
}

export function stripsInView(layout: StripLayout, pane: Pane, margin = 0): Strip[] {
  const [top, bottom] = [pane.scrollTop - margin, pane.scrollTop + pane.height + margin];
  return stripsBetween(layout, pane, top, bottom);
}

export function stripsBetween(layout: StripLayout, pane: Pane, top: number, bottom: number) {
  return pane.rowsBetween(top, bottom).flatMap((row) => stripsOf(layout, row, top, bottom));
}

function stripsOf(layout: StripLayout, row: Row, from: number, to: number): Strip[] {
  const { node } = row;
  if (node.kind === "hidden" || isHeading(row)) return [];
  const strip = (source: RowSource, shift: number, top = row.top, height = row.height): Strip => {
    const key = JSON.stringify([source, layout.hidesPython]);
    return { key, source, node, shift, top, height };
  };
  if (node.kind !== "thread" && node.kind !== "counter") {
    const parts = partsOf(layout, [node]);
    return parts.map(({ shift, ...lanes }) => strip({ kind: "preview", ...lanes }, shift));
  }

  const { entryId } = node;
  const shift = layout.offsets.shiftOf(entryId, node.parent.key);
  if (node.kind === "counter")
    return [strip({ kind: "counter", card: entryId, series: node.counter.series }, shift)];
  const { lane, depths } = node.lane;
  if (row.canOpen && !row.isOpen) return [strip({ kind: "thumbnail", card: entryId, lane }, shift)];

  const first = Math.max(0, Math.floor((from - row.top) / ROW_HEIGHT));
  const last = Math.min(depths - 1, Math.floor((to - row.top) / ROW_HEIGHT));
  return positions(last - first + 1)
    .map((at) => first + at)
    .map((depth) =>
      strip(
        { kind: "slices", card: entryId, lane, depth },
        shift,
        row.top + depth * ROW_HEIGHT,
        ROW_HEIGHT,
      ),
    );
}
