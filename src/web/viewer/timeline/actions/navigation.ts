// These actions go to slices and times.

import type { EntryId } from "../../api/profile";
import type { Slice, Span } from "../../api/timeline";
import type { Session, WantedPlace } from "../../shell/session";
import { lengthOf, middleOf, moved, spanOf } from "../../shell/spans";
import { TIMELINE } from "../../strings/timeline";
import { rankKey } from "../state/node-keys";
import { isSameSlice, refOf } from "../state/selector";
import type { Timeline } from "../state/timeline";
import type { ThreadNode } from "../state/tree";
import { groupOf, lanesOfGroup } from "./lanes";

/** A jump zooms in on a target that is narrower than this. */
const NOTICEABLE_PIXELS = 4;
/** The target then takes this share of the width. */
const ZOOMED_SHARE = 0.1;
/** A span of time takes this share, so that its slices can be read. */
const SPAN_SHARE = 0.5;

export async function showSlice(timeline: Timeline, slice: Slice): Promise<void> {
  const details = timeline.selector.selectSlice(slice);
  await timeline.outlines.load([slice.card]);
  if (timeline.selector.slice === slice) {
    showRowOf(timeline, slice);
    showSpan(timeline, timeline.drawnSpanOf(slice));
  }
  await details;
}

/** Parsing may take minutes, so the jump is dropped if the user selects something meanwhile. */
export async function showPlace(
  timeline: Timeline,
  { place, withPeers, isSpan }: WantedPlace,
): Promise<void> {
  const { session, server } = timeline;
  const { card: entryId } = place;
  const isLatest = timeline.selector.beginChoice();
  if (session.rank(entryId)?.is_parsed === false) {
    showRank(timeline, entryId);
    await parsed(session, entryId);
  }
  const origin = session.rank(entryId)?.timeline?.origin_ns;
  if (origin === undefined) return timeline.notice.show(TIMELINE.notices.noTimeline);
  const [slice] = await Promise.all([
    isSpan ? null : server.ask("slice/locate", place),
    timeline.outlines.load([entryId]),
  ]);
  if (!isLatest()) return;
  if (slice) return withPeers ? showAmongPeers(timeline, slice) : showSlice(timeline, slice);

  const start_ns = Number(BigInt(place.raw_ns) - BigInt(origin));
  const span = spanOf({ start_ns, dur_ns: place.dur_ns ?? 0 });
  const drawn = moved(span, timeline.shiftOf(entryId, place.lane));
  showRank(timeline, entryId);
  scrollToRank(timeline, entryId);
  timeline.selector.selectArea({ span: drawn, keys: keysOfRank(timeline, entryId) });
  if (isSpan && lengthOf(drawn) > 0) timeline.range.fit(drawn, SPAN_SHARE);
  else showSpan(timeline, drawn);
}

export function fitSelection({ selector, range }: Timeline): void {
  const { span } = selector;
  if (span && lengthOf(span) > 0) range.fit(span);
  else if (span) range.centre(span);
}

/** Centres the selection, or fits it if it is centred already. */
export function centreOrFit(timeline: Timeline): void {
  const { selector, range } = timeline;
  if (!selector.span) return;
  if (selector.slice) showRowOf(timeline, selector.slice);
  const before = middleOf(range.span);
  range.centre(selector.span);
  if (Math.abs(middleOf(range.span) - before) < range.nsPerPixel) fitSelection(timeline);
}

/** Selects the slice's time on all lanes of its rank, to show what else ran meanwhile. */
export function selectRangeOfSlice(timeline: Timeline): void {
  const { slice, span } = timeline.selector;
  if (!slice || !span) return;
  const source = timeline.tree.thread(slice)?.key;
  timeline.selector.selectArea({ span, keys: keysOfRank(timeline, slice.card), source });
}

export async function stepAlongLane(timeline: Timeline, step: 1 | -1): Promise<void> {
  const { selector, server, range } = timeline;
  const { slice } = selector;
  const next = slice && (await server.ask("slice/step", { ...refOf(slice), step }));
  if (!next || selector.slice !== slice) return;
  void selector.selectSlice(next);
  range.bringIntoView(timeline.drawnSpanOf(next));
}

