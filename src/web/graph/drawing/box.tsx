// A box shows one node with its colour, label and marks. An open box is a frame around its
// children.

import { formatCount } from "../../shared/format";
import { NONE, type SideName } from "../state/module-tree";
import { type Label, labelOf } from "../state/names";
import type { Session } from "../state/session";
import { OVERFLOWS, STATUSES, type Status } from "../state/status";
import { BOX_HEIGHT } from "./layout";
import type { SideOfStage } from "./stage";

export const boxId = (side: SideName, node: number): string => `${side}-${node}`;

export function Box({ stage, side, node }: SideOfStage & { node: number }) {
  const { session, span, room } = stage;
  const layout = stage.layouts[side];
  const { outline } = layout;
  const { tree } = outline;
  const { y } = stage.cameras[side];
  const status = session.matching.status(side, node);
  const width = layout.boxWidth(node, room);
  // A frame may be millions of pixels tall, so it is cut just outside the view.
  const top = Math.max(layout.top(node) - y, -2 * BOX_HEIGHT);
  const bottom = Math.min(layout.bottom(node) - y, span + 2 * BOX_HEIGHT);
  const open = outline.isOpen(node);
  const follows = tree.parent(node) !== node - 1 && node !== layout.nodes[0];
  return (
    <div
      class={`frame${open ? " open" : ""}${follows ? " follows" : ""}`}
      data-shape={tree.kind(node) === "c" ? "collection" : tree.isLeaf(node) ? "leaf" : "module"}
      data-status={status}
      data-overflow={tree.overflow(node)}
      style={{
        top: `${Math.round(top)}px`,
        left: `${-Math.round(width / 2)}px`,
        width: `${Math.round(width)}px`,
        height: `${Math.round(bottom - top)}px`,
      }}
    >
      {top > -BOX_HEIGHT && (
        // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names its active item
        <div
          class={tree.kind(node) === "a" ? "box api" : "box"}
          id={boxId(side, node)}
          role="treeitem"
          aria-label={tree.name(node)}
          aria-description={STATUSES[status].word}
          aria-level={tree.depth(node) + 1}
          aria-expanded={tree.isLeaf(node) ? undefined : open}
          aria-selected={node === session.selection[side]}
          title={`${tree.name(node)}\n${STATUSES[status].word}`.trim()}
          style={{ "--beyond": `${Math.max(0, (width - room) / 2)}px` }}
        >
          {!tree.isLeaf(node) && <span class="chevron" />}
          <NodeLabel {...labelOf(tree.name(node), tree.kind(node))} />
          <Marks session={session} side={side} node={node} />
        </div>
      )}
    </div>
  );
}

function NodeLabel({ start, end, call }: Label) {
  return (
    <span class="label">
      {start && <span class="label-start clip">{start}</span>}
      <span class="label-end clip">{end}</span>
      {call && <span class="label-call">#{call}</span>}
    </span>
  );
}

const COUNTED_INSIDE: Status[] = ["e", "w", "u"];

function Marks({ session, side, node }: { session: Session; side: SideName; node: number }) {
  const { matching, result } = session;
  const tree = result.trees[side];
  const closed = !tree.isLeaf(node) && !session.outlines[side].isOpen(node);
  const overflow = OVERFLOWS[tree.overflow(node)];
  const first = side === "target" ? (result.summary.firstDivergence?.node ?? NONE) : NONE;
  const suspect = side === "target" && result.summary.suspects.some((one) => one.node === node);
  return (
    <>
      {node === first && <span class="flag">first divergence</span>}
      {node !== first && closed && tree.contains(node, first) && (
        <span class="flag faint">diverges inside</span>
      )}
      {node !== first && suspect && <span class="tag">suspect</span>}
      {matching.isByHand(side, node) && <span class="tag">by hand</span>}
      {overflow.word && (
        <span class="tag" data-tone={overflow.tone} title={overflow.hint}>
          {overflow.word}
        </span>
      )}
      {closed &&
        COUNTED_INSIDE.map((status) => (
          <Inside key={status} status={status} count={matching.countInside(side, node, status)} />
        ))}
    </>
  );
}

function Inside({ status, count }: { status: Status; count: number }) {
  if (count === 0) return null;
  const { word, tone } = STATUSES[status];
  return (
    <span class="tag" title={`${word}: ${formatCount(count)} inside`}>
      <span class="dot" data-tone={tone} />
      {formatCount(count)}
    </span>
  );
}
