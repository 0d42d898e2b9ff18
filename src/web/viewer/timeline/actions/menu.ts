// Builds the menu's items for a slice, for a lane, and for any place.

import { copyText } from "../../../shared/clipboard";
import type { LaneGroup, Slice } from "../../api/timeline";
import { TIMELINE } from "../../strings/timeline";
import type { PaneName } from "../state/arrangement";
import { isSameSlice } from "../state/selector";
import type { LaneNode } from "../state/tree";
import type { Timeline } from "../timeline";
import { alignCardsOn, alignClocks, recoverDefaultOffsets } from "./alignment";
import { COMMANDS, type Command } from "./commands";
import * as lanes from "./lanes";
import { flowEnds, showSlice } from "./navigation";

export interface MenuTarget {
  slice?: Slice;
  node?: LaneNode;
  pane?: PaneName;
}

export interface MenuItem {
  label: string;
  key?: string;
  hint?: string;
  /** Without it the item is disabled. */
  run?: () => unknown;
}

/** An item that does not apply is false. */
type Offers = (MenuItem | false)[];

const MOST_FLOW_ENDS = 4;
const WORDS = TIMELINE.menu;

/** Returns the items in sections, none of which is empty. */
export function menuFor(timeline: Timeline, { slice, node, pane }: MenuTarget): MenuItem[][] {
  const group = lanes.groupOf(node);
  const sections: Offers[] = [
    slice ? [...sliceOffers(timeline, slice), ...flowOffers(timeline)] : [],
    node ? pinOffers(timeline, node, pane) : [],
    [group !== null && parseOffer(timeline, group), ...(node ? laneOffers(timeline, node) : [])],
    [pythonOffer(timeline, node), ...viewOffers(timeline, slice !== undefined)],
    offsetOffers(timeline),
  ];
  return sections.map((offers) => offers.filter((offer) => offer !== false)).filter((s) => s[0]);
}

function itemOf(timeline: Timeline, { label, key, run }: Command): MenuItem {
  return { label, key, run: () => run(timeline, {}) };
}

const hasSeveralCards = (timeline: Timeline): boolean => lanes.parsedCards(timeline).length > 1;

function sliceOffers(timeline: Timeline, slice: Slice): Offers {
  const { selector } = timeline;
  const canAlign = selector.base !== null && !isSameSlice(selector.base, slice);
  const alignCards = (label: string, edge: "start" | "end") =>
    hasSeveralCards(timeline) && { label, run: () => alignCardsOn(timeline, slice, edge) };
  return [
    { ...itemOf(timeline, COMMANDS.zoomToSelection), label: TIMELINE.commands.fitSlice },
    itemOf(timeline, COMMANDS.selectRange),
    { label: WORDS.copyName, run: () => copyText(slice.name) },
    { label: WORDS.setBase, run: () => selector.setBase(slice) },
    canAlign && itemOf(timeline, COMMANDS.alignLeft),
    canAlign && itemOf(timeline, COMMANDS.alignRight),
    alignCards(WORDS.alignStarts, "start"),
    alignCards(WORDS.alignEnds, "end"),
  ];
}

function flowOffers(timeline: Timeline): Offers {
  const offers = (end: "from" | "to", labelOf: (name: string) => string, { key }: Command) =>
    flowEnds(timeline, end)
      .slice(0, MOST_FLOW_ENDS)
      .map((slice, at) => ({
        label: labelOf(slice.name),
        key: at === 0 ? key : "",
        run: () => showSlice(timeline, slice),
      }));
  return [
    ...offers("from", WORDS.flowFrom, COMMANDS.flowStart),
    ...offers("to", WORDS.flowTo, COMMANDS.flowEnd),
  ];
}

function pinOffers(timeline: Timeline, node: LaneNode, pane?: PaneName): Offers {
  const { arrangement } = timeline;
  const group = lanes.groupOf(node);
  const isPinned = arrangement.pins.includes(node.key);
  const isInCard = "card" in node && node.kind !== "card";
  return [
    isPinned
      ? { label: TIMELINE.lanes.unpin, run: () => arrangement.unpin([node.key]) }
      : { label: TIMELINE.lanes.pin, run: () => arrangement.pin([node.key]) },
    ...(group ? groupPinOffers(timeline, group, isPinned, pane) : []),
    isInCard &&
      pane === "main" &&
      hasSeveralCards(timeline) && {
        label: WORDS.pinName(node.name),
        run: () => lanes.pinSameName(timeline, node),
      },
    isPinned && { label: WORDS.unpinAll, run: () => arrangement.setPins([]) },
    ...(pane === "pinned" ? moveOffers(timeline, node) : []),
  ];
}

