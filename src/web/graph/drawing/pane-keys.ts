// A pane has the usual keys of a tree widget.

import { clamp } from "../../shared/numbers";
import { NONE } from "../state/module-tree";
import type { SideOfStage } from "./stage";

/** Does what `key` means in a pane. Returns false if it means nothing there. */
export function walk({ stage, side }: SideOfStage, key: string): boolean {
  const { session } = stage;
  const layout = stage.layouts[side];
  const { outline } = layout;
  const selected = session.selection[side];
  const node = layout.has(selected) ? selected : layout.nodeAt(stage.cameras[side].y);
  if (node === NONE) return false;

  const line = layout.lineAt(layout.top(node));
  const select = (wanted = NONE) => wanted !== NONE && session.select(side, wanted);
  // Without a selection on this side, the first press only makes one.
  const step = (lines: number) =>
    select(
      node === selected ? layout.nodes[clamp(line + lines, 0, layout.nodes.length - 1)] : node,
    );
  const canOpen = !outline.tree.isLeaf(node) && !outline.isOpen(node);
  const actions: Record<string, () => unknown> = {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    ArrowRight: () => (canOpen ? session.toggle(side, node) : outline.isOpen(node) && step(1)),
    ArrowLeft: () =>
      outline.isOpen(node) ? session.toggle(side, node) : select(outline.tree.parent(node)),
    Enter: () => session.toggle(side, node),
    Home: () => select(layout.nodes[0]),
    End: () => select(layout.nodes.at(-1)),
    PageDown: () => select(layout.nodeAt(layout.top(node) + stage.span)),
    PageUp: () => select(layout.nodeAt(layout.top(node) - stage.span)),
  };
  actions[key]?.();
  return key in actions;
}
