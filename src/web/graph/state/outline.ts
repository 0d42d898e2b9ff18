// An outline knows which of one side's nodes are open, and which belong to the chosen micro step.

import { type ModuleTree, NONE } from "./module-tree";

export class Outline {
  /** It grows with every change, so that a layout knows when it is stale. */
  version = 0;
  private readonly opened: Uint8Array;
  private readonly included: Uint8Array;

  constructor(readonly tree: ModuleTree) {
    this.opened = new Uint8Array(tree.size);
    this.included = new Uint8Array(tree.size).fill(1);
  }

  isOpen = (node: number): boolean => this.opened[node] === 1 && !this.tree.isLeaf(node);
  includes = (node: number): boolean => this.included[node] === 1;

  setOpen(node: number, open: boolean, descendants = false): void {
    const end = descendants ? this.tree.end(node) : node + 1;
    this.opened.fill(open ? 1 : 0, Math.max(node, 0), end);
    this.version++;
  }

  openAncestors(node: number): void {
    for (const ancestor of this.tree.ancestors(node)) {
      if (!this.isOpen(ancestor)) this.setOpen(ancestor, true);
    }
  }

  /** Returns the node itself, or the outermost closed ancestor that hides it. */
  standIn(node: number): number {
    return this.tree.ancestors(node).reduce((shown, at) => (this.isOpen(at) ? shown : at), node);
  }

  /** Keeps the nodes of that micro step, with their ancestors. Null keeps every node. */
  keepMicroStep(microStep: number | null): void {
    const { tree, included } = this;
    included.fill(microStep === null ? 1 : 0);
    for (let node = tree.size - 1; node >= 0; node--) {
      if (tree.microStep(node) === microStep) included[node] = 1;
      if (included[node] && tree.parent(node) !== NONE) included[tree.parent(node)] = 1;
    }
    this.version++;
  }
}
