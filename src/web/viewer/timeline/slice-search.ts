// Searches for slices by name. Hits are numbered across the shown ranks, rank after rank.

import { Observable } from "../../shared/observable";
import type { EntryId } from "../api/profile";
import type { Search } from "../api/timeline";
import type { Session } from "../shell/session";
import type { Timeline } from "./state/timeline";

export interface Hits {
  total: number;
  byRank: { entryId: EntryId; count: number }[];
}

/** Names a rank, and an index among that rank's hits. */
interface Hit {
  entryId: EntryId;
  offset: number;
}

/** A search waits this long after a key press, because each search reads every rank. */
const TYPING_MS = 150;

export class SliceSearch extends Observable {
  /** The content of the box. The search follows it after a pause. */
  typed: Search;
  /** Null while there is no search, or its count has not arrived. */
  hits: Hits | null = null;
  /** The server's error message. */
  problem: string | null = null;
  private search: Search | null = null;
  /** The hit is not kept by its number, which changes as other ranks are parsed or filtered. */
  private shown: Hit | null = null;
  private seeking = 0;
  private counted = { what: "", where: "" };
  private counting: Promise<void> = Promise.resolve();
  private typing: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
  ) {
    super();
    this.typed = {
      text: session.setting("q") ?? "",
      match_case: session.setting("q_case") !== null,
      whole_word: session.setting("q_word") !== null,
    };
    this.apply();
    session.subscribe(() => this.recount());
    timeline.subscribe(() => this.recount());
  }

  /** Returns the index of the hit that was shown last. */
  get position(): number | null {
    let before = 0;
    for (const { entryId, count } of this.hits?.byRank ?? []) {
      if (entryId === this.shown?.entryId) return before + this.shown.offset;
      before += count;
    }
    return null;
  }

  /** Returns the hit that was shown last, or else the first. */
  get current(): Hit | undefined {
    return this.locate(this.position ?? 0);
  }

  /** Returns whether it waits for the count or for a hit. */
  get isBusy(): boolean {
    return this.seeking > 0 || (this.search !== null && !this.hits && this.problem === null);
  }

  type(change: Partial<Search>): void {
    this.typed = { ...this.typed, ...change };
    clearTimeout(this.typing);
    if (change.text) this.typing = setTimeout(() => this.apply(), TYPING_MS);
    else this.apply();
    this.changed();
  }

  /** Wraps around at both ends. */
  async step(step: 1 | -1): Promise<void> {
    this.apply();
    await this.counting;
    const total = this.hits?.total;
    if (!total) return;
    const from = this.position ?? (step > 0 ? -1 : 0);
    await this.goTo((from + step + total) % total);
  }

  async goTo(position: number): Promise<void> {
    const { search } = this;
    const hit = this.locate(position);
    if (!search || !hit) return;
    this.shown = hit;
    this.seeking++;
    this.changed();
    try {
      const { places } = await this.session.client.ask("table", {
        source: { kind: "hits", card: hit.entryId, search },
        offset: hit.offset,
        limit: 1,
        hide_python: this.timeline.hidesPython,
      });
      if (places[0] && hit === this.shown) this.session.showPlace(places[0]);
    } catch (error) {
      if (hit === this.shown) this.problem = this.session.noteFailure(error);
    }
    this.seeking--;
    this.changed();
  }

  private locate(position: number): Hit | undefined {
    let offset = position;
    for (const { entryId, count } of this.hits?.byRank ?? []) {
      if (offset < count) return { entryId, offset };
      offset -= count;
    }
    return undefined;
  }

  private apply(): void {
    clearTimeout(this.typing);
    const { text, match_case, whole_word } = this.typed;
    const search = text ? this.typed : null;
    if (search !== this.search) {
      this.search = search;
      this.timeline.setSearch(search);
      this.recount();
    }
    this.session.set({
      q: text || null,
      q_case: match_case ? "1" : null,
      q_word: whole_word ? "1" : null,
    });
  }

  /** The old count of the same search stays until the new one arrives. */
  private recount(): void {
    const { search, session, timeline } = this;
    const what = JSON.stringify([search, timeline.hidesPython]);
    const where = search ? JSON.stringify([timeline.shownRanks, session.epoch]) : "";
    if (what === this.counted.what && where === this.counted.where) return;
    if (what !== this.counted.what) this.hits = this.shown = null;
    this.counted = { what, where };
    this.problem = null;
    this.changed();
    if (search) this.counting = this.count(search);
  }

  private async count(search: Search): Promise<void> {
    const { counted, session } = this;
    const { shownRanks: entryIds, hidesPython: hide_python } = this.timeline;
    try {
      const counts = await session.client.ask("search", { search, cards: entryIds, hide_python });
      if (counted !== this.counted) return;
      const byRank = entryIds.map((entryId, at) => ({ entryId, count: counts[at] ?? 0 }));
      this.hits = { byRank, total: counts.reduce((sum, count) => sum + count, 0) };
    } catch (error) {
      if (counted === this.counted) this.problem = session.noteFailure(error);
    }
    this.changed();
  }
}
