// Groups the lanes below some nodes for requests. The server knows nothing of offsets, so lanes
// with different shifts go into separate parts.

import type { CardId } from "../../api/profile";
import type { Scope, Span } from "../../api/timeline";
import { moved } from "../../shell/spans";
import type { Timeline } from "../timeline";
import type { CardNode, LaneNode } from "./tree";

export interface Part {
  card: CardId;
  /** The default is all lanes of the rank. */
  lanes?: number[];
  shift: number;
}

export function partsOf(timeline: Timeline, nodes: LaneNode[]): Part[] {
  const merged = new Map<string, Part>();
  for (const part of nodes.flatMap((node) => piecesOf(timeline, node))) {
    const key = `${part.card} ${part.shift}`;
    const lanes = (merged.get(key) ?? { lanes: [] }).lanes;
    const { card, shift } = part;
    if (!lanes || !part.lanes) merged.set(key, { card, shift });
    else merged.set(key, { card, shift, lanes: [...new Set([...lanes, ...part.lanes])] });
  }
  return [...merged.values()].filter(({ lanes }) => lanes?.length !== 0);
}

/** Limits each part to `span`, which is in drawn time. */
export function scopesOf(timeline: Timeline, nodes: LaneNode[], span: Span): Scope[] {
  return partsOf(timeline, nodes).map(({ shift, ...lanes }) => ({
    ...lanes,
    ...moved(span, -shift),
  }));
}

function piecesOf(timeline: Timeline, node: LaneNode): Part[] {
  const { tree, offsets, arrangement } = timeline;
  const ofChildren = () =>
    tree.childrenOf(node, arrangement.showsCard).flatMap((child) => piecesOf(timeline, child));
  switch (node.kind) {
    case "host":
      return node.cards
        .filter(({ card }) => arrangement.showsCard(card))
        .flatMap((card) => piecesOfWholeCard(timeline, card));
    case "card":
      return node.parent ? ofChildren() : piecesOfWholeCard(timeline, node);
    case "host-side":
      return ofChildren();
    case "process": {
      const lanes = node.process.lanes.map(({ lane }) => lane);
      return [{ card: node.card, lanes, shift: offsets.shiftOf(node.card, node.key) }];
    }
    case "thread": {
      const shift = offsets.shiftOf(node.card, node.parent.key);
      return [{ card: node.card, lanes: [node.lane.lane], shift }];
    }
    case "counter":
      return [];
  }
}

/** Needs the card's outline only if its processes have offsets of their own. */
function piecesOfWholeCard(timeline: Timeline, { card, facts }: CardNode): Part[] {
  const { tree, offsets } = timeline;
  if (!facts.timeline) return [];
  if (!offsets.hasMovedProcesses(card)) return [{ card, shift: offsets.shiftOf(card) }];
  return tree.processesOf(card).flatMap((process) => piecesOf(timeline, process));
}
