// Holds the timeline's state without a DOM, and passes each part's changes on to the others.

import { Observable } from "../../shared/observable";
import type { CardId } from "../api/profile";
import type { Process, Search, Slice, Span } from "../api/timeline";
import type { Session } from "../shell/session";
import { moved, spanOf } from "../shell/spans";
import { fitSelection, showPlace, showSlice } from "./actions/navigation";
import type { EventLanes, Selection, TimelineLink } from "./link";
import { FlowPictures } from "./requests/flow-pictures";
import { Outlines } from "./requests/outlines";
import { Pictures } from "./requests/pictures";
import { Notice, Server } from "./requests/server";
import { keepAddress, restoreSelection, restoreView } from "./state/address";
import { Arrangement } from "./state/arrangement";
import { Markers } from "./state/markers";
import { Offsets } from "./state/offsets";
import { Pane } from "./state/pane";
import { mainRows, pinnedRows } from "./state/rows";
import { Selector } from "./state/selector";
import { TimeRange } from "./state/time-range";
import { Tree } from "./state/tree";

export class Timeline extends Observable implements TimelineLink {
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
  shownCards: CardId[] = [];
  search: Search | null = null;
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
    this.markers = new Markers(this.offsets, this.server);
    this.tree = new Tree(session.profile, this.outlines);
    this.epoch = session.epoch;

    this.offsets.adopt(session.profile);
    restoreView(this);
    this.layOut();
    this.measure();
    this.connectParts();
    void restoreSelection(this);
    keepAddress(this);
    this.followSession();
  }

  get selection(): Selection | null {
    return this.selector.selection;
  }

  get currentCard(): CardId | undefined {
    const { selection } = this;
    if (selection?.kind === "slice") return selection.slice.card;
    const scope = selection?.kind === "area" ? selection.scopes[0] : undefined;
    return scope?.card ?? this.shownCards[0];
  }

  get eventLanes(): EventLanes | null {
    return this.selector.eventLanes;
  }

  get view(): Span {
    return this.range.span;
  }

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

  shiftOf(card: CardId, lane?: number): number {
    const needsLane = lane !== undefined && this.offsets.hasMovedProcesses(card);
    return this.offsets.shiftOf(
      card,
      needsLane ? this.tree.thread({ card, lane })?.parent.key : "",
    );
  }

  shiftOfRole(card: CardId, role: Process["role"]): number {
    const processes = this.offsets.hasMovedProcesses(card) ? this.tree.processesOf(card) : [];
    return this.offsets.shiftOf(card, processes.find(({ process }) => process.role === role)?.key);
  }

  drawnSpanOf(slice: Slice): Span {
    return moved(spanOf(slice), this.shiftOf(slice.card, slice.lane));
  }

  showSlice(slice: Slice): Promise<void> {
    return showSlice(this, slice);
  }

  fitSelection(): void {
    fitSelection(this);
  }

  private connectParts(): void {
    const { arrangement, outlines, offsets, markers, range, selector, panes } = this;
    for (const part of [offsets, outlines]) part.subscribe(() => this.shiftRevision++);
    for (const part of [arrangement, outlines]) part.subscribe(() => this.layOut());
    offsets.subscribe(() => this.measure());
    markers.subscribe(() => selector.refresh());
    for (const part of [range, selector, markers, panes.pinned, panes.main])
      part.subscribe(() => this.changed());
    this.session.subscribe(() => this.followSession());
  }

  private layOut(): void {
    const { tree, arrangement } = this;
    const shown = tree.cards
      .filter(({ card, facts }) => facts.timeline && arrangement.showsCard(card))
      .map(({ card }) => card);
    if (String(shown) !== String(this.shownCards)) this.shownCards = shown;
    this.panes.pinned.setRows(pinnedRows(tree, arrangement));
    this.panes.main.setRows(mainRows(tree, arrangement));
    this.selector.refresh();
  }

  private measure(): void {
    this.range.setExtent(this.offsets.extent());
    this.selector.refresh();
  }

  private followSession(): void {
    const { session } = this;
    if (session.epoch !== this.epoch) {
      this.epoch = session.epoch;
      this.adoptProfile();
    }
    const wanted = session.wantedPlace;
    session.wantedPlace = null;
    if (wanted) void showPlace(this, wanted);
  }

  /** A newly parsed rank may start before all others. The view keeps showing the same data. */
  private adoptProfile(): void {
    const { profile } = this.session;
    const witness = this.tree.cards.find(({ facts }) => facts.timeline)?.card;
    const shift = () => (witness === undefined ? 0 : this.offsets.shiftOf(witness));
    const before = shift();
    this.tree = new Tree(profile, this.outlines);
    this.layOut();
    this.offsets.adopt(profile);
    void this.markers.load();

    const { range, selector } = this;
    const by = shift() - before;
    if (by === 0) return;
    if (range.chosen) range.set(moved(range.chosen, by));
    if (selector.area)
      selector.selectArea({ ...selector.area, span: moved(selector.area.span, by) });
  }
}
