// The session holds what all tabs share: the profile, the connection, the address and links.

import { Observable } from "../../shared/observable";
import { type Client, Refusal } from "../api/client";
import type { Card, CardId, Profile, Status, TabName } from "../api/profile";
import type { Collective, Place } from "../api/timeline";
import { Address, type Settings } from "./address";

export type Connection = "open" | "lost" | "refused";

export interface WantedPlace {
  place: Place;
  /** If set, the collective's lane is pinned on every rank of its group, to show who waits. */
  withPeers: boolean;
}

/** A stalled tunnel makes no request fail, so only a timeout can detect it. */
const PATIENCE_MS = 10_000;

export const connectionAfter = (error: unknown): Connection =>
  error instanceof Refusal && error.status === 403 ? "refused" : "lost";

export class Session extends Observable {
  status: Status;
  connection: Connection = "open";
  /** Loaded answers expire when this increases: after ranks change, or a request is lost. */
  epoch = 0;
  /** What another tab asked to see. The tab that shows it sets it back to null. */
  wantedPlace: WantedPlace | null = null;
  wantedCollective: Collective | null = null;
  /** Setting it directly renders nothing again, which suits values that change with each frame. */
  readonly address: Address;
  private cards = new Map<CardId, Card>();
  private hasLostRequest = false;
  private retries = 0;
  private following = Promise.resolve();

  constructor(
    readonly client: Client,
    public profile: Profile,
    hash: string,
  ) {
    super();
    this.status = { revision: profile.revision, parsing: [], failed: [] };
    this.address = new Address(hash);
    this.adopt(profile);
  }

  card(id: CardId): Card | undefined {
    return this.cards.get(id);
  }

  /** Returns the epoch of one rank's data. Other ranks do not affect it once it is parsed. */
  epochOf(card: CardId | undefined): string {
    const isParsed = card !== undefined && this.card(card)?.is_parsed;
    return isParsed ? `retry ${this.retries}` : `epoch ${this.epoch}`;
  }

  get tab(): TabName {
    const { tabs } = this.profile;
    return tabs.find((tab) => tab === this.address.get("tab")) ?? tabs[0] ?? "sql";
  }

  /** Returns a value from the address. Each tab has its own keys. */
  setting(key: string): string | null {
    return this.address.get(key);
  }

  set(settings: Settings): void {
    if (this.address.set(settings)) this.changed();
  }

  /** Opens the timeline at the place, and parses the rank first if necessary. */
  showPlace(place: Place, { withPeers = false } = {}): void {
    this.wantedPlace = { place, withPeers };
    this.address.set({ tab: "timeline" });
    this.changed();
  }

  showCollective(collective: Collective): void {
    this.wantedCollective = collective;
    this.address.set({ tab: "communication" });
    this.changed();
  }

  parse(cards: CardId[]): Promise<void> {
    return this.follow(() => this.client.ask("parse", { cards }));
  }

  poll(): Promise<void> {
    return this.follow(() => this.client.ask("status", {}));
  }

  /**
   * Returns the server's message for a failed request. Returns null if the request was lost: the
   * next successful poll then starts a new epoch, in which the request is repeated.
   */
  noteFailure(error: unknown): string | null {
    if (error instanceof Refusal && connectionAfter(error) !== "refused") return error.message;
    this.hasLostRequest = true;
    return null;
  }

  /** Requests run one after another, so that no status is replaced by an older one. */
  private follow(ask: () => Promise<Status>): Promise<void> {
    this.following = this.following.then(async () => {
      const overdue = setTimeout(() => this.setConnection("lost"), PATIENCE_MS);
      try {
        await this.takeStatus(await ask());
        this.setConnection("open");
      } catch (error) {
        this.hasLostRequest = true;
        this.setConnection(connectionAfter(error));
      }
      clearTimeout(overdue);
    });
    return this.following;
  }

  private async takeStatus(status: Status): Promise<void> {
    const hasOtherCards = status.revision !== this.profile.revision;
    if (hasOtherCards) this.adopt(await this.client.ask("profile", {}));
    const isStale = hasOtherCards || this.hasLostRequest;
    if (!isStale && JSON.stringify(status) === JSON.stringify(this.status)) return;
    if (isStale) this.epoch++;
    if (this.hasLostRequest) this.retries++;
    this.hasLostRequest = false;
    this.status = status;
    this.changed();
  }

  private setConnection(connection: Connection): void {
    if (connection === this.connection) return;
    this.connection = connection;
    this.changed();
  }

  private adopt(profile: Profile): void {
    this.profile = profile;
    this.cards = new Map(profile.cards.map((card) => [card.card, card]));
  }
}
