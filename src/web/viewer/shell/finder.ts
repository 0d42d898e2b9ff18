// The search for slices by name. Hits are numbered through the shown cards, card after card.

import { Observable } from "../../shared/observable";
import { Refusal } from "../api/client";
import type { CardId } from "../api/profile";
import type { Search } from "../api/timeline";
import type { TimelineLink } from "../timeline/link";
import type { Session } from "./session";

export interface Hits {
  total: number;
  byCard: { card: CardId; count: number }[];
}

/** Typing is not followed letter by letter, as each search reads every card. */
const TYPING_MS = 150;

export class Finder extends Observable {
  /** What the box holds. The search follows it after a pause. */
  typed: Search;
  /** Null while there is no search, or its count has not come. */
  hits: Hits | null = null;
  /** Of the hit that was shown last, from 0. */
  position: number | null = null;
  /** Why the server refused. */
  problem: string | null = null;
  private search: Search | null = null;
  private seeking = 0;
  private counted = "";
  private counting: Promise<void> = Promise.resolve();
  private typing: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly session: Session,
    private readonly timeline: TimelineLink,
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

  /** The hit shown last, or else the first: its card, and its place among that card's hits. */
  get current(): { card: CardId; offset: number } | undefined {
    return this.locate(this.position ?? 0);
  }

  /** Whether it waits for the count or for a hit. */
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

  /** Past either end it goes on from the other. */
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
    this.position = position;
    this.seeking++;
    this.changed();
    try {
      const { places } = await this.session.client.ask("table", {
        source: { kind: "hits", card: hit.card, search },
        offset: hit.offset,
        limit: 1,
        hide_python: this.timeline.hidesPython,
      });
      const isStillWanted = search === this.search && position === this.position;
      if (places[0] && isStillWanted) this.session.showPlace(places[0]);
    } catch (error) {
      this.fail(error);
    }
    this.seeking--;
    this.changed();
  }

  private locate(position: number): { card: CardId; offset: number } | undefined {
    let offset = position;
    for (const { card, count } of this.hits?.byCard ?? []) {
      if (offset < count) return { card, offset };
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

  private recount(): void {
    const { search, session, timeline } = this;
    const request = search && {
      search,
      cards: timeline.shownCards,
      hide_python: timeline.hidesPython,
    };
    const key = JSON.stringify([request, session.epoch]);
    if (key === this.counted) return;
    this.counted = key;
    this.hits = this.position = this.problem = null;
    this.changed();
    if (!request) return;
    this.counting = session.client.ask("search", request).then(
      (counts) => {
        if (key !== this.counted) return;
        const byCard = request.cards.map((card, at) => ({ card, count: counts[at] ?? 0 }));
        this.hits = { byCard, total: counts.reduce((sum, count) => sum + count, 0) };
        this.changed();
      },
      (error) => this.fail(error),
    );
  }

  private fail(error: unknown): void {
    if (error instanceof Refusal) this.problem = error.message;
    else void this.session.poll();
    this.changed();
  }
}
