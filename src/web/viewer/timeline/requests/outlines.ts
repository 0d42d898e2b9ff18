import { Observable } from "../../../shared/observable";
import type { EntryId } from "../../api/profile";
import type { Outline } from "../../api/timeline";
import type { Server } from "./server";

const BATCH_RANKS = 64;

/** Holds the lanes of the ranks that have been needed so far. */
export class Outlines extends Observable {
  private readonly known = new Map<EntryId, { outline: Outline; generation: string }>();
  private readonly wanted = new Set<EntryId>();
  private loading: Promise<void> | null = null;

  constructor(private readonly server: Server) {
    super();
  }

  get isBusy(): boolean {
    return this.loading !== null;
  }

  /** Requests a missing or stale outline. A stale one is used meanwhile, so that no row jumps. */
  peek(entryId: EntryId): Outline | undefined {
    if (!this.isFresh(entryId)) {
      this.wanted.add(entryId);
      this.loading ??= this.loadWanted();
    }
    return this.known.get(entryId)?.outline;
  }

  async load(entryIds: EntryId[]): Promise<void> {
    for (const entryId of entryIds) this.peek(entryId);
    if (!entryIds.every((entryId) => this.isFresh(entryId))) await this.loading;
  }

  private isFresh(entryId: EntryId): boolean {
    return this.known.get(entryId)?.generation === this.server.generation;
  }

  private async loadWanted(): Promise<void> {
    // The caller finishes first, so that all the ranks it peeks at go into one batch.
    await Promise.resolve();
    while (this.wanted.size > 0) {
      const entryIds = [...this.wanted].slice(0, BATCH_RANKS);
      const { generation } = this.server;
      const outlines = await this.server.ask("outlines", { cards: entryIds });
      if (!outlines) break;
      for (const outline of outlines) this.known.set(outline.card, { outline, generation });
      if (generation === this.server.generation)
        for (const entryId of entryIds) this.wanted.delete(entryId);
      this.changed();
    }
    this.wanted.clear();
    this.loading = null;
  }
}
