import { Observable } from "../../../shared/observable";
import type { CardId } from "../../api/profile";
import type { Outline } from "../../api/timeline";
import type { Server } from "./server";

const BATCH_CARDS = 64;

/** Holds the lanes of the ranks that have been needed so far. */
export class Outlines extends Observable {
  private readonly known = new Map<CardId, { outline: Outline; generation: string }>();
  private readonly wanted = new Set<CardId>();
  private loading: Promise<void> | null = null;

  constructor(private readonly server: Server) {
    super();
  }

  get isBusy(): boolean {
    return this.loading !== null;
  }

  /** Requests a missing or stale outline. A stale one is used meanwhile, so that no row jumps. */
  peek(card: CardId): Outline | undefined {
    if (!this.isFresh(card)) {
      this.wanted.add(card);
      this.loading ??= this.loadWanted();
    }
    return this.known.get(card)?.outline;
  }

  async load(cards: CardId[]): Promise<void> {
    for (const card of cards) this.peek(card);
    if (!cards.every((card) => this.isFresh(card))) await this.loading;
  }

  private isFresh(card: CardId): boolean {
    return this.known.get(card)?.generation === this.server.generation;
  }

  private async loadWanted(): Promise<void> {
    // The caller finishes first, so that all the ranks it peeks at go into one batch.
    await Promise.resolve();
    while (this.wanted.size > 0) {
      const cards = [...this.wanted].slice(0, BATCH_CARDS);
      const { generation } = this.server;
      const outlines = await this.server.ask("outlines", { cards });
      if (!outlines) break;
      for (const outline of outlines) this.known.set(outline.card, { outline, generation });
      if (generation === this.server.generation) for (const card of cards) this.wanted.delete(card);
      this.changed();
    }
    this.wanted.clear();
    this.loading = null;
  }
}