function groupPinOffers(timeline: Timeline, group: LaneGroup, isPinned: boolean, pane?: PaneName) {
  const pin = { label: WORDS.pinGroup(group.name), run: () => lanes.pinGroup(timeline, group) };
  const run = () => lanes.unpinGroup(timeline, group);
  return [
    (!isPinned || pane === "main") && pin,
    isPinned && { label: WORDS.unpinGroup(group.name), run },
  ];
}

function moveOffers({ arrangement, panes }: Timeline, { key }: LaneNode): Offers {
  const outermost = panes.pinned.rows.filter((row) => row.level === 0).map(({ node }) => node.key);
  const offer = (label: string, step: number) => {
    const target = outermost.includes(key) ? outermost[outermost.indexOf(key) + step] : undefined;
    return target !== undefined && { label, run: () => arrangement.movePin(key, target) };
  };
  return [offer(WORDS.moveUp, -1), offer(WORDS.moveDown, 1)];
}

function parseOffer({ session }: Timeline, { cards }: LaneGroup): MenuItem {
  const isUnparsed = (card: number) => session.card(card)?.is_parsed === false;
  if (cards.some(isUnparsed)) return { label: WORDS.parseGroup, run: () => session.parse(cards) };
  const mayLackMembers = cards.length === 0 && session.profile.cards.some((c) => !c.is_parsed);
  if (mayLackMembers) return { label: WORDS.parseGroup, hint: WORDS.unknownGroup };
  return { label: WORDS.parsedGroup };
}

function laneOffers(timeline: Timeline, node: LaneNode): Offers {
  const { arrangement, selector } = timeline;
  const hasEvents =
    node.kind === "thread" ||
    (node.kind === "process" && node.process.lanes.length > 0) ||
    (node.kind === "card" && node.facts.timeline !== null);
  const selected = selector.area?.keys ?? new Set<string>();
  return [
    hasEvents && { label: WORDS.events, run: () => lanes.showInEventsView(timeline, node) },
    { label: WORDS.hide, run: () => arrangement.hide([node.key]) },
    selected.size > 1 &&
      selected.has(node.key) && {
        label: WORDS.hideSelected,
        run: () => {
          selector.clear();
          arrangement.hide(selected);
        },
      },
  ];
}

/** The choice applies to all ranks, but only one rank is checked for Python stacks. */
function pythonOffer(timeline: Timeline, node?: LaneNode): MenuItem | false {
  const { hidesPython, shownCards, outlines } = timeline;
  const card = node && "card" in node && shownCards.includes(node.card) ? node.card : shownCards[0];
  const hasStacks = card !== undefined && outlines.peek(card)?.has_python_stacks === true;
  const label = hidesPython ? WORDS.showPython : WORDS.hidePython;
  return (
    (hidesPython || hasStacks) && { label, run: () => lanes.setHidesPython(timeline, !hidesPython) }
  );
}

function viewOffers(timeline: Timeline, isOfSlice: boolean): Offers {
  const { arrangement, range, selection } = timeline;
  return [
    arrangement.hidden.size > 0 && {
      label: WORDS.showHidden,
      run: () => arrangement.unhide(arrangement.hidden),
    },
    { label: WORDS.expandAll, run: () => arrangement.setAllOpen(true) },
    { label: WORDS.collapseAll, run: () => arrangement.setAllOpen(false) },
    selection !== null && !isOfSlice && itemOf(timeline, COMMANDS.zoomToSelection),
    range.canUndo && itemOf(timeline, COMMANDS.undo),
    range.chosen !== null && itemOf(timeline, COMMANDS.reset),
  ];
}

function offsetOffers(timeline: Timeline): Offers {
  const { selector } = timeline;
  return [
    selector.base !== null && { label: WORDS.clearBase, run: () => selector.setBase(null) },
    hasSeveralCards(timeline) && {
      label: TIMELINE.toolbar.alignClocks,
      run: () => alignClocks(timeline),
    },
    { label: WORDS.recover, run: () => recoverDefaultOffsets(timeline) },
  ];
}
