import { Observable } from "../../../shared/observable";
import type { Marker } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { TIMELINE } from "../../strings/timeline";
import type { Server } from "../requests/server";
import type { Offsets } from "./offsets";

/** New markers take these in turn. Each shows on a light and on a dark surface. */
const COLOURS = ["#d9480f", "#1c7ed6", "#2b9348", "#ae3ec9", "#b08900", "#0c8599"];

type Edits = Partial<Pick<Marker, "name" | "colour">>;

/**
 * The server stores the markers, and answers every change with all of them. A marker belongs to one
 * set of overlapping ranks, and stays with it when a rank with an earlier clock is parsed.
 */
export class Markers extends Observable {
  all: Marker[] = [];
  /** Changes are sent one after another, so that each starts from the one before. */
  private queue = Promise.resolve();
  private readonly unsent = new Map<number, Edits>();

  constructor(
    private readonly offsets: Offsets,
    private readonly server: Server,
  ) {
    super();
  }

  find(id: number): Marker | undefined {
    return this.all.find(({ marker }) => marker === id);
  }

  /** Returns the span in drawn time. A point has equal ends. */
  spanOf({ start_ns, end_ns }: Marker): Span {
    const zero = this.offsets.zeroBefore(BigInt(start_ns));
    const drawn = (raw: string) => Number(BigInt(raw) - zero);
    return { from_ns: drawn(start_ns), to_ns: drawn(end_ns ?? start_ns) };
  }

  load(): Promise<void> {
    return this.send(() => this.server.ask("markers", {}));
  }

  add(from_ns: number, to_ns?: number): Promise<void> {
    const zero = this.offsets.zeroReaching(Math.round(from_ns));
    if (zero === null) return this.queue;
    const raw = (time: number) => String(zero + BigInt(Math.round(time)));
    const moments = { start_ns: raw(from_ns), end_ns: to_ns === undefined ? null : raw(to_ns) };
    return this.send(() => {
      const number = this.unusedNumber();
      const colour = COLOURS[(number - 1) % COLOURS.length] ?? "";
      const name = TIMELINE.markers.numbered(number);
      return this.server.ask("markers/save", { name, colour, ...moments });
    });
  }

  /** Edits that queue up, such as the letters of a name, are saved together. */
  edit(id: number, edits: Edits): Promise<void> {
    this.unsent.set(id, { ...this.unsent.get(id), ...edits });
    return this.send(async () => {
      const [marker, waiting] = [this.find(id), this.unsent.get(id)];
      this.unsent.delete(id);
      return marker && waiting && this.server.ask("markers/save", { ...marker, ...waiting });
    });
  }

  delete(markers: number[]): Promise<void> {
    return this.send(() => this.server.ask("markers/delete", { markers }));
  }

  private unusedNumber(): number {
    const names = new Set(this.all.map(({ name }) => name));
    let number = this.all.length + 1;
    while (names.has(TIMELINE.markers.numbered(number))) number++;
    return number;
  }

  private send(request: () => Promise<Marker[] | undefined>): Promise<void> {
    this.queue = this.queue.then(async () => {
      this.all = (await request()) ?? this.all;
      this.changed();
    });
    return this.queue;
  }
}
