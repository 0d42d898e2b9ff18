// Drawn time = timestamp - the profile's origin - the rank's offset - the process's offset.
// Traces may lie a year apart, which a double cannot count in nanoseconds.

import { grouped } from "../../../shared/grouped";
import { Observable } from "../../../shared/observable";
import type { EntryId, Profile, RankInfo } from "../../api/profile";
import type { Span } from "../../api/timeline";
import { joined, moved } from "../../shell/spans";
import { entryIdOfKey, rankKey } from "./node-keys";

/** The ruler shows this much time while no rank is parsed. */
const EMPTY_EXTENT_NS = 1e9;

interface Clock {
  /** The time from the profile's origin to the rank's origin. */
  start: bigint;
  last_ns: number;
  /** The start of the set of ranks that overlap it. */
  automatic: bigint;
}

/** Holds the time range of ranks that overlap in time, counted from the profile's origin. */
interface OverlappingRanks {
  start: bigint;
  end: bigint;
}

/** Names a rank, or one of its processes by position: the lanes that share their offsets. */
export interface TimeBase {
  card: EntryId;
  process: number | null;
}

export class Offsets extends Observable {
  isAutomatic = true;
  /**
   * The keys are those of ranks and processes. A rank's value counts from its automatic offset, so
   * it stays correct when parsing another rank moves the origin.
   */
  manual = new Map<string, bigint>();
  private clocks = new Map<EntryId, Clock>();
  private sets: OverlappingRanks[] = [];
  private origin = 0n;
  private processKeys = new Map<EntryId, string[]>();

  setProfile(profile: Profile): void {
    this.origin = BigInt(profile.origin_ns ?? 0);
    ({ clocks: this.clocks, sets: this.sets } = clocksOf(profile.cards, this.origin));
    this.changed();
  }

  ofRank(entryId: EntryId): bigint {
    const automatic = this.isAutomatic ? (this.clocks.get(entryId)?.automatic ?? 0n) : 0n;
    return automatic + this.of(rankKey(entryId));
  }

  /** Returns what the user added. For a process, that is its whole offset. */
  of(key: string): bigint {
    return this.manual.get(key) ?? 0n;
  }

  /** Returns the offset that puts the rank's origin at 0. */
  startOf(entryId: EntryId): bigint {
    return this.clocks.get(entryId)?.start ?? 0n;
  }

  /** Returns what to add to a time of the rank, or of one of its processes, to get drawn time. */
  shiftOf(entryId: EntryId, processKey = ""): number {
    return Number(this.startOf(entryId) - this.ofRank(entryId) - this.of(processKey));
  }

  /** Returns every shift that a lane of the rank may have. */
  shiftsOf(entryId: EntryId): number[] {
    return ["", ...(this.processKeys.get(entryId) ?? [])].map((key) => this.shiftOf(entryId, key));
  }

  hasMovedProcesses(entryId: EntryId): boolean {
    return this.processKeys.has(entryId);
  }

  hasClock(entryId: EntryId): boolean {
    return this.clocks.has(entryId);
  }

  /** Returns the time base of a lane, or null unless the key is in a parsed rank. */
  timeBaseOf(key: string): TimeBase | null {
    const [card = Number.NaN, process = null] = key.split(".").map(Number);
    return this.hasClock(card) ? { card, process } : null;
  }

  /** Returns the timestamp that is drawn as 0 in the time base's lanes. */
  zeroOf({ card: entryId, process }: TimeBase): bigint {
    const ofProcess = process === null ? 0n : this.of(`${rankKey(entryId)}.${process}`);
    return this.origin + this.ofRank(entryId) + ofProcess;
  }

  /** Returns whether a drawn time lies between the first and last moment of the time base's rank. */
  hasDataAt(base: TimeBase, time: number): boolean {
    const own = time + Number(this.zeroOf(base) - this.origin - this.startOf(base.card));
    return own >= 0 && own <= (this.clocks.get(base.card)?.last_ns ?? -1);
  }

  /**
   * Returns the timestamp that is drawn as 0, without manual offsets, for the set of ranks that
   * `moment` lies in or after.
   */
  zeroBefore(moment: bigint): bigint {
    const set = this.sets.filter(({ start }) => this.origin + start <= moment).at(-1);
    return this.origin + (this.isAutomatic && set ? set.start : 0n);
  }

  /** Returns the drawn time that covers all ranks and 0. */
  extent(): Span {
    let extent = { from_ns: 0, to_ns: this.clocks.size > 0 ? 1 : EMPTY_EXTENT_NS };
    for (const [entryId, { last_ns }] of this.clocks) {
      const own = { from_ns: 0, to_ns: last_ns };
      for (const shift of this.shiftsOf(entryId)) extent = joined(extent, moved(own, shift));
    }
    return extent;
  }

  /** Moves each rank or process to the left by its amount. */
  add(amounts: [key: string, amount: bigint][]): void {
    const manual = new Map(this.manual);
    for (const [key, amount] of amounts) manual.set(key, (manual.get(key) ?? 0n) + amount);
    this.set(this.isAutomatic, manual);
  }

  set(isAutomatic: boolean, manual: Map<string, bigint>): void {
    this.isAutomatic = isAutomatic;
    this.manual = new Map([...manual].filter(([, amount]) => amount !== 0n));
    const ofProcesses = [...this.manual.keys()].filter((key) => key !== rankKey(entryIdOfKey(key)));
    this.processKeys = grouped(ofProcesses, entryIdOfKey);
    this.changed();
  }
}

function clocksOf(ranks: RankInfo[], origin: bigint) {
  const byStart = ranks
    .flatMap(({ card: entryId, timeline }) =>
      timeline ? [{ entryId, start: BigInt(timeline.origin_ns) - origin, ...timeline }] : [],
    )
    .sort((a, b) => Number(a.start - b.start));
  const clocks = new Map<EntryId, Clock>();
  const sets: OverlappingRanks[] = [];
  for (const { entryId, start, last_ns } of byStart) {
    const end = start + BigInt(Math.round(last_ns));
    const last = sets.at(-1);
    const set = last && start <= last.end ? last : { start, end };
    if (set !== last) sets.push(set);
    if (end > set.end) set.end = end;
    clocks.set(entryId, { start, last_ns, automatic: set.start });
  }
  return { clocks, sets };
}
