import { Observable } from "../../../shared/observable";
import type { Marker } from "../../api/profile";
import type { Span } from "../../api/timeline";
import type { Session } from "../../shell/session";
import { TIMELINE } from "../../strings/timeline";
import type { Server } from "../requests/server";
import {
  afterChange,
  leaveChange,
  type MarkerChange,
  type MarkerEdits,
  takeLeftChanges,
  temporaryId,
  withIds,
} from "./marker-changes";
import type { Offsets, TimeBase } from "./offsets";

/** New markers take these in turn. Each shows on a light and on a dark surface. */
const COLOURS = ["#d9480f", "#1c7ed6", "#2b9348", "#ae3ec9", "#b08900", "#0c8599"];

const WORDS = TIMELINE.markers;

/**
 * The server stores the markers, and answers every change with all of them. A marker is a timestamp
 * of one rank or process, and moves with the offsets of that.
 */
export class Markers extends Observable {
  /** These are the markers as they will be once all changes are saved. */
  all: Marker[] = [];
  private saved: Marker[] = [];
  /** Changes are sent one after another, and the first of these is on its way. */
  private readonly unsaved: MarkerChange[] = [];
  private queue = Promise.resolve();
  private lastDeleted: Marker[] = [];
  private readonly idsByTemporary = new Map<number, number>();
  private readonly temporaryIds = new Map<number, number>();

  constructor(
    private readonly session: Session,
    private readonly offsets: Offsets,
    private readonly server: Server,
  ) {
    super();
  }

  get hasUnsavedChanges(): boolean {
    return this.unsaved.length > 0;
  }

  /** The markers of the last deletion on this page, which `restore` brings back. */
  get deleted(): Marker[] {
    const shown = new Set(this.all.map(({ marker }) => marker));
    return this.lastDeleted.filter(({ marker }) => !shown.has(this.idOf(marker)));
  }

  find(id: number): Marker | undefined {
    return this.all.find(({ marker }) => marker === this.idOf(id));
  }

  /** The key stays when a new marker gets its id, so that its elements and their focus stay too. */
  keyOf({ marker }: Marker): number {
    return this.temporaryIds.get(marker) ?? marker;
  }

  /** Returns the span in drawn time. A point has equal ends. */
  spanOf({ start_ns, end_ns, card, process }: Marker): Span {
    const zero =
      card !== null && this.offsets.hasClock(card)
        ? this.offsets.zeroOf({ card, process })
        : this.offsets.zeroBefore(BigInt(start_ns));
    const drawn = (raw: string) => Number(BigInt(raw) - zero);
    return { from_ns: drawn(start_ns), to_ns: drawn(end_ns ?? start_ns) };
  }

  load(): Promise<void> {
    return this.enqueue(async () => {
      const saved = await this.server.ask("markers", {});
      if (!saved) return;
      this.saved = saved;
      void this.change(...takeLeftChanges(this.session.profile.store_key));
    });
  }

  /** The times are drawn times. */
  add(base: TimeBase, from_ns: number, to_ns?: number): Promise<void> {
    const zero = this.offsets.zeroOf(base);
    const raw = (time: number) => String(zero + BigInt(Math.round(time)));
    const number = unusedNumber([...this.all, ...this.deleted]);
    const marker = {
      marker: temporaryId(),
      name: WORDS.numbered(number),
      colour: COLOURS[(number - 1) % COLOURS.length] ?? "",
      start_ns: raw(from_ns),
      end_ns: to_ns === undefined ? null : raw(to_ns),
      ...base,
    };
    return this.change({ kind: "add", marker });
  }

  /** Edits that queue up, such as the letters of a name, are saved together. */
  edit(id: number, edits: MarkerEdits): Promise<void> {
    const waiting = this.unsaved.slice(1).at(-1);
    if (waiting?.kind !== "edit" || waiting.id !== id)
      return this.change({ kind: "edit", id, edits });
    waiting.edits = { ...waiting.edits, ...edits };
    this.show();
    return this.queue;
  }

