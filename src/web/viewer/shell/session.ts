// What all tabs share: the profile, the connection, the address, and ways from one tab to another.

import { Observable } from "../../shared/observable";
import { type Client, Refusal } from "../api/client";
import type { Card, CardId, Profile, Status, TabName } from "../api/profile";
import type { Collective, Place } from "../api/timeline";

export type Connection = "open" | "lost" | "refused";

export class Session extends Observable {
  status: Status;
  connection: Connection = "open";
  /** Counts up when the cards change or the connection returns: whatever was loaded is stale. */
  epoch = 0;
  /** What another tab asked to see. The tab that shows it sets it back to null. */
  wantedPlace: Place | null = null;
  wantedCollective: Collective | null = null;
  private cards = new Map<CardId, Card>();
  private readonly address: URLSearchParams;

  constructor(
    readonly client: Client,
    public profile: Profile,
    hash: string,
  ) {
    super();
    this.status = { revision: profile.revision, parsing: [], failed: [] };
    this.address = new URLSearchParams(hash.replace(/^#/, ""));
    this.adopt(profile);
  }

  card(id: CardId): Card | undefined {
    return this.cards.get(id);
  }

  get tab(): TabName {
    const { tabs } = this.profile;
    return tabs.find((tab) => tab === this.address.get("tab")) ?? tabs[0] ?? "sql";
  }

  get hash(): string {
    return `#${this.address}`;
  }

  /** A part of the address. Each tab has keys of its own. */
  setting(key: string): string | null {
    return this.address.get(key);
  }

  /** Null takes a key out. */
  set(settings: Record<string, string | null>): void {
    const before = this.hash;
    for (const [key, value] of Object.entries(settings)) {
      if (value === null) this.address.delete(key);
      else this.address.set(key, value);
    }
    if (this.hash !== before) this.changed();
  }

  /** Opens the timeline there, after parsing the card if need be. */
  showPlace(place: Place): void {
    this.wantedPlace = place;
    this.address.set("tab", "timeline");
    this.changed();
  }

  showCollective(collective: Collective): void {
    this.wantedCollective = collective;
    this.address.set("tab", "communication");
    this.changed();
  }

  parse(cards: CardId[]): Promise<void> {
    return this.follow(this.client.ask("parse", { cards }));
  }

  poll(): Promise<void> {
    return this.follow(this.client.ask("status", {}));
  }

  private async follow(answer: Promise<Status>): Promise<void> {
    const before = JSON.stringify([this.status, this.connection]);
    try {
      const status = await answer;
      const isStale = status.revision !== this.profile.revision;
      if (isStale) this.adopt(await this.client.ask("profile", {}));
      if (isStale || this.connection !== "open") this.epoch++;
      this.status = status;
      this.connection = "open";
    } catch (error) {
      this.connection = error instanceof Refusal && error.status === 403 ? "refused" : "lost";
    }
    if (JSON.stringify([this.status, this.connection]) !== before) this.changed();
  }

  private adopt(profile: Profile): void {
    this.profile = profile;
    this.cards = new Map(profile.cards.map((card) => [card.card, card]));
  }
}
