// This tab shows which rank slows the cluster down.

import { formatCount } from "../../../shared/format";
import type { Cluster } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { choiceSetting } from "../../shell/settings";
import { SUMMARY } from "../../strings/summary";
import { formatBytes, formatDuration } from "../../strings/units";
import { canCompare, DiffTools, DiffView } from "../diff/diff-view";
import {
  ClusterPicker,
  StepPicker,
  Suggestions,
  useAdvisedRank,
  useCluster,
} from "../parts/cluster-controls";
import { type Figure, Figures, Pending, ViewTabs } from "../parts/controls";
import { ClusterSteps, RankDetails } from "./details";
import { Findings } from "./findings";
import { RanksPanel } from "./ranks-panel";

type View = keyof typeof SUMMARY.views;

export function SummaryTab({ session }: { session: Session }) {
  const { cluster, problem } = useCluster(session);
  return (
    <div class="tab-page">
      {!cluster && <Pending problem={problem} />}
      {cluster && <ClusterSummary key={cluster.cluster} session={session} cluster={cluster} />}
    </div>
  );
}

function ClusterSummary({ session, cluster }: { session: Session; cluster: Cluster }) {
  const advised = useAdvisedRank(session, cluster);
  const views: View[] = ["cards"];
  if (canCompare(session)) views.push("diff");
  if (advised) views.push("suggestions");
  const view = choiceSetting(session, "summary.view", views) ?? "cards";
  const steps = cluster.steps.map(({ step }) => step);
  const step = choiceSetting(session, "summary.step", steps);
  const rank = choiceSetting(session, "summary.rank", cluster.ranks);
  const shared = { session, cluster, step };
  return (
    <>
      <div class="tab-tools">
        <ViewTabs
          views={views}
          shown={view}
          titles={SUMMARY.views}
          onShow={(one) => session.set({ "summary.view": one })}
        />
        {view === "diff" ? (
          <DiffTools session={session} tab="summary" />
        ) : (
          <ClusterPicker session={session} />
        )}
        {view === "cards" && (
          <>
            <StepPicker
              steps={steps}
              chosen={step}
              allText={SUMMARY.meanOfSteps}
              onChoose={(chosen) => session.set({ "summary.step": chosen })}
            />
            <Figures figures={figuresOf(cluster)} />
          </>
        )}
      </div>
      {view === "diff" && <DiffView session={session} tab="summary" />}
      {view === "suggestions" && advised && <Suggestions session={session} rank={advised} />}
      {view === "cards" && (
        <div class="tab-panels summary-panels">
          <Findings session={session} cluster={cluster} />
          <RanksPanel
            {...shared}
            selected={rank}
            onSelect={(chosen) => session.set({ "summary.rank": String(chosen) })}
          />
          {rank === undefined ? (
            <ClusterSteps {...shared} />
          ) : (
            <RankDetails {...shared} rank={rank} />
          )}
        </div>
      )}
    </>
  );
}

function figuresOf({ ranks, stages, steps, duration_ns, data_bytes }: Cluster): Figure[] {
  const { facts } = SUMMARY;
  return [
    { term: facts.ranks, text: formatCount(ranks.length) },
    { term: facts.stages, text: stages.length > 1 ? formatCount(stages.length) : null },
    { term: facts.steps, text: formatCount(steps.length) },
    { term: facts.duration, hint: SUMMARY.durationHint, text: formatDuration(duration_ns) },
    { term: facts.data, hint: SUMMARY.dataHint, text: formatBytes(data_bytes) },
  ];
}
