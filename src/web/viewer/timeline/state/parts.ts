// Groups the lanes below some nodes for requests. The server knows nothing of offsets, so lanes
// with different shifts go into separate parts.

import type { EntryId } from "../../api/profile";
import type { Scope, Span } from "../../api/timeline";
import { moved } from "../../shell/spans";
import type { Arrangement } from "./arrangement";
import type { Offsets } from "./offsets";
import type { LaneNode, RankNode, Tree } from "./tree";

/** Holds the parts of the timeline that say which lanes are shown, and how each is shifted. */
export interface LaneLayout {
  tree: Tree;
  offsets: Offsets;
  arrangement: Arrangement;
}

export interface Part {
  /** This has the name of the member of a request, because a part is copied into one. */
  card: EntryId;
  /** The default is all lanes of the rank. */
  lanes?: number[];
  shift: number;
}

export function partsOf(layout: LaneLayout, nodes: LaneNode[]): Part[] {
  const merged = new Map<string, Part>();
  for (const part of nodes.flatMap((node) => piecesOf(layout, node))) {
    const key = `${part.card} ${part.shift}`;
    const lanes = (merged.get(key) ?? { lanes: [] }).lanes;
    const { card: entryId, shift } = part;
    if (!lanes || !part.lanes) merged.set(key, { card: entryId, shift });
    else merged.set(key, { card: entryId, shift, lanes: [...new Set([...lanes, ...part.lanes])] });
  }
  return [...merged.values()].filter(({ lanes }) => lanes?.length !== 0);
}

/** Limits each part to `span`, which is in drawn time. */
export function scopesOf(layout: LaneLayout, nodes: LaneNode[], span: Span): Scope[] {
  return partsOf(layout, nodes).map(({ shift, ...lanes }) => ({
    ...lanes,
    ...moved(span, -shift),
  }));
}

function piecesOf(layout: LaneLayout, node: LaneNode): Part[] {
  const { tree, offsets, arrangement } = layout;
  const ofChildren = () =>
    tree.childrenOf(node, arrangement.showsRank).flatMap((child) => piecesOf(layout, child));
  switch (node.kind) {
    case "host":
      return node.ranks
        .filter(({ entryId }) => arrangement.showsRank(entryId))
        .flatMap((rank) => piecesOfWholeRank(layout, rank));
    case "rank":
      return node.parent ? ofChildren() : piecesOfWholeRank(layout, node);
    case "host-side":
      return ofChildren();
    case "process": {
      const lanes = node.process.lanes.map(({ lane }) => lane);
      return [{ card: node.entryId, lanes, shift: offsets.shiftOf(node.entryId, node.key) }];
    }
    case "thread": {
      const shift = offsets.shiftOf(node.entryId, node.parent.key);
      return [{ card: node.entryId, lanes: [node.lane.lane], shift }];
    }
    case "counter":
      return [];
  }
}

/** Needs the rank's outline only if its processes have offsets of their own. */
function piecesOfWholeRank(layout: LaneLayout, { entryId, facts }: RankNode): Part[] {
  const { tree, offsets } = layout;
  if (!facts.timeline) return [];
  if (!offsets.hasMovedProcesses(entryId))
    return [{ card: entryId, shift: offsets.shiftOf(entryId) }];
  return tree.processesOf(entryId).flatMap((process) => piecesOf(layout, process));
}
