// Loads the times of all ranks of a cluster, for both the list of ranks and its overview.

import type { Cluster } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { useRequests } from "../../shell/use-answer";
import { rowsByName } from "../../table/cells";
import { MAX_ROWS } from "../../table/remote-rows";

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

export interface RankTimes extends Times {
  rank: number;
  stage: number | null;
  /** The kind of finding that names it. */
  mark: "rank" | "stage" | undefined;
}

export function useRankTimes(session: Session, cluster: Cluster, step: string | undefined) {
  return useRequests(session, [cluster.cluster, step, cluster.findings, session.epoch], (signal) =>
    allRankTimes(session, cluster, step, signal),
  );
}

/** The largest clusters have more ranks than one answer holds. */
async function allRankTimes(
  session: Session,
  cluster: Cluster,
  step: string | undefined,
  signal: AbortSignal,
) {
  const source = { kind: "rank_times", cluster: cluster.cluster, step } as const;
  const marks = marksOf(cluster, step);
  const ranks: RankTimes[] = [];
  for (;;) {
    const request = { source, offset: ranks.length, limit: MAX_ROWS };
    const page = await session.client.ask("table", request, signal);
    for (const row of rowsByName(page))
      ranks.push({ ...row, mark: marks.get(Number(row.rank)) } as RankTimes);
    if (ranks.length >= page.count) return ranks;
  }
}

/** A slow rank of a heavy stage is marked as slow. */
function marksOf({ findings }: Cluster, step: string | undefined) {
  const marks = new Map<number, RankTimes["mark"]>();
  for (const finding of findings) {
    if (finding.kind === "link" || (step !== undefined && !finding.steps.includes(step))) continue;
    for (const rank of finding.ranks) if (!marks.has(rank)) marks.set(rank, finding.kind);
  }
  return marks;
}

export function longestOf(ranks: RankTimes[]): number {
  return ranks.reduce((most, times) => Math.max(most, times.total_ns), 1);
}
