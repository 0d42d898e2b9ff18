// These actions on lanes involve several ranks, or need the server.

import type { EntryId } from "../../api/profile";
import type { LaneGroup, Slice } from "../../api/timeline";
import type { PaneName } from "../state/arrangement";
import { partsOf } from "../state/parts";
import type { Timeline } from "../state/timeline";
import { type LaneNode, type RankNode, selfAndAncestors } from "../state/tree";

export const groupOf = (node: LaneNode | undefined): LaneGroup | null =>
  node?.kind === "thread" ? node.lane.group : null;

export function parsedRanks({ tree }: Timeline): EntryId[] {
  return tree.ranks.filter(({ facts }) => facts.timeline).map(({ entryId }) => entryId);
}

export function unparsedRanks({ tree }: Timeline): EntryId[] {
  return tree.ranks.filter(({ facts }) => !facts.is_parsed).map(({ entryId }) => entryId);
}

/** A user who parses a single rank wants to look at it, so it is opened too. */
export function parseAndOpen({ session, arrangement }: Timeline, pane: PaneName, node: RankNode) {
  arrangement.setOpen(pane, node.key, true);
  return session.parse([node.entryId]);
}

/** Returns the processes of the ranks and their lanes, as far as they are loaded. */
export function lanesOf({ tree }: Timeline, entryIds: EntryId[]): LaneNode[] {
  return entryIds
    .flatMap((entryId) => tree.processesOf(entryId))
    .flatMap((p) => [p, ...p.children]);
}

/** Returns the keys of the group's lanes on the parsed ranks. */
export function lanesOfGroup(timeline: Timeline, group: LaneGroup): Promise<string[]> {
  const members = new Set(group.cards);
  const entryIds = parsedRanks(timeline).filter(
    (entryId) => members.size === 0 || members.has(entryId),
  );
  return keysWhere(timeline, entryIds, (node) => groupOf(node)?.key === group.key);
}

export async function pinGroup(timeline: Timeline, group: LaneGroup): Promise<void> {
  timeline.arrangement.pin(await lanesOfGroup(timeline, group));
}

export function unpinGroup({ arrangement, tree }: Timeline, group: LaneGroup): void {
  arrangement.unpin(arrangement.pins.filter((key) => groupOf(tree.find(key))?.key === group.key));
}

export async function pinSameName(timeline: Timeline, like: LaneNode): Promise<void> {
  const path = (node: LaneNode) => String(namesInRank(node));
  const keys = await keysWhere(timeline, timeline.shownRanks, (node) => path(node) === path(like));
  timeline.arrangement.pin(keys);
}

/** Gives a path such as "rank 3 / Python / Thread 1". */
export function pathOf({ tree }: Timeline, node: LaneNode & { entryId: EntryId }): string {
  return [tree.rank(node.entryId)?.name, ...namesInRank(node)].join(" / ");
}

export function showInEventsView(timeline: Timeline, node: LaneNode & { entryId: EntryId }): void {
  const { key, entryId } = node;
  const lanes = partsOf(timeline, [node]).flatMap((part) => part.lanes ?? []);
  const scope = node.kind === "rank" ? { card: entryId } : { card: entryId, lanes };
  timeline.selector.setEventLanes({ key, label: pathOf(timeline, node), scope });
}

/** Depths change with the layout, so the marked slices are looked up again. */
export async function setHidesPython(timeline: Timeline, hidesPython: boolean): Promise<void> {
  const { selector, server, arrangement } = timeline;
  const marked = [selector.slice, selector.base];
  if (selector.slice) selector.clear();
  selector.setBase(null);
  server.hidesPython = hidesPython;
  arrangement.refresh();
  const isLatest = selector.beginChoice();
  const [slice, base] = await Promise.all(marked.map((old) => old && findAgain(timeline, old)));
  if (base) selector.setBase(base);
  if (slice && isLatest()) await selector.selectSlice(slice);
}

async function findAgain({ session, server }: Timeline, slice: Slice): Promise<Slice | null> {
  const { card: entryId, lane, name, start_ns, dur_ns } = slice;
  const raw_ns = String(BigInt(session.rank(entryId)?.timeline?.origin_ns ?? 0) + BigInt(start_ns));
  const found = await server.ask("slice/locate", { card: entryId, lane, name, raw_ns, dur_ns });
  return found?.name === name ? found : null;
}

function namesInRank(node: LaneNode): string[] {
  const inRank = selfAndAncestors(node).filter((each) => "entryId" in each && each.kind !== "rank");
  return inRank.map(({ name }) => name).reverse();
}

async function keysWhere(
  timeline: Timeline,
  entryIds: EntryId[],
  test: (node: LaneNode) => boolean,
) {
  await timeline.outlines.load(entryIds);
  return lanesOf(timeline, entryIds)
    .filter(test)
    .map(({ key }) => key);
}
