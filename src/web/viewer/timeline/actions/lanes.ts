// These actions on lanes involve several ranks, or need the server.

import type { CardId } from "../../api/profile";
import type { LaneGroup, Slice } from "../../api/timeline";
import type { PaneName } from "../state/arrangement";
import { partsOf } from "../state/parts";
import { type CardNode, type LaneNode, lineOf } from "../state/tree";
import type { Timeline } from "../timeline";

export const groupOf = (node: LaneNode | undefined): LaneGroup | null =>
  node?.kind === "thread" ? node.lane.group : null;

export function parsedCards({ tree }: Timeline): CardId[] {
  return tree.cards.filter(({ facts }) => facts.timeline).map(({ card }) => card);
}

export function unparsedCards({ tree }: Timeline): CardId[] {
  return tree.cards.filter(({ facts }) => !facts.is_parsed).map(({ card }) => card);
}

/** A user who parses a single rank wants to look at it, so it is opened too. */
export function parseAndOpen({ session, arrangement }: Timeline, pane: PaneName, node: CardNode) {
  arrangement.setOpen(pane, node.key, true);
  return session.parse([node.card]);
}

/** Returns the processes of the ranks and their lanes, as far as they are loaded. */
export function lanesOf({ tree }: Timeline, cards: CardId[]): LaneNode[] {
  return cards.flatMap((card) => tree.processesOf(card)).flatMap((p) => [p, ...p.children]);
}

/** Returns the keys of the group's lanes on the parsed ranks. */
export function lanesOfGroup(timeline: Timeline, group: LaneGroup): Promise<string[]> {
  const members = new Set(group.cards);
  const cards = parsedCards(timeline).filter((card) => members.size === 0 || members.has(card));
  return keysWhere(timeline, cards, (node) => groupOf(node)?.key === group.key);
}

export async function pinGroup(timeline: Timeline, group: LaneGroup): Promise<void> {
  timeline.arrangement.pin(await lanesOfGroup(timeline, group));
}

export function unpinGroup({ arrangement, tree }: Timeline, group: LaneGroup): void {
  arrangement.unpin(arrangement.pins.filter((key) => groupOf(tree.find(key))?.key === group.key));
}

export async function pinSameName(timeline: Timeline, like: LaneNode): Promise<void> {
  const path = (node: LaneNode) => String(namesInCard(node));
  const keys = await keysWhere(timeline, timeline.shownCards, (node) => path(node) === path(like));
  timeline.arrangement.pin(keys);
}

/** Gives a path such as "rank 3 / Python / Thread 1". */
export function pathOf({ tree }: Timeline, node: LaneNode & { card: CardId }): string {
  return [tree.card(node.card)?.name, ...namesInCard(node)].join(" / ");
}

export function showInEventsView(timeline: Timeline, node: LaneNode & { card: CardId }): void {
  const { key, card } = node;
  const lanes = partsOf(timeline, [node]).flatMap((part) => part.lanes ?? []);
  const scope = node.kind === "card" ? { card } : { card, lanes };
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
  const { card, lane, name, start_ns, dur_ns } = slice;
  const raw_ns = String(BigInt(session.card(card)?.timeline?.origin_ns ?? 0) + BigInt(start_ns));
  const found = await server.ask("slice/locate", { card, lane, name, raw_ns, dur_ns });
  return found?.name === name ? found : null;
}

function namesInCard(node: LaneNode): string[] {
  const inCard = lineOf(node).filter((each) => "card" in each && each.kind !== "card");
  return inCard.map(({ name }) => name).reverse();
}

async function keysWhere(timeline: Timeline, cards: CardId[], test: (node: LaneNode) => boolean) {
  await timeline.outlines.load(cards);
  return lanesOf(timeline, cards)
    .filter(test)
    .map(({ key }) => key);
}
