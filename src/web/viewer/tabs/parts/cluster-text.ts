// Describes ranks and findings in the same words as the command line.

import { formatNumber } from "../../../shared/format";
import type { Finding } from "../../api/cluster";
import { SUMMARY } from "../../strings/summary";
import { TABS } from "../../strings/tabs";
import { formatDuration } from "../../strings/units";

const MAX_LISTED = 6;

/** Keeps the last item, which shows how far the list goes. */
function shortList(items: string[]): string {
  if (items.length <= MAX_LISTED) return items.join(", ");
  return [...items.slice(0, MAX_LISTED - 3), "…", items.at(-1)].join(", ");
}

/** Formats ascending ranks like "0-7, 12, 14". */
export function ranksText(ranks: number[]): string {
  const runs: { first: number; last: number }[] = [];
  for (const rank of ranks) {
    const run = runs.at(-1);
    if (run?.last === rank - 1) run.last = rank;
    else runs.push({ first: rank, last: rank });
  }
  return shortList(
    runs.map(({ first, last }) => (first === last ? `${first}` : `${first}-${last}`)),
  );
}

export function findingText(finding: Finding): string {
  if (finding.kind === "link") {
    const { source, target, transport, gb_per_s, typical_gb_per_s } = finding;
    const speeds = [formatNumber(gb_per_s), formatNumber(typical_gb_per_s)] as const;
    return SUMMARY.slowLink(source, target, transport, ...speeds);
  }
  const { ranks, ratio, delay_ns } = finding;
  return finding.kind === "rank"
    ? SUMMARY.slowRank(ranks[0] ?? 0, ratio, formatDuration(delay_ns))
    : SUMMARY.heavyStage(ranks.length, ranksText(ranks), ratio);
}

/** Returns the finding's cause, and the steps that it applies to. */
export function findingDetail(finding: Finding): string {
  const names = shortList(finding.steps.map(TABS.stepName));
  const steps = SUMMARY.someSteps(finding.steps.length, finding.judged_steps, names);
  return finding.kind === "link" ? steps : SUMMARY.because(finding.cause, steps);
}
