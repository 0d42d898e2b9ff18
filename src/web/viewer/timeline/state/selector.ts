import { Observable } from "../../../shared/observable";
import type { Scope, Slice, SliceDetail, SliceRef, Span } from "../../api/timeline";
import type { Server } from "../requests/server";
import type { Markers } from "./markers";
import { type LaneLayout, scopesOf } from "./parts";

export type Selection =
  /** `detail` is null until it has arrived. */
  | { kind: "slice"; slice: Slice; detail: SliceDetail | null }
  /** `span` is in drawn time, and each scope is in the time of its rank. */
  | { kind: "area"; span: Span; scopes: Scope[] }
  /** `span` is in drawn time. A point has equal ends. */
  | { kind: "marker"; name: string; span: Span };

export interface EventLanes {
  /** The key of the lane, process or rank in the tree. */
  key: string;
  label: string;
  scope: Scope;
}

/** An area is a span of drawn time over some lanes. A key also stands for all lanes below it. */
export interface Area {
  span: Span;
  keys: Set<string>;
  /** If the span is that of a slice, this is the key of its lane. */
  source?: string | undefined;
}

/** Lists what the selector needs of the timeline. */
interface SelectorContext extends LaneLayout {
  server: Server;
  markers: Markers;
  drawnSpanOf(slice: Slice): Span;
}

/** Says what a selection was made from. */
type Origin = Partial<Pick<Selector, "area" | "marker">>;

export const isSameSlice = (a: SliceRef, b: SliceRef): boolean =>
  a.card === b.card && a.lane === b.lane && a.depth === b.depth && a.start_ns === b.start_ns;

export const refOf = ({ card: entryId, lane, depth, start_ns }: SliceRef): SliceRef => ({
  card: entryId,
  lane,
  depth,
  start_ns,
});

/** Holds the selected slice, area or marker. `base` and `eventLanes` stay when that changes. */
export class Selector extends Observable {
  selection: Selection | null = null;
  /** During a drag this is ahead of `selection`, because each change of that causes requests. */
  area: Area | null = null;
  marker: number | null = null;
  base: Slice | null = null;
  eventLanes: EventLanes | null = null;
  private isDragging = false;
  private choices = 0;

  constructor(private readonly timeline: SelectorContext) {
    super();
  }

  get slice(): Slice | null {
    return this.selection?.kind === "slice" ? this.selection.slice : null;
  }

  /** Returns the selection's span in drawn time. */
  get span(): Span | null {
    if (this.area) return this.area.span;
    if (this.selection?.kind === "slice") return this.timeline.drawnSpanOf(this.selection.slice);
    return this.selection?.span ?? null;
  }

  /** Starts a choice that waits for the server. The result says whether it is still the latest. */
  beginChoice(): () => boolean {
    const own = ++this.choices;
    return () => own === this.choices;
  }

  clear(): void {
    this.choose(null);
  }

  /** Resolves when the slice's details have arrived. */
  async selectSlice(slice: Slice): Promise<void> {
    const waiting: Selection = { kind: "slice", slice, detail: null };
    this.choose(waiting);
    const detail = await this.timeline.server.ask("slice", refOf(slice));
    if (detail && this.selection === waiting) this.set({ ...waiting, detail });
  }

  dragArea(area: Area): void {
    this.choices++;
    this.area = area;
    this.isDragging = true;
    this.changed();
  }

  selectArea(area: Area): void {
    this.choose(this.describeArea(area), { area });
  }

  selectMarker(marker: number): void {
    const selection = this.describeMarker(marker);
    this.choose(selection, selection ? { marker } : {});
  }

  setBase(slice: Slice | null): void {
    this.base = slice;
    this.changed();
  }

  setEventLanes(lanes: EventLanes): void {
    this.eventLanes = lanes;
    this.changed();
  }

  /** Call this after the offsets, the lanes or the markers have changed. */
  refresh(): void {
    const { area } = this;
    if (this.isDragging || (area === null && this.marker === null)) return;
    // The id of a new marker changes when it is saved.
    const marker = this.timeline.markers.find(this.marker ?? 0)?.marker ?? null;
    const selection = area ? this.describeArea(area) : this.describeMarker(marker ?? 0);
    if (JSON.stringify(selection) === JSON.stringify(this.selection)) return;
    this.set(selection, selection ? { area, marker } : {});
  }

  private describeArea({ span, keys }: Area): Selection {
    const nodes = [...keys].flatMap((key) => this.timeline.tree.find(key) ?? []);
    return { kind: "area", span, scopes: scopesOf(this.timeline, nodes, span) };
  }

  private describeMarker(id: number): Selection | null {
    const { markers } = this.timeline;
    const marker = markers.find(id);
    return marker ? { kind: "marker", name: marker.name, span: markers.spanOf(marker) } : null;
  }

  private choose(selection: Selection | null, of: Origin = {}): void {
    this.choices++;
    this.set(selection, of);
  }

  private set(selection: Selection | null, of: Origin = {}): void {
    this.selection = selection;
    this.area = of.area ?? null;
    this.marker = of.marker ?? null;
    this.isDragging = false;
    this.changed();
  }
}
