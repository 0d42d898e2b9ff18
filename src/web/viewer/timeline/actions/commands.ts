// This table defines the keyboard commands. Menus, buttons and the list of keys read it too.

import { middleOf } from "../../shell/spans";
import { TIMELINE } from "../../strings/timeline";
import type { Timeline } from "../state/timeline";
import type { LaneNode } from "../state/tree";
import { alignWithBase } from "./alignment";
import { markArea, markMoment } from "./marking";
import {
  centreOrFit,
  enterLane,
  fitSelection,
  followFlow,
  selectRangeOfSlice,
  stepAlongLane,
} from "./navigation";

/** Says where the pointer and the keyboard focus are. */
export interface Focus {
  /** The time under the pointer. */
  time?: number;
  /** The lane under the pointer. */
  pointed?: LaneNode;
  /** The lane whose name has the keyboard focus. */
  node?: LaneNode;
}

export interface Command {
  label: string;
  /** A value of `KeyboardEvent.key` with letters in upper case, after any "Ctrl+" or "Shift+". */
  key: string;
  /** If set, holding the key down does not repeat the command. */
  isOnce?: boolean;
  run: (timeline: Timeline, focus: Focus) => unknown;
}

const LABELS = TIMELINE.commands;

export const COMMANDS = {
  undo: { label: LABELS.undo, key: "Backspace", run: ({ range }) => range.undo() },
  reset: { label: LABELS.reset, key: "Ctrl+0", run: ({ range }) => range.reset() },
  zoomToSelection: { label: LABELS.zoomToSelection, key: "Shift+Z", run: fitSelection },
  centre: { label: LABELS.centre, key: "F", run: centreOrFit },
  selectRange: { label: LABELS.selectRange, key: "M", run: selectRangeOfSlice },
  previous: { label: LABELS.previous, key: ",", run: (t, focus) => step(t, focus, -1) },
  next: { label: LABELS.next, key: ".", run: (t, focus) => step(t, focus, 1) },
  flowStart: { label: LABELS.flowStart, key: "[", run: (t) => followFlow(t, "from") },
  flowEnd: { label: LABELS.flowEnd, key: "]", run: (t) => followFlow(t, "to") },
  mark: { label: LABELS.mark, key: "K", isOnce: true, run: mark },
  alignLeft: { label: LABELS.alignLeft, key: "L", run: (t) => alignWithBase(t, "start") },
  alignRight: { label: LABELS.alignRight, key: "R", run: (t) => alignWithBase(t, "end") },
  clear: { label: LABELS.clear, key: "Escape", run: ({ selector }) => selector.clear() },
} satisfies Record<string, Command>;

export function commandFor(key: string): Command | undefined {
  return Object.values<Command>(COMMANDS).find((command) => command.key === key);
}

/** Steps along the focused lane, or else along the selected slice's lane. */
function step(timeline: Timeline, { node }: Focus, direction: 1 | -1): Promise<void> {
  const { slice } = timeline.selector;
  const isElsewhere = !slice || timeline.tree.thread(slice)?.key !== node?.key;
  if (node?.kind === "thread" && isElsewhere) return enterLane(timeline, node, direction);
  return stepAlongLane(timeline, direction);
}

function mark(timeline: Timeline, { time, pointed }: Focus): Promise<void> {
  const { area } = timeline.selector;
  return area
    ? markArea(timeline, area)
    : markMoment(timeline, time ?? middleOf(timeline.view), pointed);
}

export const MENU_KEY = "X";

const { zoom, pan, scroll, wheel, drag, zoomDrag, select, menu } = TIMELINE.gestures;

export const TIMELINE_KEYS: { key: string; label: string }[] = [
  { key: "W S", label: zoom },
  { key: "A D ← →", label: pan },
  { key: "↑ ↓", label: scroll },
  wheel,
  drag,
  zoomDrag,
  select,
  ...Object.values(COMMANDS),
  { key: MENU_KEY, label: menu },
];
