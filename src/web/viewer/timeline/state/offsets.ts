// Drawn time = timestamp - the profile's origin - the card's offset - the process's offset.
// Traces may lie a year apart, which a double cannot count in nanoseconds.

import { grouped } from "../../../shared/grouped";
import { Observable } from "../../../shared/observable";
import type { Card, CardId, Profile } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { joined, moved } from "../../shell/spans";
import { cardKey, cardOfKey } from "./node-keys";

/** What the ruler shows while no card is parsed. */
const EMPTY_EXTENT_NS = 1e9;

interface Clock {
  /** From the profile's origin to the card's. */
  start: bigint;
  last_ns: number;
  /** The start of the set of cards that overlap it. */
  automatic: bigint;
}

/** Cards that overlap in time, from the profile's origin. */
interface CardSet {
  start: bigint;
  end: bigint;
}

export class Offsets extends Observable {
  isAutomatic = true;
  /**
   * By the key of a card or a process. A card's counts from its automatic offset, so that it holds
   * when the parsing of another card moves the origin.
   */
  manual = new Map<string, bigint>();
  private clocks = new Map<CardId, Clock>();
  private sets: CardSet[] = [];
  private origin = 0n;
  private processKeys = new Map<CardId, string[]>();

  adopt(profile: Profile): void {
    this.origin = BigInt(profile.origin_ns ?? 0);
    ({ clocks: this.clocks, sets: this.sets } = clocksOf(profile.cards, this.origin));
    this.changed();
  }

  ofCard(card: CardId): bigint {
    const automatic = this.isAutomatic ? (this.clocks.get(card)?.automatic ?? 0n) : 0n;
    return automatic + this.of(cardKey(card));
  }

  /** What the user added; for a process that is all of its offset. */
  of(key: string): bigint {
    return this.manual.get(key) ?? 0n;
  }

  /** The offset that puts the card's origin at 0. */
  startOf(card: CardId): bigint {
    return this.clocks.get(card)?.start ?? 0n;
  }

  /** What to add to a moment of the card, or of one of its processes, for its drawn time. */
  shiftOf(card: CardId, processKey = ""): number {
    return Number(this.startOf(card) - this.ofCard(card) - this.of(processKey));
  }

  /** Every shift that some lane of the card may have. */
  shiftsOf(card: CardId): number[] {
    return ["", ...(this.processKeys.get(card) ?? [])].map((key) => this.shiftOf(card, key));
  }

  hasMovedProcesses(card: CardId): boolean {
    return this.processKeys.has(card);
  }

  /**
   * The moment since 1970 that is drawn as 0 for the first set of cards that lasts until `time`, or
   * else for the last. Null while no card is parsed.
   */
  zeroReaching(time: number): bigint | null {
    const set = this.sets.find(({ start, end }) => end - start >= time) ?? this.sets.at(-1);
    return set ? this.zeroOf(set) : null;
  }

  /** The same for the set that a moment since 1970 lies in or after. */
  zeroBefore(moment: bigint): bigint {
    return this.zeroOf(this.sets.filter(({ start }) => this.origin + start <= moment).at(-1));
  }

  /** Of all cards, in drawn time, and with 0. */
  extent(): Span {
    let extent = { from_ns: 0, to_ns: this.clocks.size > 0 ? 1 : EMPTY_EXTENT_NS };
    for (const [card, { last_ns }] of this.clocks) {
      const own = { from_ns: 0, to_ns: last_ns };
      for (const shift of this.shiftsOf(card)) extent = joined(extent, moved(own, shift));
    }
    return extent;
  }

  /** Moves each card or process to the left by so much. */
  add(amounts: [key: string, amount: bigint][]): void {
    const manual = new Map(this.manual);
    for (const [key, amount] of amounts) manual.set(key, (manual.get(key) ?? 0n) + amount);
    this.set(this.isAutomatic, manual);
  }

  set(isAutomatic: boolean, manual: Map<string, bigint>): void {
    this.isAutomatic = isAutomatic;
    this.manual = new Map([...manual].filter(([, amount]) => amount !== 0n));
    const ofProcesses = [...this.manual.keys()].filter((key) => key !== cardKey(cardOfKey(key)));
    this.processKeys = grouped(ofProcesses, cardOfKey);
    this.changed();
  }

  private zeroOf(set: CardSet | undefined): bigint {
    return this.origin + (this.isAutomatic && set ? set.start : 0n);
  }
}

function clocksOf(cards: Card[], origin: bigint) {
  const byStart = cards
    .flatMap(({ card, timeline }) =>
      timeline ? [{ card, start: BigInt(timeline.origin_ns) - origin, ...timeline }] : [],
    )
    .sort((a, b) => Number(a.start - b.start));
  const clocks = new Map<CardId, Clock>();
  const sets: CardSet[] = [];
  for (const { card, start, last_ns } of byStart) {
    const end = start + BigInt(Math.round(last_ns));
    const last = sets.at(-1);
    const set = last && start <= last.end ? last : { start, end };
    if (set !== last) sets.push(set);
    if (end > set.end) set.end = end;
    clocks.set(card, { start, last_ns, automatic: set.start });
  }
  return { clocks, sets };
}
