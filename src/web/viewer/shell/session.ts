// The session holds what all tabs share: the profile, the connection, the address and links.

import { Observable } from "../../shared/observable";
import { type Client, ServerError } from "../api/client";
import type { EntryId, Profile, RankInfo, Status, TabName } from "../api/profile";
import type { Collective, Place } from "../api/timeline";
import { Address, type Settings } from "./address";

export type Connection = "open" | "lost" | "refused";

export interface WantedPlace {
  place: Place;
  /** If set, the collective's lane is pinned on every rank of its group, to show who waits. */
  withPeers: boolean;
  /** If set, the time itself is selected, and not a slice that starts there. */
  isSpan: boolean;
}

/** A stalled tunnel makes no request fail, so only a timeout can detect it. */
const TIMEOUT_MS = 10_000;

export const connectionAfter = (error: unknown): Connection =>
  error instanceof ServerError && error.status === 403 ? "refused" : "lost";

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
  private ranksById = new Map<EntryId, RankInfo>();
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
    this.setProfile(profile);
    // A link without a tab means the summary or the timeline, so only an empty one opens the advice.
    if (hash.length <= 1 && profile.tabs[0] === "advice") this.address.set({ tab: "advice" });
  }

  rank(id: EntryId): RankInfo | undefined {
    return this.ranksById.get(id);
  }

  /** Returns the epoch of one rank's data. Other ranks do not affect it once it is parsed. */
  epochOf(entryId: EntryId | undefined): string {
    const isParsed = entryId !== undefined && this.rank(entryId)?.is_parsed;
    return isParsed ? `retry ${this.retries}` : `epoch ${this.epoch}`;
  }

  get tab(): TabName {
    const { tabs } = this.profile;
    const named = tabs.find((tab) => tab === this.address.get("tab"));
    return named ?? tabs.find((tab) => tab !== "advice") ?? "sql";
  }

  /** Returns a value from the address. Each tab has its own keys. */
  setting(key: string): string | null {
    return this.address.get(key);
  }

  set(settings: Settings): void {
    if (this.address.set(settings)) this.changed();
  }

  /** Opens the timeline at the place, and parses the rank first if necessary. */
  showPlace(place: Place, { withPeers = false, isSpan = false } = {}): void {
    this.wantedPlace = { place, withPeers, isSpan };
    this.address.set({ tab: "timeline" });
    this.changed();
  }

  showCollective(collective: Collective): void {
    this.wantedCollective = collective;
    this.address.set({ tab: "communication" });
    this.changed();
  }

  parse(entryIds: EntryId[]): Promise<void> {
    return this.follow(() => this.client.ask("parse", { cards: entryIds }));
  }

  poll(): Promise<void> {
    return this.follow(() => this.client.ask("status", {}));
  }

  /**
   * Returns the server's message for a failed request. Returns null if the request was lost: the
   * next successful poll then starts a new epoch, in which the request is repeated.
   */
  noteFailure(error: unknown): string | null {
    if (error instanceof ServerError && connectionAfter(error) !== "refused") return error.message;
    this.hasLostRequest = true;
    return null;
  }

  /** Requests run one after another, so that no status is replaced by an older one. */
  private follow(ask: () => Promise<Status>): Promise<void> {
    this.following = this.following.then(async () => {
      const overdue = setTimeout(() => this.setConnection("lost"), TIMEOUT_MS);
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
    const hasOtherRanks = status.revision !== this.profile.revision;
    if (hasOtherRanks) this.setProfile(await this.client.ask("profile", {}));
    const isStale = hasOtherRanks || this.hasLostRequest;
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

  private setProfile(profile: Profile): void {
    this.profile = profile;
    this.ranksById = new Map(profile.cards.map((rank) => [rank.card, rank]));
  }
}
