// This file finds the nodes that pass a search and a filter, in execution order.

import { type ModuleTree, NONE, type SideName } from "./module-tree";
import type { Session } from "./session";
import { OVERFLOWS, STATUSES } from "./status";

export interface ListQuery {
  side: SideName;
  /** A name must have all of these words. A search covers modules too. */
  text: string;
  leavesOnly: boolean;
}

/** The filter by status is applied later, so that each of its choices can show its count. */
export function searchNodes(session: Session, { side, text, leavesOnly }: ListQuery): number[] {
  const tree = session.result.trees[side];
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const names = words.length > 0 ? tree.lowerCaseNames() : null;
  const wanted = (node: number) =>
    names ? words.every((word) => names[node]?.includes(word)) : !leavesOnly || tree.isLeaf(node);
  const outline = session.outlines[side];
  return tree.execution().order.filter((node) => outline.includes(node) && wanted(node));
}

/** Groups the nodes by the word for their status, and also by the word for their overflow level. */
export function byMark(session: Session, side: SideName, nodes: number[]): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  const add = (word: string, node: number) =>
    groups.get(word)?.push(node) ?? groups.set(word, [node]);
  for (const node of nodes) {
    add(STATUSES[session.matching.status(side, node)].word, node);
    add(OVERFLOWS[session.result.trees[side].overflow(node)].word, node);
  }
  return groups;
}

/** Returns the listed node after or before `from`, which need not be listed. It wraps around. */
export function neighbour(tree: ModuleTree, nodes: number[], from: number, step: 1 | -1): number {
  const { ranks } = tree.execution();
  const rank = (node: number) => ranks[node] ?? -1;
  const later = nodes.findIndex((node) => rank(node) >= rank(from) + (step > 0 ? 1 : 0));
  const at = step > 0 ? Math.max(later, 0) : (later < 0 ? nodes.length : later) - 1;
  return nodes.at(at) ?? NONE;
}
