// Reads the user's choices from the address, where anything may have been typed.

import type { RankInfo } from "../api/profile";
import type { Span } from "../api/timeline";
import type { Session } from "./session";

export function choiceSetting<Choice extends string | number>(
  session: Session,
  key: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = session.setting(key);
  return choices.find((choice) => String(choice) === text);
}

export function numberSetting(session: Session, key: string): number | undefined {
  const number = Number.parseFloat(session.setting(key) ?? "");
  return Number.isFinite(number) ? number : undefined;
}

export function namedRank(session: Session, key: string): RankInfo | undefined {
  return session.rank(numberSetting(session, key) ?? Number.NaN);
}

/** Returns the rank in the address, or else the first that `hasData`, or else one that may have. */
export function chosenRank(session: Session, key: string, hasData: (rank: RankInfo) => boolean) {
  const ranks = session.profile.cards;
  const named = namedRank(session, key);
  return named ?? ranks.find(hasData) ?? ranks.find((rank) => !rank.is_parsed) ?? ranks[0];
}

export function spanSetting(session: Session, key: string): Span | null {
  const [from_ns = 0, to_ns = 0] = (session.setting(key) ?? "").split("_").map(Number);
  return [from_ns, to_ns].every(Number.isInteger) && from_ns < to_ns ? { from_ns, to_ns } : null;
}

export function spanText(span: Span | null): string | null {
  return span && `${Math.floor(span.from_ns)}_${Math.ceil(span.to_ns)}`;
}

/** Reads an object of texts and nulls, such as the cells that identify a row. */
export function recordSetting(session: Session, key: string): Record<string, string | null> | null {
  try {
    const record = JSON.parse(session.setting(key) ?? "");
    const isFlat = Object.values(record).every((cell) => cell === null || typeof cell === "string");
    return typeof record === "object" && isFlat ? record : null;
  } catch {
    return null;
  }
}
