import { Observable } from "../../../shared/observable";
import type { CardId } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { type Bundle, bundlesOf } from "./bundles";
import { serves, widthWithMargins, withMargins } from "./coverage";
import type { Server } from "./server";

interface Wish {
  /** The visible span of each rank, in its own time. */
  views: Map<CardId, Span>;
  width: number;
}

/** Arrows that are closer than this cannot be told apart. */
const PIXELS_PER_FLOW = 3;

/** Holds the ticked types of flow, and the last picture of their flows. */
export class FlowPictures extends Observable {
  types: string[] = [];
  private last = {
    flows: [] as { type: string; bundles: Bundle[] }[],
    spans: new Map<CardId, Span>(),
    conditions: "",
  };
  private hadHiddenPython = false;
  private wish: Wish | null = null;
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

  want(wish: Wish): void {
    this.wish = wish;
    if (!this.isAsking && this.types.length > 0) void this.fetch(wish);
  }

  private async fetch({ views, width }: Wish): Promise<void> {
    const { generation, hidesPython } = this.server;
    const conditions = JSON.stringify([generation, width, this.types]);
    const isServed = ([card, view]: [CardId, Span]) => {
      const span = this.last.spans.get(card);
      return conditions === this.last.conditions && span !== undefined && serves(span, view);
    };
    if ([...views].every(isServed)) return;

    const spans = new Map([...views].map(([card, view]) => [card, withMargins(view)]));
    this.isAsking = true;
    const answer = await this.server.ask("flows", {
      width: widthWithMargins(width / PIXELS_PER_FLOW),
      types: this.types,
      cards: [...spans].map(([card, span]) => ({ card, ...span })),
    });
    this.isAsking = false;
    if (!answer) return;
    const flows = answer.map(({ card, type, ends }) => ({ type, bundles: bundlesOf(card, ends) }));
    this.last = { flows, spans, conditions };
    this.hadHiddenPython = hidesPython;
    if (this.wish) this.want(this.wish);
    this.changed();
  }
}
