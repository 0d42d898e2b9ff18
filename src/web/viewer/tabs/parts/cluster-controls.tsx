// Summary and Communication share these controls for a cluster, its steps and suggestions.

import { Select } from "../../../shared/choices";
import type { Cluster } from "../../api/cluster";
import type { RankInfo } from "../../api/profile";
import { rankName } from "../../shell/rank-names";
import type { Session } from "../../shell/session";
import { numberSetting } from "../../shell/settings";
import { useAnswer, useStoredTables } from "../../shell/use-answer";
import { TABS } from "../../strings/tabs";
import { CLEARED_SETTINGS } from "./communication-address";
import { TablePanel } from "./table-panel";

/** Both tabs show the same cluster. */
function chosenCluster(session: Session) {
  const { clusters } = session.profile;
  const wanted = numberSetting(session, "cluster");
  return clusters.find(({ cluster }) => cluster === wanted) ?? clusters[0];
}

export function useCluster(session: Session): { cluster?: Cluster; problem?: string } {
  const id = chosenCluster(session)?.cluster;
  const { value, problem } = useAnswer(
    session,
    "cluster",
    id === undefined ? null : { cluster: id },
  );
  return { cluster: value?.cluster === id ? value : undefined, problem };
}

export function infoOfRank(session: Session, cluster: Cluster, rank: number): RankInfo | undefined {
  return session.rank(cluster.cards[cluster.ranks.indexOf(rank)] ?? Number.NaN);
}

/** Returns null if the rank has a timeline, or may have one once it is parsed. */
export function whyNoTimeline(rank: number, rankInfo: RankInfo | undefined): string | null {
  if (!rankInfo) return TABS.noProfile(rank);
  return rankInfo.is_parsed && !rankInfo.timeline ? TABS.noTimeline(rank) : null;
}

export function ClusterPicker({ session }: { session: Session }) {
  const { clusters } = session.profile;
  const chosen = chosenCluster(session);
  if (!chosen || clusters.length < 2) return null;
  return (
    <Select
      label={TABS.cluster}
      choices={clusters}
      chosen={chosen}
      textOf={({ label, ranks }) => TABS.clusterName(label, ranks)}
      onChoose={({ cluster }) => session.set({ ...CLEARED_SETTINGS, cluster: String(cluster) })}
    />
  );
}

interface StepPickerProps {
  steps: string[];
  chosen: string | undefined;
  /** The label for choosing no single step. */
  allText: string;
  onChoose: (step: string | null) => void;
}

export function StepPicker({ steps, chosen, allText, onChoose }: StepPickerProps) {
  if (steps.length < 2) return null;
  return (
    <Select
      label={TABS.step}
      choices={[null, ...steps]}
      chosen={chosen ?? null}
      textOf={(step) => (step === null ? allText : TABS.stepName(step))}
      onChoose={onChoose}
    />
  );
}

/** Returns the cluster's first rank, if the profiler made suggestions for it. */
export function useAdvisedRank(session: Session, cluster: Cluster): RankInfo | undefined {
  const rank = session.rank(cluster.cards.find((id) => id !== null) ?? Number.NaN);
  return useStoredTables(session, rank?.card).includes("suggestion") ? rank : undefined;
}

export function Suggestions({ session, rank }: { session: Session; rank: RankInfo }) {
  return (
    <div class="tab-panels">
      <TablePanel
        session={session}
        label={TABS.suggestionsOf(rankName(rank))}
        source={{ kind: "stored", card: rank.card, table: "suggestion" }}
        empty={TABS.noSuggestions}
      />
    </div>
  );
}
