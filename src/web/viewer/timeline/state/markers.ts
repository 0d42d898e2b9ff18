import { Observable } from "../../../shared/observable";
import type { Marker } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { TIMELINE } from "../../strings/timeline";
import type { Server } from "../requests/server";
import type { Offsets, TimeBase } from "./offsets";

/** New markers take these in turn. Each shows on a light and on a dark surface. */
const COLOURS = ["#d9480f", "#1c7ed6", "#2b9348", "#ae3ec9", "#b08900", "#0c8599"];

type Edits = Partial<Pick<Marker, "name" | "colour">>;

/**
 * The server stores the markers, and answers every change with all of them. A marker is a timestamp
 * of one rank or process, and moves with the offsets of that.
 */
export class Markers extends Observable {
  all: Marker[] = [];
  /** The markers of the last deletion on this page, which `restore` brings back. */
  deleted: Marker[] = [];
  /** Changes are sent one after another, so that each starts from the one before. */
  private queue = Promise.resolve();
  private waitingChanges = 0;
  private readonly unsent = new Map<number, Edits>();

  constructor(
    private readonly offsets: Offsets,
    private readonly server: Server,
  ) {
    super();
  }

  get hasUnsavedChanges(): boolean {
    return this.waitingChanges > 0;
  }

  find(id: number): Marker | undefined {
    return this.all.find(({ marker }) => marker === id);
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
    return this.send(() => this.server.ask("markers", {}));
  }

  /** The times are drawn times. */
  add(base: TimeBase, from_ns: number, to_ns?: number): Promise<void> {
    const zero = this.offsets.zeroOf(base);
    const raw = (time: number) => String(zero + BigInt(Math.round(time)));
    const moments = { start_ns: raw(from_ns), end_ns: to_ns === undefined ? null : raw(to_ns) };
    let name: string | undefined;
    return this.change(async (current) => {
      // An earlier attempt may have been saved, and only its answer was lost.
      if (current.some((one) => one.name === name && one.start_ns === moments.start_ns))
        return current;
      const number = unusedNumber(current);
      const colour = COLOURS[(number - 1) % COLOURS.length] ?? "";
      name = TIMELINE.markers.numbered(number);
      return this.server.askOrThrow("markers/save", { name, colour, ...moments, ...base });
    });
  }

  /** Edits that queue up, such as the letters of a name, are saved together. */
  edit(id: number, edits: Edits): Promise<void> {
    const isQueued = this.unsent.has(id);
    this.unsent.set(id, { ...this.unsent.get(id), ...edits });
    if (isQueued) return this.queue;
    let taken: Edits | undefined;
    this.queue = this.queue.then(() => {
      taken = this.unsent.get(id);
      this.unsent.delete(id);
    });
    return this.change(async (current) => {
      const marker = current.find((one) => one.marker === id);
      return marker ? this.server.askOrThrow("markers/save", { ...marker, ...taken }) : current;
    });
  }

  delete(markers: number[]): Promise<void> {
    return this.change((current) => {
      const doomed = current.filter(({ marker }) => markers.includes(marker));
      if (doomed.length > 0) this.deleted = doomed;
      return this.server.askOrThrow("markers/delete", { markers });
    });
  }

  restore(): Promise<void> {
    return this.change(async (current) => {
      let all = current;
      for (const marker of this.deleted) all = await this.server.askOrThrow("markers/save", marker);
      this.deleted = [];
      return all;
    });
  }

  /**
   * `apply` gets the markers as the server has them now, since another page may have changed them.
   * It is called again after a lost connection.
   */
  private change(apply: (current: Marker[]) => Promise<Marker[]>): Promise<void> {
    const attempt = async () => apply(await this.server.askOrThrow("markers", {}));
    this.waitingChanges++;
    return this.send(async () => {
      const all = await this.server.retryWhileLost(attempt, TIMELINE.markers.waiting);
      this.waitingChanges--;
      return all;
    });
  }

  private send(request: () => Promise<Marker[] | undefined>): Promise<void> {
    this.queue = this.queue.then(async () => {
      this.all = (await request()) ?? this.all;
      this.changed();
    });
    return this.queue;
  }
}

function unusedNumber(markers: Marker[]): number {
  const names = new Set(markers.map(({ name }) => name));
  let number = markers.length + 1;
  while (names.has(TIMELINE.markers.numbered(number))) number++;
  return number;
}
