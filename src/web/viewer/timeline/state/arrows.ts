// Which flows are drawn, and between which rows.

import type { CardId } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { joined, moved } from "../../shell/spans";
import type { Timeline } from "../timeline";
import type { Anchor, Pane } from "./pane";

export interface ArrowEnd extends Anchor {
  pane: Pane;
  /** In drawn time. */
  time: number;
}

export type Arrow = [from: ArrowEnd, to: ArrowEnd];

export function arrowsOfSelection(timeline: Timeline): Arrow[] {
  const { selection } = timeline;
  if (selection?.kind !== "slice" || !selection.detail) return [];
  const ends = selection.detail.flows.flatMap(({ from, to }) =>
    [from, to].flatMap(({ lane, depth, ts_ns }) => [lane, depth, ts_ns]),
  );
  return arrowsOf(timeline, selection.slice.card, ends);
}

export function arrowsOfTypes(timeline: Timeline): Arrow[] {
  return timeline.flows.flows.flatMap(({ card, ends }) => arrowsOf(timeline, card, ends));
}

/** For each card with expanded lanes on the screen, what is in view of it in its own time. */
export function viewsOfExpandedCards({ panes, offsets, range }: Timeline): Map<CardId, Span> {
  const views = new Map<CardId, Span>();
  for (const { node } of [panes.pinned, panes.main].flatMap((pane) => pane.rowsInView())) {
    if ((node.kind !== "thread" && node.kind !== "process") || views.has(node.card)) continue;
    const spans = offsets.shiftsOf(node.card).map((shift) => moved(range.span, -shift));
    views.set(node.card, spans.reduce(joined));
  }
  return views;
}

/**
 * `ends` are sixes of lane, depth and moment. A flow needs one end on its own lane; the other may
 * be on a collapsed one. A pinned lane gets its arrows as well as its original does.
 */
function arrowsOf(timeline: Timeline, card: CardId, ends: number[]): Arrow[] {
  const [inMain, inPinned] = [timeline.panes.main, timeline.panes.pinned].map((pane) =>
    endFinder(timeline, pane, card, ends),
  ) as [EndFinder, EndFinder];
  const arrows: Arrow[] = [];
  const add = (from: ArrowEnd | null, to: ArrowEnd | null) => {
    if (from && to && (from.isListed || to.isListed)) arrows.push([from, to]);
  };
  for (let at = 0; at < ends.length; at += 6) {
    const [from, to] = [inMain(at), inMain(at + 3)];
    const [pinnedFrom, pinnedTo] = [inPinned(at), inPinned(at + 3)];
    add(from, to);
    if (pinnedFrom?.isListed || pinnedTo?.isListed) add(pinnedFrom ?? from, pinnedTo ?? to);
  }
  return arrows;
}

/** More than any card has. A number is a much faster key than a string. */
const MOST_LANES = 2 ** 24;

type EndFinder = (at: number) => ArrowEnd | null;

/** Thousands of flows share a few rows, so each row is looked up once. */
function endFinder(timeline: Timeline, pane: Pane, card: CardId, ends: number[]): EndFinder {
  if (pane.rows.length === 0) return () => null;
  const rows = new Map<number, (Anchor & { shift: number }) | null>();
  const lookUp = (lane: number, depth: number) => {
    const thread = timeline.tree.thread({ card, lane });
    const anchor = thread && pane.anchorOf(thread, depth);
    return anchor ? { ...anchor, shift: timeline.shiftOf(card, lane) } : null;
  };
  return (at) => {
    const [lane = 0, depth = 0] = [ends[at], ends[at + 1]];
    const key = depth * MOST_LANES + lane;
    if (!rows.has(key)) rows.set(key, lookUp(lane, depth));
    const row = rows.get(key);
    if (!row) return null;
    return { pane, top: row.top, isListed: row.isListed, time: (ends[at + 2] ?? 0) + row.shift };
  };
}
