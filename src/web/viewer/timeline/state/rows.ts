// Flattens the tree into the rows of the two panes.

import { grouped } from "../../../shared/grouped";
import type { Arrangement, PaneName } from "./arrangement";
import { type LaneNode, type RankNode, selfAndAncestors, type ThreadNode, type Tree } from "./tree";

export const ROW_HEIGHT = 18;
const COUNTER_HEIGHT = 2 * ROW_HEIGHT;
/** Deeper threads start collapsed, or they would push the device's lanes off the screen. */
const DEEPEST_OPEN_THREAD = 3;
const DEEPEST_OPEN_MAIN_THREAD = 12;

/** Stands for the hidden children of one parent. */
export interface HiddenNode {
  kind: "hidden";
  key: string;
  keys: string[];
}

export interface Row {
  node: LaneNode | HiddenNode;
  level: number;
  top: number;
  height: number;
  canOpen: boolean;
  isOpen: boolean;
}

/** Returns whether the row is only a heading for the rows below it, and shows no slices. */
export const isHeading = ({ node, isOpen }: Row): boolean => isOpen && node.kind !== "thread";

export function mainRows(tree: Tree, arrangement: Arrangement): Row[] {
  const list = new RowList(tree, arrangement, "main");
  list.addSiblings(tree.roots, 0, "");
  return list.rows;
}

/** A pinned lane within another pinned lane stays below that one, even while it is collapsed. */
export function pinnedRows(tree: Tree, arrangement: Arrangement): Row[] {
  const pins = new Set(arrangement.pins);
  const within = grouped(
    arrangement.pins.flatMap((key) => tree.find(key) ?? []),
    (node) =>
      selfAndAncestors(node).find(({ key }) => key !== node.key && pins.has(key))?.key ?? "",
  );
  const list = new RowList(tree, arrangement, "pinned");
  const addWithin = (key: string, level: number): void => {
    for (const node of within.get(key) ?? []) {
      if (!list.has(node)) list.add(node, level);
      addWithin(node.key, level + 1);
    }
  };
  addWithin("", 0);
  return list.rows;
}

class RowList {
  readonly rows: Row[] = [];
  private readonly listed = new Set<string>();
  private readonly firstRank: RankNode | undefined;
  private bottom = 0;

  constructor(
    private readonly tree: Tree,
    private readonly arrangement: Arrangement,
    private readonly pane: PaneName,
  ) {
    this.firstRank = tree.ranks.find(({ entryId }) => arrangement.showsRank(entryId));
  }

  has(node: LaneNode): boolean {
    return this.listed.has(node.key);
  }

  add(node: LaneNode, level: number): void {
    const choice = this.arrangement.folds[this.pane].choiceFor(node);
    const isOpen = canOpen(node) && (choice ?? this.startsOpen(node));
    this.listed.add(node.key);
    this.push({ node, level, height: heightOf(node, isOpen), canOpen: canOpen(node), isOpen });
    if (!isOpen) return;
    this.addSiblings(this.tree.childrenOf(node, this.arrangement.showsRank), level + 1, node.key);
  }

  addSiblings(nodes: LaneNode[], level: number, parentKey: string): void {
    const keys: string[] = [];
    for (const node of nodes) {
      if (node.kind === "thread" && node.lane.depths === 0) continue;
      if (this.pane === "main" && !this.arrangement.passesFilters(node)) continue;
      if (this.arrangement.hidden.has(node.key)) keys.push(node.key);
      else this.add(node, level);
    }
    if (keys.length === 0) return;
    const node: HiddenNode = { kind: "hidden", key: `${parentKey}/hidden`, keys };
    this.push({ node, level, height: ROW_HEIGHT, canOpen: false, isOpen: false });
  }

  private push(row: Omit<Row, "top">): void {
    this.rows.push({ ...row, top: this.bottom });
    this.bottom += row.height;
  }

  private startsOpen(node: LaneNode): boolean {
    if (node.kind === "thread") return node.lane.depths <= deepestOpen(node);
    if (this.pane === "pinned" && node.kind !== "process") return false;
    if (node.kind === "host" || this.arrangement.unitFilter.size > 0) return true;
    if (node.kind === "host-side") return node.parent.key === this.firstRank?.parent?.key;
    if (node.kind !== "process") return node.key === this.firstRank?.key;
    if (node.parent.kind === "host-side" && node.entryId !== this.firstRank?.entryId) return false;
    return node.process.lanes.length > 0 && node.process.role !== "cann";
  }
}

/** The main thread of a process on the host is the one that is busy for longest. */
function deepestOpen({ lane, parent: { process } }: ThreadNode): number {
  const length = lane.last_ns - lane.first_ns;
  const isMain = process.lanes.every((other) => other.last_ns - other.first_ns <= length);
  const isOfDevice = process.role === "hardware" || process.role === "communication";
  return isMain && !isOfDevice ? DEEPEST_OPEN_MAIN_THREAD : DEEPEST_OPEN_THREAD;
}

function canOpen(node: LaneNode): boolean {
  if (node.kind === "rank") return node.facts.timeline !== null;
  return node.kind === "thread" ? node.lane.depths > 1 : node.kind !== "counter";
}

function heightOf(node: LaneNode, isOpen: boolean): number {
  if (node.kind === "counter") return COUNTER_HEIGHT;
  return node.kind === "thread" && isOpen ? node.lane.depths * ROW_HEIGHT : ROW_HEIGHT;
}
