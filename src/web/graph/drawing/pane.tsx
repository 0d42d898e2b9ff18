// A pane draws one side: the visible boxes, or a map of them.

import { useLayoutEffect, useRef } from "preact/hooks";
import { counted } from "../../shared/format";
import type { Point } from "../../shared/geometry";
import { useSize } from "../../shared/use-size";
import { NONE, type SideName } from "../state/module-tree";
import { Box, boxId } from "./box";
import { BOX_HEIGHT } from "./layout";
import { MapCanvas } from "./map-canvas";
import { walk } from "./pane-keys";
import { click, nodeUnder, type PaneEvent, press, wheel } from "./pane-pointer";
import { MIN_ZOOM_FOR_BOXES, type SideOfStage } from "./stage";

export const SIDE_TITLES: Record<SideName, string> = { target: "Target", golden: "Golden" };

export function Pane({ stage, side, onMenu }: SideOfStage & { onMenu: (at: Point) => void }) {
  const { session } = stage;
  const element = useRef<HTMLDivElement>(null);
  const dragged = useRef(false);
  const size = useSize(element);
  useLayoutEffect(() => stage.resize(size), [stage, size]);

  const selected = session.selection[side];
  const asMap = stage.zoom < MIN_ZOOM_FOR_BOXES;

  function onContextMenu(event: PaneEvent<MouseEvent>): void {
    const node = nodeUnder({ stage, side }, event);
    if (node === NONE) return;
    event.preventDefault();
    session.select(side, node);
    onMenu({ x: event.clientX, y: event.clientY });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const asksForMenu = event.key === "ContextMenu" || (event.key === "F10" && event.shiftKey);
    const area = element.current?.getBoundingClientRect();
    if (asksForMenu && area && selected !== NONE) {
      event.preventDefault();
      session.select(side, selected);
      const y = area.top + stage.middleOnScreen(side, selected) + BOX_HEIGHT / 2;
      onMenu({ x: area.left + area.width / 2, y });
    } else if (!event.altKey && walk({ stage, side }, event.key)) event.preventDefault();
  }

  const { size: nodeCount } = session.result.trees[side];
  return (
    <div class="pane">
      <h2>
        {SIDE_TITLES[side]} <span class="muted">{counted(nodeCount, "node")}</span>
      </h2>
      <div
        class="pane-view"
        ref={element}
        role="tree"
        tabIndex={0}
        aria-label={SIDE_TITLES[side]}
        aria-activedescendant={stage.isInView(side, selected) ? boxId(side, selected) : undefined}
        onClick={(event) => dragged.current || click({ stage, side }, event)}
        onContextMenu={onContextMenu}
        onPointerDown={(event) => press({ stage, side }, event, dragged)}
        onWheel={(event) => wheel({ stage, side }, event)}
        onKeyDown={onKeyDown}
      >
        {asMap ? (
          <MapCanvas stage={stage} side={side} from={stage.cameras[side].y} scale={stage.zoom} />
        ) : (
          <Boxes stage={stage} side={side} />
        )}
      </div>
    </div>
  );
}

function Boxes({ stage, side }: SideOfStage) {
  const { zoom, size, span, room } = stage;
  const layout = stage.layouts[side];
  const { x, y } = stage.cameras[side];
  // In a deep tree most of the open boxes have all four edges out of view.
  const widestInView = size.width / zoom + 2 * Math.abs(x);
  const showsAnEdge = (node: number) =>
    layout.top(node) + BOX_HEIGHT >= y ||
    layout.bottom(node) <= y + span ||
    layout.boxWidth(node, room) <= widestInView;
  return (
    <div class="boxes" style={{ transform: `scale(${zoom}) translateX(${-x}px)` }}>
      {layout
        .between(y, y + span)
        .filter(showsAnEdge)
        .map((node) => (
          <Box key={node} stage={stage} side={side} node={node} />
        ))}
    </div>
  );
}
