// This file handles the pointer and the wheel in a pane.

import { followDrag, followWheel } from "../../shared/gestures";
import { NONE } from "../state/module-tree";
import { GAP } from "./layout";
import type { SideOfStage } from "./stage";

export type PaneEvent<Kind> = Kind & { currentTarget: HTMLElement };

const belowTop = ({ clientY, currentTarget }: PaneEvent<MouseEvent>) =>
  clientY - currentTarget.getBoundingClientRect().top;

const isOn = ({ target }: Event, selector: string) =>
  target instanceof Element && target.closest(selector) !== null;

export function nodeUnder({ stage, side }: SideOfStage, event: PaneEvent<MouseEvent>): number {
  const y = stage.cameras[side].y + belowTop(event) / stage.zoom;
  return isOn(event, ".box, .map") ? stage.layouts[side].nodeAt(y + GAP / 2) : NONE;
}

export function click({ stage, side }: SideOfStage, event: PaneEvent<MouseEvent>): void {
  const { session } = stage;
  const node = nodeUnder({ stage, side }, event);
  if (node === NONE) return;
  if (isOn(event, ".chevron")) session.toggle(side, node);
  // The second click of a double click goes to the same node, even if the first has scrolled.
  else if (event.detail === 2) session.toggle(side, session.selection[side]);
  else session.select(side, node);
}

export function press(pane: SideOfStage, start: PointerEvent, dragged: { current: boolean }): void {
  followDrag(start, dragged, (right, down) => pane.stage.pan(pane.side, right, down));
}

export function wheel({ stage, side }: SideOfStage, event: PaneEvent<WheelEvent>): void {
  followWheel(
    event,
    (right, down) => stage.pan(side, right, down),
    (factor) => stage.zoomTo(stage.zoom * factor, belowTop(event)),
  );
}
