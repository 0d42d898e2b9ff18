// One action of the user can match or unmatch many pairs. This file works out which.

import { grouped } from "../../shared/grouped";
import type { Matching, NodePair } from "./matching";
import { type ModuleTree, NONE, type SideName } from "./module-tree";

/** Any other node that had one of these golden nodes as its partner loses it. */
export function pairsToMatch(matching: Matching, pair: NodePair, descendants: boolean): NodePair[] {
  const pairs = [pair];
  // The loop also visits what it appends.
  for (const parents of descendants ? pairs : []) {
    for (const children of pairChildren(matching, parents, pair[1])) pairs.push(children);
  }
  const changes = pairs.filter(([target, golden]) => matching.partner("target", target) !== golden);
  const moved = new Set(changes.map(([target]) => target));
  const taken = new Set(changes.map(([, golden]) => golden));
  for (let node = 0; node < matching.trees.target.size; node++) {
    if (!moved.has(node) && taken.has(matching.partner("target", node))) changes.push([node, NONE]);
  }
  return changes;
}

export function pairsToUnmatch(
  matching: Matching,
  side: SideName,
  node: number,
  descendants: boolean,
): NodePair[] {
  const end = descendants ? matching.trees[side].end(node) : node + 1;
  const pairs: NodePair[] = [];
  for (let target = 0; target < matching.trees.target.size; target++) {
    const golden = matching.partner("target", target);
    const own = side === "target" ? target : golden;
    if (golden !== NONE && own >= node && own < end) pairs.push([target, NONE]);
  }
  return pairs;
}

/**
 * Children that already have a partner under `goldenRoot` keep it. Of the others, those of equal
 * name pair first. The remaining modules pair in call order, if both sides have equally many.
 */
function pairChildren(matching: Matching, parents: NodePair, goldenRoot: number): NodePair[] {
  const { target, golden } = matching.trees;
  const pairs = new Map<number, number>();
  const targetChildren = target.children(parents[0]);
  for (const child of targetChildren) {
    const partner = matching.partner("target", child);
    if (partner !== goldenRoot && golden.contains(goldenRoot, partner)) pairs.set(child, partner);
  }
  for (const keyOf of [ownName, sortOf]) {
    const taken = new Set(pairs.values());
    const free = golden.children(parents[1]).filter((child) => !taken.has(child));
    const goldenChildren = grouped(free, (node) => keyOf(golden, node));
    const unpaired = targetChildren.filter((child) => !pairs.has(child));
    for (const [key, children] of grouped(unpaired, (node) => keyOf(target, node))) {
      const partners = goldenChildren.get(key) ?? [];
      if (keyOf === sortOf && partners.length !== children.length) continue;
      for (const [at, child] of children.entries()) {
        const partner = partners[at];
        if (partner !== undefined) pairs.set(child, partner);
      }
    }
  }
  return [...pairs];
}

type KeyOf = (tree: ModuleTree, node: number) => string;

/** Returns what a node is called within its parent. */
const ownName: KeyOf = (tree, node) => {
  const { path, className, direction } = tree.parsed(node);
  const own = path.slice(tree.parsed(tree.parent(node)).path.length).join(".");
  return `${tree.kind(node)} ${direction} ${tree.kind(node) === "a" ? className : own}`;
};

/** Frameworks name the same module differently, but an API of another name is another operation. */
const sortOf: KeyOf = (tree, node) =>
  tree.kind(node) === "a"
    ? ownName(tree, node)
    : `${tree.kind(node)} ${tree.parsed(node).direction}`;
