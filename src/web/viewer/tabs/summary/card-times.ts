// Loads the times of all ranks of a cluster, for both the list of ranks and its overview.

import type { Cluster } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { useAsked } from "../../shell/use-answer";
import { rowsByName } from "../../table/cells";
import { MOST_ROWS } from "../../table/remote-rows";

/** The parts are in the order of a bar, and each has its CSS variable. */
export const PARTS = [
  ["preparing_ns", "preparing"],
  ["pure_computing_ns", "computing"],
  ["overlapped_ns", "overlapped"],
  ["exposed_ns", "communication"],
  ["free_ns", "free"],
] as const;

export type Part = (typeof PARTS)[number][0];

export type Times = Record<Part | "total_ns", number>;

export interface CardTimes extends Times {
  rank: number;
  stage: number | null;
  /** The kind of finding that names it. */
  mark: "rank" | "stage" | undefined;
}

export function useCardTimes(session: Session, cluster: Cluster, step: string | undefined) {
  return useAsked(session, [cluster.cluster, step, cluster.findings, session.epoch], (signal) =>
    allCardTimes(session, cluster, step, signal),
  );
}

/** The largest clusters have more cards than one answer holds. */
async function allCardTimes(
  session: Session,
  cluster: Cluster,
  step: string | undefined,
  signal: AbortSignal,
) {
  const source = { kind: "rank_times", cluster: cluster.cluster, step } as const;
  const marks = marksOf(cluster, step);
  const cards: CardTimes[] = [];
  for (;;) {
    const request = { source, offset: cards.length, limit: MOST_ROWS };
    const page = await session.client.ask("table", request, signal);
    for (const row of rowsByName(page))
      cards.push({ ...row, mark: marks.get(Number(row.rank)) } as CardTimes);
    if (cards.length >= page.count) return cards;
  }
}

/** A slow card of a heavy stage is marked as slow. */
function marksOf({ findings }: Cluster, step: string | undefined) {
  const marks = new Map<number, CardTimes["mark"]>();
  for (const finding of findings) {
    if (finding.kind === "link" || (step !== undefined && !finding.steps.includes(step))) continue;
    for (const rank of finding.ranks) if (!marks.has(rank)) marks.set(rank, finding.kind);
  }
  return marks;
}

export function longestOf(cards: CardTimes[]): number {
  return cards.reduce((most, card) => Math.max(most, card.total_ns), 1);
}
