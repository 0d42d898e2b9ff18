// Ranks and processes can have different offsets, so a drawn time is a timestamp only together with
// a lane. These functions decide which lane the user means by a new marker.

import type { Span } from "../../api/timeline";
import { lengthOf } from "../../shell/spans";
import type { Area } from "../state/selector";
import type { Timeline } from "../state/timeline";
import { type LaneNode, selfAndAncestors } from "../state/tree";

/** `pointed` is the lane under the pointer, if any. */
export function markMoment(timeline: Timeline, time: number, pointed?: LaneNode): Promise<void> {
  const { slice } = timeline.selector;
  const selected = slice ? timeline.tree.thread(slice) : undefined;
  return addAmong(timeline, [pointed?.key, selected?.key], { from_ns: time, to_ns: time });
}

export function markArea(timeline: Timeline, area: Area): Promise<void> {
  const isInArea = (node: LaneNode) => selfAndAncestors(node).some(({ key }) => area.keys.has(key));
  const inView = lanesInView(timeline).filter(isInArea);
  return addAmong(
    timeline,
    [area.source, ...inView.map(({ key }) => key), ...area.keys],
    area.span,
  );
}

const lanesInView = ({ panes }: Timeline): LaneNode[] =>
  [panes.pinned, panes.main]
    .flatMap((pane) => pane.rowsInView())
    .flatMap(({ node }) => (node.kind === "hidden" ? [] : [node]));

/** The marker goes to the first lane whose rank has data at that time, or else to the first lane. */
function addAmong(timeline: Timeline, preferred: (string | undefined)[], span: Span) {
  const { offsets, markers, shownRanks } = timeline;
  const keys = [...preferred, ...lanesInView(timeline).map(({ key }) => key), ...shownRanks];
  const bases = keys.flatMap((key) => offsets.timeBaseOf(String(key)) ?? []);
  const base = bases.find((one) => offsets.hasDataAt(one, span.from_ns)) ?? bases[0];
  if (!base) return Promise.resolve();
  return markers.add(base, span.from_ns, lengthOf(span) > 0 ? span.to_ns : undefined);
}
