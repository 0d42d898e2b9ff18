// Builds the menu's items for a slice, for a lane, and for any place.

import { copyText } from "../../../shared/clipboard";
import type { LaneGroup, Slice } from "../../api/timeline";
import { TIMELINE } from "../../strings/timeline";
import type { PaneName } from "../state/arrangement";
import { isSameSlice } from "../state/selector";
import type { Timeline } from "../state/timeline";
import type { LaneNode } from "../state/tree";
import { alignClocks, alignRanksOn, recoverDefaultOffsets } from "./alignment";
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
type OptionalItems = (MenuItem | false)[];

const MAX_FLOW_ENDS = 4;
const WORDS = TIMELINE.menu;

/** Returns the items in sections, none of which is empty. */
export function menuFor(timeline: Timeline, { slice, node, pane }: MenuTarget): MenuItem[][] {
  const group = lanes.groupOf(node);
  const sections: OptionalItems[] = [
    slice ? [...sliceItems(timeline, slice), ...flowItems(timeline)] : [],
    node ? pinItems(timeline, node, pane) : [],
    [group !== null && parseItem(timeline, group), ...(node ? laneItems(timeline, node) : [])],
    [pythonItem(timeline, node), ...viewItems(timeline, slice !== undefined)],
    offsetItems(timeline),
  ];
  return sections.map((items) => items.filter((item) => item !== false)).filter((s) => s[0]);
}

function itemOf(timeline: Timeline, { label, key, run }: Command): MenuItem {
  return { label, key, run: () => run(timeline, {}) };
}

const hasSeveralRanks = (timeline: Timeline): boolean => lanes.parsedRanks(timeline).length > 1;

function sliceItems(timeline: Timeline, slice: Slice): OptionalItems {
  const { selector } = timeline;
  const canAlign = selector.base !== null && !isSameSlice(selector.base, slice);
  const alignRanks = (label: string, edge: "start" | "end") =>
    hasSeveralRanks(timeline) && { label, run: () => alignRanksOn(timeline, slice, edge) };
  return [
    { ...itemOf(timeline, COMMANDS.zoomToSelection), label: TIMELINE.commands.fitSlice },
    itemOf(timeline, COMMANDS.selectRange),
    { label: WORDS.copyName, run: () => copyText(slice.name) },
    { label: WORDS.setBase, run: () => selector.setBase(slice) },
    canAlign && itemOf(timeline, COMMANDS.alignLeft),
    canAlign && itemOf(timeline, COMMANDS.alignRight),
    alignRanks(WORDS.alignStarts, "start"),
    alignRanks(WORDS.alignEnds, "end"),
  ];
}

function flowItems(timeline: Timeline): OptionalItems {
  const items = (end: "from" | "to", labelOf: (name: string) => string, { key }: Command) =>
    flowEnds(timeline, end)
      .slice(0, MAX_FLOW_ENDS)
      .map((slice, at) => ({
        label: labelOf(slice.name),
        key: at === 0 ? key : "",
        run: () => showSlice(timeline, slice),
      }));
  return [
    ...items("from", WORDS.flowFrom, COMMANDS.flowStart),
    ...items("to", WORDS.flowTo, COMMANDS.flowEnd),
  ];
}

function pinItems(timeline: Timeline, node: LaneNode, pane?: PaneName): OptionalItems {
  const { arrangement } = timeline;
  const group = lanes.groupOf(node);
  const isPinned = arrangement.pins.includes(node.key);
  const isInRank = "entryId" in node && node.kind !== "rank";
  return [
    isPinned
      ? { label: TIMELINE.lanes.unpin, run: () => arrangement.unpin([node.key]) }
      : { label: TIMELINE.lanes.pin, run: () => arrangement.pin([node.key]) },
    ...(group ? groupPinItems(timeline, group, isPinned, pane) : []),
    isInRank &&
      pane === "main" &&
      hasSeveralRanks(timeline) && {
        label: WORDS.pinName(node.name),
        run: () => lanes.pinSameName(timeline, node),
      },
    isPinned && { label: WORDS.unpinAll, run: () => arrangement.setPins([]) },
    ...(pane === "pinned" ? moveItems(timeline, node) : []),
  ];
}

function groupPinItems(timeline: Timeline, group: LaneGroup, isPinned: boolean, pane?: PaneName) {
  const pin = { label: WORDS.pinGroup(group.name), run: () => lanes.pinGroup(timeline, group) };
  const run = () => lanes.unpinGroup(timeline, group);
  return [
    (!isPinned || pane === "main") && pin,
    isPinned && { label: WORDS.unpinGroup(group.name), run },
  ];
}

function moveItems({ arrangement, panes }: Timeline, { key }: LaneNode): OptionalItems {
  const outermost = panes.pinned.rows.filter((row) => row.level === 0).map(({ node }) => node.key);
  const item = (label: string, step: number) => {
    const target = outermost.includes(key) ? outermost[outermost.indexOf(key) + step] : undefined;
    return target !== undefined && { label, run: () => arrangement.movePin(key, target) };
  };
  return [item(WORDS.moveUp, -1), item(WORDS.moveDown, 1)];
}

function parseItem({ session }: Timeline, { cards: entryIds }: LaneGroup): MenuItem {
  const isUnparsed = (entryId: number) => session.rank(entryId)?.is_parsed === false;
  if (entryIds.some(isUnparsed))
    return { label: WORDS.parseGroup, run: () => session.parse(entryIds) };
  const mayLackMembers = entryIds.length === 0 && session.profile.cards.some((c) => !c.is_parsed);
  if (mayLackMembers) return { label: WORDS.parseGroup, hint: WORDS.unknownGroup };
  return { label: WORDS.parsedGroup };
}

function laneItems(timeline: Timeline, node: LaneNode): OptionalItems {
  const { arrangement, selector } = timeline;
  const hasEvents =
    node.kind === "thread" ||
    (node.kind === "process" && node.process.lanes.length > 0) ||
    (node.kind === "rank" && node.facts.timeline !== null);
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
function pythonItem(timeline: Timeline, node?: LaneNode): MenuItem | false {
  const { hidesPython, shownRanks, outlines } = timeline;
  const entryId =
    node && "entryId" in node && shownRanks.includes(node.entryId) ? node.entryId : shownRanks[0];
  const hasStacks = entryId !== undefined && outlines.peek(entryId)?.has_python_stacks === true;
  const label = hidesPython ? WORDS.showPython : WORDS.hidePython;
  return (
    (hidesPython || hasStacks) && { label, run: () => lanes.setHidesPython(timeline, !hidesPython) }
  );
}

function viewItems(timeline: Timeline, isOfSlice: boolean): OptionalItems {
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

function offsetItems(timeline: Timeline): OptionalItems {
  const { selector } = timeline;
  return [
    selector.base !== null && { label: WORDS.clearBase, run: () => selector.setBase(null) },
    hasSeveralRanks(timeline) && {
      label: TIMELINE.toolbar.alignClocks,
      run: () => alignClocks(timeline),
    },
    { label: WORDS.recover, run: () => recoverDefaultOffsets(timeline) },
  ];
}
