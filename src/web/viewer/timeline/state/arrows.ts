// Decides which flows are drawn, and between which rows.

import type { EntryId } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { joined, moved } from "../../shell/spans";
import type { Bundle } from "../requests/bundles";
import type { Anchor, Pane } from "./pane";
import { ROW_HEIGHT } from "./rows";
import type { Timeline } from "./timeline";

export interface ArrowEnd extends Anchor {
  pane: Pane;
  /** Add this to a time of its rank to get drawn time. */
  shift: number;
}

/** Holds a bundle of flows between two places on the screen. */
export interface Arrows {
  from: ArrowEnd;
  to: ArrowEnd;
  /** Pairs of start and end, in the time of the rank. */
  moments: number[];
}

/** More curves than this would look like a solid area, and take several frames to draw. */
const MAX_CURVES = 1200;

export function arrowsOfSelection(timeline: Timeline): Arrows[] {
  const { selection } = timeline;
  if (selection?.kind !== "slice" || !selection.detail) return [];
  const { card: entryId } = selection.slice;
  return selection.detail.flows.flatMap(({ from, to }) =>
    placed(timeline, { entryId, from, to, moments: [from.ts_ns, to.ts_ns] }),
  );
}

/** Returns the arrows in view. Bundles are sampled evenly, so a small one keeps all its flows. */
export function arrowsOfTypes(timeline: Timeline): Arrows[] {
  const all = timeline.flows.bundles
    .flatMap((bundle) => placed(timeline, bundle))
    .filter(reachesView)
    .map((arrows) => ({ arrows, starts: startsInView(arrows, timeline.view) }))
    .sort((a, b) => a.starts.length - b.starts.length);
  let room = MAX_CURVES;
  return all.map(({ arrows, starts }, done) => {
    const count = Math.min(starts.length, Math.max(1, Math.floor(room / (all.length - done))));
    room -= count;
    const moments: number[] = [];
    for (let taken = 0; taken < count; taken++) {
      const at = starts[Math.floor((taken * starts.length) / count)] ?? 0;
      moments.push(arrows.moments[at] ?? 0, arrows.moments[at + 1] ?? 0);
    }
    return { ...arrows, moments };
  });
}

/** Returns the visible span, in its own time, of each rank with expanded lanes on the screen. */
export function viewsOfExpandedRanks({ panes, offsets, range }: Timeline): Map<EntryId, Span> {
  const views = new Map<EntryId, Span>();
  for (const { node } of [panes.pinned, panes.main].flatMap((pane) => pane.rowsInView())) {
    if ((node.kind !== "thread" && node.kind !== "process") || views.has(node.entryId)) continue;
    const spans = offsets.shiftsOf(node.entryId).map((shift) => moved(range.span, -shift));
    views.set(node.entryId, spans.reduce(joined));
  }
  return views;
}

/**
 * A flow needs one end on its own lane; the other may be on a collapsed one. A pinned lane gets its
 * arrows as well as its original does.
 */
function placed(timeline: Timeline, { entryId, moments, ...rows }: Bundle): Arrows[] {
  const endsIn = (pane: Pane) =>
    [rows.from, rows.to].map(({ lane, depth }): ArrowEnd | undefined => {
      const thread = pane.rows.length > 0 && timeline.tree.thread({ card: entryId, lane });
      const anchor = thread && pane.anchorOf(thread, depth);
      return anchor ? { ...anchor, pane, shift: timeline.shiftOf(entryId, lane) } : undefined;
    });
  const between = (from?: ArrowEnd, to?: ArrowEnd) =>
    from && to && (from.isListed || to.isListed) ? [{ from, to, moments }] : [];
  const [from, to] = endsIn(timeline.panes.main);
  const [pinnedFrom, pinnedTo] = endsIn(timeline.panes.pinned);
  const isPinned = pinnedFrom?.isListed || pinnedTo?.isListed;
  return [...between(from, to), ...(isPinned ? between(pinnedFrom ?? from, pinnedTo ?? to) : [])];
}

/** Returns false if both ends are scrolled away on the same side. */
function reachesView({ from, to }: Arrows): boolean {
  const { scrollTop, height } = from.pane;
  const [upper, lower] = [Math.min(from.top, to.top), Math.max(from.top, to.top)];
  return from.pane !== to.pane || (lower + ROW_HEIGHT > scrollTop && upper < scrollTop + height);
}

/** The results are indices into `moments`. */
function startsInView({ from, to, moments }: Arrows, view: Span): number[] {
  const starts: number[] = [];
  for (let at = 0; at < moments.length; at += 2) {
    const start = (moments[at] ?? 0) + from.shift;
    const end = (moments[at + 1] ?? 0) + to.shift;
    if (Math.max(start, end) >= view.from_ns && Math.min(start, end) <= view.to_ns) starts.push(at);
  }
  return starts;
}
