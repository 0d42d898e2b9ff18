// Holds the timeline's state without a DOM, and passes each part's changes on to the others.

import { Observable } from "../../../shared/observable";
import type { EntryId } from "../../api/profile";
import type { Process, Search, Slice, Span } from "../../api/timeline";
import type { Session } from "../../shell/session";
import { moved, spanOf } from "../../shell/spans";
import { FlowPictures } from "../requests/flow-pictures";
import { Outlines } from "../requests/outlines";
import { Pictures } from "../requests/pictures";
import { Notice, Server } from "../requests/server";
import { Arrangement } from "./arrangement";
import { Markers } from "./markers";
import { Offsets } from "./offsets";
import { Pane } from "./pane";
import { mainRows, pinnedRows } from "./rows";
import { type EventLanes, type Selection, Selector } from "./selector";
import { TimeRange } from "./time-range";
import { Tree } from "./tree";

/** A timeline changes with each frame of a pan, so compare what you use before you render. */
export class Timeline extends Observable {
  readonly notice = new Notice();
  readonly range = new TimeRange();
  readonly offsets = new Offsets();
  readonly arrangement = new Arrangement();
  readonly panes = { pinned: new Pane("pinned"), main: new Pane("main") };
  readonly selector: Selector = new Selector(this);
  readonly server: Server;
  readonly outlines: Outlines;
  readonly pictures: Pictures;
  readonly flows: FlowPictures;
  readonly markers: Markers;
  tree: Tree;
  /** The parsed ranks that pass the rank filter, in the order of the tree. */
  shownRanks: EntryId[] = [];
  search: Search | null = null;
  /** This increases whenever a shift may have changed. */
  shiftRevision = 0;
  /** The width of the column of names, in CSS pixels. */
  nameWidth = 264;
  private epoch: number;

  constructor(readonly session: Session) {
    super();
    this.server = new Server(session, this.notice);
    this.outlines = new Outlines(this.server);
    this.pictures = new Pictures(this.server);
    this.flows = new FlowPictures(this.server);
    this.markers = new Markers(session, this.offsets, this.server);
    this.tree = new Tree(session.profile, this.outlines);
    this.epoch = session.epoch;

    this.offsets.setProfile(session.profile);
  }

  /** Lays out the rows and connects the parts. Call it once, after the view is restored. */
  start(): void {
    this.layOut();
    this.measure();
    this.connectParts();
  }

  /** The selection keeps its identity until it changes. */
  get selection(): Selection | null {
    return this.selector.selection;
  }

  /** Returns the rank of the selected slice or area, or else the first rank shown. */
  get currentRank(): EntryId | undefined {
    const { selection } = this;
    if (selection?.kind === "slice") return selection.slice.card;
    const scope = selection?.kind === "area" ? selection.scopes[0] : undefined;
    return scope?.card ?? this.shownRanks[0];
  }

  /** Returns the lanes that Events View lists. They keep their identity until they change. */
  get eventLanes(): EventLanes | null {
    return this.selector.eventLanes;
  }

  get view(): Span {
    return this.range.span;
  }

  /** Every request about slices must pass this on. */
  get hidesPython(): boolean {
    return this.server.hidesPython;
  }

  /** Returns whether the picture is about to change. */
  get isLoading(): boolean {
    return this.outlines.isBusy || this.pictures.isBusy || this.flows.isBusy;
  }

  setSearch(search: Search | null): void {
    this.search = search?.text ? search : null;
    this.changed();
  }

  /** Returns what to add to a time of the rank, or of the lane's process, to get drawn time. */
  shiftOf(entryId: EntryId, lane?: number): number {
    const needsLane = lane !== undefined && this.offsets.hasMovedProcesses(entryId);
    return this.offsets.shiftOf(
      entryId,
      needsLane ? this.tree.thread({ card: entryId, lane })?.parent.key : "",
    );
  }

  /** Returns the same for the rank's first process that has this role. */
  shiftOfRole(entryId: EntryId, role: Process["role"]): number {
    const processes = this.offsets.hasMovedProcesses(entryId) ? this.tree.processesOf(entryId) : [];
    return this.offsets.shiftOf(
      entryId,
      processes.find(({ process }) => process.role === role)?.key,
    );
  }

  drawnSpanOf(slice: Slice): Span {
    return moved(spanOf(slice), this.shiftOf(slice.card, slice.lane));
  }

  private connectParts(): void {
    const { arrangement, outlines, offsets, markers, range, selector, panes } = this;
    for (const part of [offsets, outlines]) part.subscribe(() => this.shiftRevision++);
    for (const part of [arrangement, outlines]) part.subscribe(() => this.layOut());
    offsets.subscribe(() => this.measure());
    markers.subscribe(() => selector.refresh());
    for (const part of [range, selector, markers, panes.pinned, panes.main])
      part.subscribe(() => this.changed());
    this.session.subscribe(() => this.session.epoch !== this.epoch && this.updateProfile());
  }

  private layOut(): void {
    const { tree, arrangement } = this;
    const shown = tree.ranks
      .filter(({ entryId, facts }) => facts.timeline && arrangement.showsRank(entryId))
      .map(({ entryId }) => entryId);
    if (String(shown) !== String(this.shownRanks)) this.shownRanks = shown;
    this.panes.pinned.setRows(pinnedRows(tree, arrangement));
    this.panes.main.setRows(mainRows(tree, arrangement));
    this.selector.refresh();
  }

  private measure(): void {
    this.range.setExtent(this.offsets.extent());
    this.selector.refresh();
  }

  /** A newly parsed rank may start before all others. The view keeps showing the same data. */
  private updateProfile(): void {
    const { profile, epoch } = this.session;
    this.epoch = epoch;
    const reference = this.tree.ranks.find(({ facts }) => facts.timeline)?.entryId;
    const shift = () => (reference === undefined ? 0 : this.offsets.shiftOf(reference));
    const before = shift();
    this.tree = new Tree(profile, this.outlines);
    this.layOut();
    this.offsets.setProfile(profile);
    void this.markers.load();

    const { range, selector } = this;
    const by = shift() - before;
    if (by === 0) return;
    if (range.chosen) range.set(moved(range.chosen, by));
    if (selector.area)
      selector.selectArea({ ...selector.area, span: moved(selector.area.span, by) });
  }
}
