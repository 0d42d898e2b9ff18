// Summary and Communication share these controls for a cluster, its steps and suggestions.

import { Select } from "../../../shared/choices";
import type { Cluster } from "../../api/cluster";
import type { Card } from "../../api/profile";
import { cardName } from "../../shell/card-names";
import type { Session } from "../../shell/session";
import { numberSetting } from "../../shell/settings";
import { useAnswer, useStoredTables } from "../../shell/use-answer";
import { TABS } from "../../strings/tabs";
import { FORGOTTEN } from "../communication/address";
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

export function cardOfRank(session: Session, cluster: Cluster, rank: number): Card | undefined {
  return session.card(cluster.cards[cluster.ranks.indexOf(rank)] ?? Number.NaN);
}

/** Returns null if the rank has a timeline, or may have one once it is parsed. */
export function whyNoTimeline(rank: number, card: Card | undefined): string | null {
  if (!card) return TABS.noProfile(rank);
  return card.is_parsed && !card.timeline ? TABS.noTimeline(rank) : null;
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
      onChoose={({ cluster }) => session.set({ ...FORGOTTEN, cluster: String(cluster) })}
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
export function useAdvisedCard(session: Session, cluster: Cluster): Card | undefined {
  const card = session.card(cluster.cards.find((id) => id !== null) ?? Number.NaN);
  return useStoredTables(session, card?.card).includes("suggestion") ? card : undefined;
}

export function Suggestions({ session, card }: { session: Session; card: Card }) {
  return (
    <div class="tab-panels">
      <TablePanel
        session={session}
        label={TABS.suggestionsOf(cardName(card))}
        source={{ kind: "stored", card: card.card, table: "suggestion" }}
        empty={TABS.noSuggestions}
      />
    </div>
  );
}
