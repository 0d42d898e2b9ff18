// A layout places the boxes of one side. They form one column in call order, with an open box
// around its children, so a binary search finds those in view. Units are pixels at 100%.

import { countPassing } from "../../shared/numbers";
import { NONE } from "../state/module-tree";
import type { Outline } from "../state/outline";

export const BOX_HEIGHT = 24;
export const GAP = 9;
/** This much lies between an open box and its children, at the sides and below. */
const PADDING = 7;
const MARGIN = 12;
const NARROWEST_BOX = 250;
const API_WIDTH = 320;

export class Layout {
  /** These nodes have a box. They are listed from top to bottom. */
  readonly nodes: number[] = [];
  readonly height: number;
  /** This is the depth of the innermost box. */
  readonly depth: number = 0;
  readonly version: number;
  private readonly tops: Int32Array;
  private readonly bottoms: Int32Array;

  constructor(readonly outline: Outline) {
    const { tree } = outline;
    this.version = outline.version;
    this.tops = new Int32Array(tree.size);
    this.bottoms = new Int32Array(tree.size);
    const around: number[] = [];
    let y = MARGIN - GAP;
    const closeDownTo = (depth: number) => {
      for (const node of around.splice(depth).reverse()) {
        y += PADDING;
        this.bottoms[node] = y;
      }
    };
    for (let node = 0; node < tree.size; ) {
      const included = outline.includes(node);
      const open = included && outline.isOpen(node);
      if (included) {
        closeDownTo(tree.depth(node));
        this.nodes.push(node);
        this.depth = Math.max(this.depth, tree.depth(node));
        this.tops[node] = y + GAP;
        y += GAP + BOX_HEIGHT;
        this.bottoms[node] = y;
      }
      if (open) around.push(node);
      node = open ? node + 1 : tree.end(node);
    }
    closeDownTo(0);
    this.height = y + MARGIN;
  }

  has = (node: number): boolean => this.top(node) > 0;
  top = (node: number): number => this.tops[node] ?? 0;
  bottom = (node: number): number => this.bottoms[node] ?? 0;

  /** The column is as wide as `room`, unless its innermost boxes would be too narrow. */
  width(room: number): number {
    return Math.max(room, NARROWEST_BOX + 2 * (MARGIN + this.depth * PADDING));
  }

  /** Boxes are centred in the column. */
  boxWidth(node: number, room: number): number {
    const { tree } = this.outline;
    const inner = this.width(room) - 2 * (MARGIN + tree.depth(node) * PADDING);
    return tree.kind(node) === "a" && tree.isLeaf(node) ? Math.min(inner, API_WIDTH) : inner;
  }

  /**
   * Returns the position in `nodes` of the last box that starts at or above `y`, or else the first.
   */
  lineAt(y: number): number {
    const { nodes } = this;
    return countPassing(nodes.length - 1, (line) => this.top(nodes[line + 1] ?? NONE) <= y);
  }

  nodeAt = (y: number): number => this.nodes[this.lineAt(y)] ?? NONE;

  /** Returns the boxes that reach into the band from `from` to `to`, the outermost first. */
  between(from: number, to: number): number[] {
    const starting = this.nodes.slice(this.lineAt(from), this.lineAt(to) + 1);
    const around = this.outline.tree.ancestors(starting[0] ?? NONE).reverse();
    return [...around, ...starting].filter((node) => this.bottom(node) >= from);
  }
}
