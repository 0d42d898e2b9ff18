// A session holds what the user has done to one result: the selection, the open nodes, and pairs
// made by hand.

import { Observable } from "../../shared/observable";
import { pairsToMatch, pairsToUnmatch } from "./hand-pairs";
import { Matching, type NodePair } from "./matching";
import { bySide, NONE, otherSide, SIDES, type SideName, type Sides } from "./module-tree";
import { Outline } from "./outline";
import type { Result } from "./result";

/** Asks the drawing to bring a node into view. Each request is a new object. */
export interface Focus {
  side: SideName;
  node: number;
  /** If it is true, the other side moves too, to put the partner beside the node. */
  withPartner: boolean;
}

export class Session extends Observable {
  readonly outlines: Sides<Outline>;
  matching: Matching;
  /** The selection is a node and its partner. While `pairing`, it can be any two nodes. */
  selection: Sides<number> = { target: NONE, golden: NONE };
  /** The user last chose a node on this side. */
  side: SideName = "target";
  focus: Focus | null = null;
  microStep: number | null = null;
  /** If it is true, one side follows what is done on the other. */
  linked = true;
  /** The user is choosing two nodes to match. */
  pairing = false;
  /** If it is true, matching and unmatching include descendants. */
  withDescendants = true;
  private readonly history: Matching[] = [];
  private saved: Matching;
  private editing = Promise.resolve();

  constructor(readonly result: Result) {
    super();
    this.outlines = bySide((side) => new Outline(result.trees[side]));
    this.matching = new Matching(result.trees);
    this.saved = this.matching;
  }

  /** Returns the selected node on `side`. */
  get node(): number {
    return this.selection[this.side];
  }

  get selectedPair(): NodePair {
    return [this.selection.target, this.selection.golden];
  }

  get follows(): boolean {
    return this.linked && !this.pairing;
  }

  get canUndo(): boolean {
    return this.history.length > 0;
  }

  get hasUnsavedPairs(): boolean {
    return this.matching.edits.size > 0 && this.matching !== this.saved;
  }

  select(side: SideName, node: number, withPartner = this.follows): void {
    const other = otherSide(side);
    const partner = this.matching.partner(side, node);
    this.side = side;
    this.selection = { ...this.selection, [side]: node };
    if (!this.pairing) this.selection[other] = partner;
    this.uncover(side, node);
    if (withPartner && partner !== NONE) this.uncover(other, partner);
    if (withPartner && partner === NONE) this.uncoverCandidates(side, node);
    this.focus = { side, node, withPartner };
    this.changed();
  }

  /** Shows the selected node's partner beside it, even if the sides are not linked. */
  findPartner(): void {
    if (this.node !== NONE && !this.pairing) this.select(this.side, this.node, true);
  }

  setOpen(side: SideName, node: number, open: boolean, descendants = false): void {
    this.outlines[side].setOpen(node, open, descendants);
    const partner = this.matching.partner(side, node);
    if (this.follows && partner !== NONE) {
      this.outlines[otherSide(side)].setOpen(partner, open, descendants);
    }
    this.select(side, node);
  }

  toggle(side: SideName, node: number): void {
    if (this.result.trees[side].isLeaf(node)) return;
    this.setOpen(side, node, !this.outlines[side].isOpen(node));
  }

  setAllOpen(open: boolean): void {
    for (const side of SIDES) this.outlines[side].setOpen(NONE, open, true);
    const node = this.outlines[this.side].standIn(this.node);
    this.focus = { side: this.side, node, withPartner: this.follows };
    this.changed();
  }

  showMicroStep(microStep: number | null): void {
    this.keepMicroStep(microStep);
    if (!this.outlines[this.side].includes(this.node)) this.selection = bySide(() => NONE);
    this.focus = { side: this.side, node: this.node, withPartner: this.follows };
    this.changed();
  }

  setOptions(options: Partial<Pick<Session, "linked" | "withDescendants">>): void {
    Object.assign(this, options);
    if (options.linked) this.findPartner();
    this.changed();
  }

  startPairing(): void {
    if (this.node === NONE || !this.result.hasGolden) return;
    this.pairing = true;
    this.selection = { ...this.selection, [otherSide(this.side)]: NONE };
    this.changed();
  }

  cancelPairing(): void {
    this.pairing = false;
    this.reselect();
  }

  async matchSelected(): Promise<void> {
    const pair = this.selectedPair;
    if (!this.pairing || pair.includes(NONE)) return;
    await this.edit((matching) => pairsToMatch(matching, pair, this.withDescendants));
  }

  async unmatchSelected(): Promise<void> {
    const { side, node, withDescendants } = this;
    if (node === NONE || this.pairing) return;
    await this.edit((matching) => pairsToUnmatch(matching, side, node, withDescendants));
  }

  /** Edits wait for each other, since judging a pair may have to unpack its data. */
  edit(pairsFor: (matching: Matching) => NodePair[]): Promise<void> {
    this.editing = this.editing.then(() => this.apply(pairsFor(this.matching)));
    return this.editing;
  }

  discardEdits(): void {
    this.history.push(this.matching);
    this.matching = new Matching(this.result.trees);
    this.reselect();
  }

  undo(): void {
    this.matching = this.history.pop() ?? this.matching;
    this.reselect();
  }

  markSaved(): void {
    this.saved = this.matching;
  }

  private async apply(pairs: NodePair[]): Promise<void> {
    const statuses = await this.result.statuses(pairs);
    const edits = new Map(this.matching.edits);
    for (const [at, pair] of pairs.entries()) {
      if (this.result.isByProgram(pair)) edits.delete(pair[0]);
      else edits.set(pair[0], { golden: pair[1], status: statuses[at] ?? "u" });
    }
    if (pairs.length > 0) {
      this.history.push(this.matching);
      this.matching = new Matching(this.result.trees, edits);
    }
    this.cancelPairing();
  }

  private reselect(): void {
    if (this.node === NONE) this.changed();
    else this.select(this.side, this.node);
  }

  private uncover(side: SideName, node: number): void {
    if (!this.outlines[side].includes(node)) this.keepMicroStep(null);
    this.outlines[side].openAncestors(node);
  }

  /** Opens the place on the other side where an unmatched node's partner would be. */
  private uncoverCandidates(side: SideName, node: number): void {
    const around = this.matching.partner(side, this.matching.matchedAncestor(side, node));
    if (around === NONE) return;
    this.uncover(otherSide(side), around);
    const outline = this.outlines[otherSide(side)];
    if (!outline.isOpen(around)) outline.setOpen(around, true);
  }

  private keepMicroStep(microStep: number | null): void {
    this.microStep = microStep;
    for (const side of SIDES) this.outlines[side].keepMicroStep(microStep);
  }
}
