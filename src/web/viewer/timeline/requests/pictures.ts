import { Observable } from "../../../shared/observable";
import type { PackedSlices, RowPicture, RowSource, Search, Span } from "../../api/timeline";
import { moved } from "../../shell/spans";
import { serves, widthWithMargins, withMargins } from "./coverage";
import type { Server } from "./server";

/** Each slice has four numbers: start, duration, an index into the picture's names, and a count. */
export type Slices = number[];

/** Holds what the server returned for one strip, in the time of its rank. */
export interface Picture extends Omit<RowPicture, "slices" | "bands"> {
  /** A row of slices has one band, and a thumbnail has several. */
  bands: Slices[];
  names: string[];
  span: Span;
  /** Everything else that the picture depends on. */
  conditions: string;
}

export interface StripRequest {
  key: string;
  source: RowSource;
  /** Add this to a time of its rank to get drawn time. */
  shift: number;
}

export interface WantedView {
  strips: StripRequest[];
  view: Span;
  width: number;
  search: Search | null;
}

const MAX_ROWS = 2000;
/** This many pictures are kept beyond those in view, for scrolling back. */
const SPARE_PICTURES = 200;

/** Holds the last picture of each strip. Drawing stretches it until a better one has arrived. */
export class Pictures extends Observable {
  private readonly pictures = new Map<string, Picture>();
  private wanted: WantedView | null = null;
  private isAsking = false;

  constructor(private readonly server: Server) {
    super();
  }

  of(strip: StripRequest): Picture | undefined {
    return this.pictures.get(strip.key);
  }

  get isBusy(): boolean {
    return this.isAsking;
  }

  /** Only one request runs at a time, and the next one is for the latest view. */
  want(wanted: WantedView): void {
    this.wanted = wanted;
    if (!this.isAsking) void this.fetch(wanted);
  }

  private async fetch({ strips, view, width, search }: WantedView): Promise<void> {
    const conditions = JSON.stringify([this.server.generation, width, search]);
    const lacking = strips
      .filter((strip) => !this.hasPicture(strip, view, conditions))
      .slice(0, MAX_ROWS);
    if (lacking.length === 0) return;

    const spanOf = (strip: StripRequest) => withMargins(moved(view, -strip.shift));
    this.isAsking = true;
    const answer = await this.server.ask("viewport", {
      width: widthWithMargins(width),
      rows: lacking.map((strip) => ({ ...strip.source, ...spanOf(strip) })),
      ...(search && { search }),
    });
    this.isAsking = false;
    if (!answer) return;

    lacking.forEach((strip, at) => {
      const { slices, bands = slices ? [slices] : [], ...rest } = answer.rows[at] ?? {};
      const picture = { ...rest, names: answer.names, span: spanOf(strip), conditions };
      this.pictures.delete(strip.key);
      this.pictures.set(strip.key, { ...picture, bands: bands.map(unpackInPlace) });
    });
    this.dropOldest();
    if (this.wanted) this.want(this.wanted);
    this.changed();
  }

  private hasPicture(strip: StripRequest, view: Span, conditions: string): boolean {
    const picture = this.of(strip);
    return picture?.conditions === conditions && serves(picture.span, moved(view, -strip.shift));
  }

  private dropOldest(): void {
    const wanted = new Set(this.wanted?.strips.map(({ key }) => key));
    for (const key of this.pictures.keys()) {
      if (this.pictures.size <= wanted.size + SPARE_PICTURES) return;
      if (!wanted.has(key)) this.pictures.delete(key);
    }
  }
}

function unpackInPlace(packed: PackedSlices): Slices {
  let end = 0;
  for (let at = 0; at < packed.length; at += 4) {
    const start = end + (packed[at] ?? 0);
    packed[at] = start;
    end = start + (packed[at + 1] ?? 0);
  }
  return packed;
}
