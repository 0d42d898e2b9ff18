// The timeline's keys work wherever the focus is, except in input fields.

import { useLayoutEffect, useMemo } from "preact/hooks";
import { useWindowEvent } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import { commandFor, MENU_KEY } from "../actions/commands";
import { topOfPane } from "../drawing/frame";
import { ROW_HEIGHT } from "../state/rows";
import { isMotionKey, KeyMotion } from "./key-motion";
import type { Stage } from "./stage";

const FIELDS = "select, textarea, input:not([type=checkbox]), [role=menu] *";

export function useKeyboard(stage: Stage): void {
  const keyMotion = useMemo(() => new KeyMotion(stage), [stage]);
  useLayoutEffect(() => () => keyMotion.stop(), [keyMotion]);
  useWindowEvent("blur", () => keyMotion.stop());
  useWindowEvent("keyup", (event) => {
    // macOS reports no release of other keys while Cmd is down.
    if (event.key === "Meta") keyMotion.stop();
    keyMotion.release(plainKey(event));
  });
  useWindowEvent("keydown", (event) => {
    if (isForTimeline(event) && act(stage, keyMotion, event)) event.preventDefault();
  });
}

/** Returns false if the key has no meaning here. */
function act(stage: Stage, keyMotion: KeyMotion, event: KeyboardEvent): boolean {
  const { timeline, pointerX } = stage;
  const key = keyOf(event);
  if (isMotionKey(key)) keyMotion.press(key);
  else if ([MENU_KEY, "ContextMenu", "Shift+F10"].includes(key)) openMenu(stage);
  else {
    const command = commandFor(key);
    if (!command) return false;
    if (command.isOnce && event.repeat) return true;
    keyMotion.stop();
    const time = pointerX === null ? undefined : timeline.range.timeAt(pointerX);
    command.run(timeline, { time, pointed: pointedLane(stage), node: focusedLane(stage)?.node });
  }
  return true;
}

/** Arrows belong to a panel that has the focus, and Escape belongs to any open sheet. */
function isForTimeline({ target, key, altKey, defaultPrevented }: KeyboardEvent): boolean {
  if (altKey || defaultPrevented || !(target instanceof Element)) return false;
  if (target.matches(FIELDS)) return false;
  if (key === "Escape") return !document.querySelector(".sheet, .floating");
  return !key.startsWith("Arrow") || !target.closest(".floating, [role=grid], [role=separator]");
}

const plainKey = ({ key }: KeyboardEvent): string => (key.length === 1 ? key.toUpperCase() : key);

/** Some keyboards need Shift for symbols, so Shift counts only with letters and function keys. */
function keyOf(event: KeyboardEvent): string {
  const key = plainKey(event);
  if (event.ctrlKey || event.metaKey) return `Ctrl+${key}`;
  return event.shiftKey && /^[A-Z]\d*$/.test(key) ? `Shift+${key}` : key;
}

function pointedLane({ timeline }: Stage) {
  const element = document.querySelector<HTMLElement>("[data-lane]:hover");
  return element ? timeline.tree.find(element.dataset.lane ?? "") : undefined;
}

function focusedLane({ timeline }: Stage) {
  const element = document.activeElement?.closest<HTMLElement>("[data-lane]");
  const node = element && timeline.tree.find(element.dataset.lane ?? "");
  if (!node) return undefined;
  return { node, element, pane: element.closest(".pinned") ? "pinned" : "main" } as const;
}

/** Opens the focused lane's menu. It includes the selected slice, unless another lane has focus. */
function openMenu(stage: Stage): void {
  const { timeline, canvasBox } = stage;
  const { slice } = timeline.selector;
  const thread = slice ? timeline.tree.thread(slice) : undefined;
  const lane = focusedLane(stage);
  if (lane && lane.node.key !== thread?.key) {
    const { left, top } = lane.element.getBoundingClientRect();
    const at = { x: left + timeline.nameWidth / 2, y: Math.max(top, canvasBox.top) + ROW_HEIGHT };
    stage.openMenu({ node: lane.node, pane: lane.pane }, at);
  } else if (slice && thread) {
    const { main } = timeline.panes;
    const top = (main.anchorOf(thread, slice.depth)?.top ?? 0) - main.scrollTop + ROW_HEIGHT;
    const x = clamp(timeline.range.xOf(timeline.drawnSpanOf(slice).from_ns), 0, canvasBox.width);
    const y = topOfPane(timeline, main) + clamp(top, 0, main.height);
    const at = { x: canvasBox.left + x, y: canvasBox.top + y };
    stage.openMenu({ slice, node: thread, pane: lane?.pane ?? "main" }, at);
  } else stage.openMenu({}, { x: canvasBox.left, y: canvasBox.top });
}
