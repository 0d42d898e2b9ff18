import type { EntryId } from "../../api/profile";

export interface LaneRow {
  lane: number;
  depth: number;
}

/** A bundle holds the flows from one row to another, so that a redraw looks up each row once. */
export interface Bundle {
  entryId: EntryId;
  from: LaneRow;
  to: LaneRow;
  /** Pairs of start and end, in the time of the rank. */
  moments: number[];
}

/** No rank has this many lanes. A number is a much faster key than a string. */
const MAX_LANES = 2 ** 24;

/** `ends` has six numbers per flow: lane, depth and time of the start, and then of the end. */
export function bundlesOf(entryId: EntryId, ends: number[]): Bundle[] {
  const rowAt = (at: number): LaneRow => ({ lane: ends[at] ?? 0, depth: ends[at + 1] ?? 0 });
  const keyAt = (at: number) => (ends[at + 1] ?? 0) * MAX_LANES + (ends[at] ?? 0);
  const byRows = new Map<number, Map<number, Bundle>>();
  for (let at = 0; at < ends.length; at += 6) {
    const ofRow = byRows.get(keyAt(at)) ?? new Map<number, Bundle>();
    let bundle = ofRow.get(keyAt(at + 3));
    if (!bundle) {
      bundle = { entryId, from: rowAt(at), to: rowAt(at + 3), moments: [] };
      byRows.set(keyAt(at), ofRow.set(keyAt(at + 3), bundle));
    }
    bundle.moments.push(ends[at + 2] ?? 0, ends[at + 5] ?? 0);
  }
  return [...byRows.values()].flatMap((ofRow) => [...ofRow.values()]);
}