/** Selects the lane's slice that is nearest to the start of the view, or with -1 to its end. */
export async function enterLane(timeline: Timeline, thread: ThreadNode, step: 1 | -1) {
  const { entryId, lane } = thread;
  const { range, selector } = timeline;
  const edge = step > 0 ? range.span.from_ns : range.span.to_ns;
  const ts_ns = Math.round(edge - timeline.shiftOf(entryId, lane.lane));
  const reach_ns = Math.abs(ts_ns) + lane.last_ns;
  const request = { card: entryId, lane: lane.lane, depth: 0, ts_ns, reach_ns };
  const isLatest = selector.beginChoice();
  const slice = await timeline.server.ask("slice/pick", request);
  if (!slice || !isLatest()) return;
  void selector.selectSlice(slice);
  showRowOf(timeline, slice);
  range.bringIntoView(timeline.drawnSpanOf(slice));
}

/** Returns the slices that the selected slice's flows come from, or lead to. */
export function flowEnds({ selection }: Timeline, end: "from" | "to"): Slice[] {
  if (selection?.kind !== "slice") return [];
  return (selection.detail?.flows ?? [])
    .filter((flow) => isSameSlice(flow.from, selection.slice) === (end === "to"))
    .map((flow) => ({ ...refOf(flow[end]), dur_ns: flow[end].dur_ns, name: flow[end].name }));
}

export function followFlow(timeline: Timeline, end: "from" | "to"): void {
  const [slice] = flowEnds(timeline, end);
  if (slice) void showSlice(timeline, slice);
}

/** Scrolls the slice's rank below the pinned group, to show what it did while the others waited. */
async function showAmongPeers(timeline: Timeline, slice: Slice): Promise<void> {
  const { tree, arrangement, selector } = timeline;
  const group = groupOf(tree.thread(slice));
  const [peers] = await Promise.all([
    group ? lanesOfGroup(timeline, group) : [],
    showSlice(timeline, slice),
  ]);
  if (peers.length < 2 || selector.slice !== slice) return;
  arrangement.pinPeers(peers);
  showRowOf(timeline, slice);
  scrollToRank(timeline, slice.card);
}

function showRowOf({ tree, arrangement, panes }: Timeline, slice: Slice): void {
  const thread = tree.thread(slice);
  if (!thread) return;
  const showing = [panes.pinned, panes.main].find((pane) => {
    const row = pane.row(thread.key);
    return row && (row.isOpen || !row.canOpen);
  });
  if (!showing) arrangement.reveal(thread);
  const pane = showing ?? panes.main;
  pane.bringIntoView(pane.anchorOf(thread, slice.depth)?.top ?? 0);
}

function showRank({ tree, arrangement, panes }: Timeline, entryId: EntryId): void {
  const node = tree.rank(entryId);
  if (!node) return;
  arrangement.reveal(node);
  panes.main.bringIntoView(panes.main.row(node.key)?.top ?? 0);
}

function scrollToRank({ panes: { main } }: Timeline, entryId: EntryId): void {
  main.scrollTo(main.row(rankKey(entryId))?.top ?? main.scrollTop);
}

function showSpan({ range }: Timeline, span: Span): void {
  const pixels = lengthOf(span) / range.nsPerPixel;
  if (pixels > 0 && pixels < NOTICEABLE_PIXELS) range.fit(span, ZOOMED_SHARE);
  else range.bringIntoView(span);
}

function keysOfRank({ tree }: Timeline, entryId: EntryId): Set<string> {
  return new Set(tree.processesOf(entryId).map(({ key }) => key));
}

/** Resolves when the rank is parsed, or its parsing has failed. */
async function parsed(session: Session, entryId: EntryId): Promise<void> {
  await session.parse([entryId]);
  const isUnderWay = () => session.status.parsing.some((entry) => entry.card === entryId);
  if (!isUnderWay()) return;
  await new Promise<void>((resolve) => {
    const stop = session.subscribe(() => {
      if (isUnderWay()) return;
      stop();
      resolve();
    });
  });
}
