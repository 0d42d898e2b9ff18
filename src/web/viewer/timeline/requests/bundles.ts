import type { CardId } from "../../api/profile";

export interface LaneRow {
  lane: number;
  depth: number;
}

/** The flows from one row to another. Thousands share a few rows, so a redraw looks up few. */
export interface Bundle {
  card: CardId;
  from: LaneRow;
  to: LaneRow;
  /** Pairs of start and end, in the time of the card. */
  moments: number[];
}

/** More than any card has. A number is a much faster key than a string. */
const MOST_LANES = 2 ** 24;

/** `ends` are sixes of lane, depth and moment of the start, and of the end. */
export function bundlesOf(card: CardId, ends: number[]): Bundle[] {
  const rowAt = (at: number): LaneRow => ({ lane: ends[at] ?? 0, depth: ends[at + 1] ?? 0 });
  const keyAt = (at: number) => (ends[at + 1] ?? 0) * MOST_LANES + (ends[at] ?? 0);
  const byRows = new Map<number, Map<number, Bundle>>();
  for (let at = 0; at < ends.length; at += 6) {
    const ofRow = byRows.get(keyAt(at)) ?? new Map<number, Bundle>();
    let bundle = ofRow.get(keyAt(at + 3));
    if (!bundle) {
      bundle = { card, from: rowAt(at), to: rowAt(at + 3), moments: [] };
      byRows.set(keyAt(at), ofRow.set(keyAt(at + 3), bundle));
    }
    bundle.moments.push(ends[at + 2] ?? 0, ends[at + 5] ?? 0);
  }
  return [...byRows.values()].flatMap((ofRow) => [...ofRow.values()]);
}