  delete(ids: number[]): Promise<void> {
    const doomed = ids.flatMap((id) => this.find(id) ?? []);
    if (doomed.length > 0) this.lastDeleted = doomed;
    return this.change({ kind: "delete", ids });
  }

  restore(): Promise<void> {
    return this.change(...this.deleted.map((marker) => ({ kind: "add" as const, marker })));
  }

  private readonly idOf = (id: number): number => this.idsByTemporary.get(id) ?? id;

  private show(): void {
    this.all = this.unsaved.reduce(
      (all, change) => afterChange(all, withIds(change, this.idOf)),
      this.saved,
    );
    this.changed();
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(async () => {
      await work();
      this.show();
    });
    return this.queue;
  }

  private change(...changes: MarkerChange[]): Promise<void> {
    this.unsaved.push(...changes);
    this.show();
    return this.enqueue(async () => {
      for (const change of changes) {
        const saved = await this.server.retryWhileLost(
          () => this.send(change),
          WORDS.waiting,
          () => this.leave(change),
        );
        if (saved) this.saved = saved;
        this.unsaved.shift();
      }
    });
  }

  /** A server that has restarted takes nothing from this page. Returns what the user must know. */
  private leave(change: MarkerChange): string {
    const { saves_markers, store_key } = this.session.profile;
    const named = withIds(change, this.idOf);
    if (!saves_markers || !leaveChange(store_key, named)) return WORDS.lost;
    this.saved = afterChange(this.saved, named);
    return WORDS.left;
  }

  /** Starts from the markers as the server has them now, since another page may have changed them. */
  private async send(change: MarkerChange): Promise<Marker[]> {
    const current = await this.server.askOrThrow("markers", {});
    const currentOf = (id: number) => current.find(({ marker }) => marker === this.idOf(id));
    switch (change.kind) {
      case "add":
        return currentOf(change.marker.marker) ? current : this.sendNew(change, current);
      case "edit": {
        const marker = currentOf(change.id);
        if (!marker) return current;
        return this.server.askOrThrow("markers/save", { ...marker, ...change.edits });
      }
      case "delete":
        this.lastDeleted = this.lastDeleted.map((one) => currentOf(one.marker) ?? one);
        return this.server.askOrThrow("markers/delete", { markers: change.ids.map(this.idOf) });
    }
  }

  private async sendNew(change: { marker: Marker }, current: Marker[]): Promise<Marker[]> {
    const isOurs = ({ name, start_ns }: Marker) =>
      name === change.marker.name && start_ns === change.marker.start_ns;
    let saved = current;
    // An earlier attempt may have been saved, and only its answer was lost.
    if (!current.some(isOurs)) {
      change.marker = withOwnNumber(change.marker, current);
      const { marker, ...contents } = change.marker;
      const id = this.idOf(marker);
      saved = await this.server.askOrThrow(
        "markers/save",
        id < 0 ? contents : { ...contents, marker: id },
      );
    }
    const { marker } = change.marker;
    const savedId = saved.find(isOurs)?.marker;
    if (marker < 0 && savedId !== undefined) {
      this.idsByTemporary.set(marker, savedId);
      this.temporaryIds.set(savedId, marker);
    }
    return saved;
  }
}

function unusedNumber(markers: Marker[]): number {
  const names = new Set(markers.map(({ name }) => name));
  let number = markers.length + 1;
  while (names.has(WORDS.numbered(number))) number++;
  return number;
}

/** Another page may have used the marker's number meanwhile. A name that the user chose stays. */
function withOwnNumber(marker: Marker, others: Marker[]): Marker {
  const isNumbered = marker.name === WORDS.numbered(Number(marker.name.match(/\d+/)));
  if (!isNumbered || others.every(({ name }) => name !== marker.name)) return marker;
  return { ...marker, name: WORDS.numbered(unusedNumber(others)) };
}
