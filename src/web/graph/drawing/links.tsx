// This file draws the lines from the target's visible boxes to their partners.

import type { SideName } from "../state/module-tree";
import { MIN_ZOOM_FOR_BOXES, type Stage } from "./stage";

const GUTTER = 32;

export function Links({ stage }: { stage: Stage }) {
  const { session, layouts, cameras, span } = stage;
  const drawn = stage.zoom >= MIN_ZOOM_FOR_BOXES;
  const inView = drawn ? layouts.target.between(cameras.target.y, cameras.target.y + span) : [];
  const pairs = inView
    .map((node) => [node, session.matching.partner("target", node)] as const)
    .filter(
      ([node, partner]) => stage.isInView("target", node) && stage.isInView("golden", partner),
    );
  const { target, golden } = session.selection;
  return (
    <div class="links" style={{ width: `${GUTTER}px` }}>
      <svg aria-hidden="true">
        <path d={pairs.map(([node, partner]) => curve(stage, node, partner)).join("")} />
        {drawn && layouts.target.has(target) && layouts.golden.has(golden) && (
          <path
            class={session.pairing ? "selected proposed" : "selected"}
            d={curve(stage, target, golden, true)}
          />
        )}
      </svg>
    </div>
  );
}

/** The curve crosses the gutter. With `toBoxes`, it goes on to the two boxes. */
function curve(stage: Stage, target: number, golden: number, toBoxes = false): string {
  const level = (side: SideName, node: number) =>
    Math.round(stage.middleOnScreen(side, node)) + 0.5;
  const [from, to] = [level("target", target), level("golden", golden)];
  const left = toBoxes ? -clearance(stage, "target", target) : 0;
  const right = GUTTER + (toBoxes ? clearance(stage, "golden", golden) : 0);
  return `M${left} ${from}H0C${GUTTER / 2} ${from} ${GUTTER / 2} ${to} ${GUTTER} ${to}H${right}`;
}

/** Returns the number of pixels between a box and the gutter. */
function clearance(stage: Stage, side: SideName, node: number): number {
  const shift = stage.cameras[side].x * (side === "target" ? -1 : 1);
  const reach = stage.layouts[side].boxWidth(node, stage.room) / 2 + shift;
  return Math.max(0, stage.size.width / 2 - reach * stage.zoom);
}
