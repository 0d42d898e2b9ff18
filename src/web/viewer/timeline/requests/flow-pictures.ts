import { Observable } from "../../../shared/observable";
import type { EntryId } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { type Bundle, bundlesOf } from "./bundles";
import { serves, widthWithMargins, withMargins } from "./coverage";
import type { Server } from "./server";

interface WantedView {
  /** The visible span of each rank, in its own time. */
  views: Map<EntryId, Span>;
  width: number;
}

/** Arrows that are closer than this cannot be told apart. */
const PIXELS_PER_FLOW = 3;

/** Holds the ticked types of flow, and the last picture of their flows. */
export class FlowPictures extends Observable {
  types: string[] = [];
  private last = {
    flows: [] as { type: string; bundles: Bundle[] }[],
    spans: new Map<EntryId, Span>(),
    conditions: "",
  };
  private hadHiddenPython = false;
  private wanted: WantedView | null = null;
  private isAsking = false;

  constructor(private readonly server: Server) {
    super();
  }

  get bundles(): Bundle[] {
    if (this.hadHiddenPython !== this.server.hidesPython) return [];
    return this.last.flows.flatMap(({ type, bundles }) =>
      this.types.includes(type) ? bundles : [],
    );
  }

  get isBusy(): boolean {
    return this.isAsking;
  }

  setTypes(types: string[]): void {
    this.types = types;
    this.changed();
  }

  want(wanted: WantedView): void {
    this.wanted = wanted;
    if (!this.isAsking && this.types.length > 0) void this.fetch(wanted);
  }

  private async fetch({ views, width }: WantedView): Promise<void> {
    const { generation, hidesPython } = this.server;
    const conditions = JSON.stringify([generation, width, this.types]);
    const isServed = ([entryId, view]: [EntryId, Span]) => {
      const span = this.last.spans.get(entryId);
      return conditions === this.last.conditions && span !== undefined && serves(span, view);
    };
    if ([...views].every(isServed)) return;

    const spans = new Map([...views].map(([entryId, view]) => [entryId, withMargins(view)]));
    this.isAsking = true;
    const answer = await this.server.ask("flows", {
      width: widthWithMargins(width / PIXELS_PER_FLOW),
      types: this.types,
      cards: [...spans].map(([entryId, span]) => ({ card: entryId, ...span })),
    });
    this.isAsking = false;
    if (!answer) return;
    const flows = answer.map(({ card: entryId, type, ends }) => ({
      type,
      bundles: bundlesOf(entryId, ends),
    }));
    this.last = { flows, spans, conditions };
    this.hadHiddenPython = hidesPython;
    if (this.wanted) this.want(this.wanted);
    this.changed();
  }
}
