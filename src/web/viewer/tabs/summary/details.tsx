// Shows the steps of the whole cluster, or the steps and late collectives of one rank.

import { Chip, Panel } from "../../../shared/controls";
import type { Column } from "../../../shared/table/columns";
import { Table } from "../../../shared/table/table";
import type { Cluster, StepMeans } from "../../api/cluster";
import type { RankInfo } from "../../api/profile";
import type { Place } from "../../api/timeline";
import { rankName } from "../../shell/rank-names";
import type { Session } from "../../shell/session";
import { RANKS } from "../../strings/shell";
import { SUMMARY } from "../../strings/summary";
import { TABS } from "../../strings/tabs";
import { formatDuration } from "../../strings/units";
import type { Overrides } from "../../table/columns";
import type { Row } from "../../table/remote-table";
import { infoOfRank, whyNoTimeline } from "../parts/cluster-controls";
import { Remark } from "../parts/controls";
import { hidden, TablePanel } from "../parts/table-panel";
import { useTimelineJump } from "../parts/use-timeline-jump";
import type { Times } from "./rank-times";
import { StackedBar } from "./stacked-bar";

interface Props {
  session: Session;
  cluster: Cluster;
  step: string | undefined;
}

function timeColumn(title: string, name: Exclude<keyof StepMeans, "step">): Column<StepMeans> {
  const cell = (step: StepMeans) => formatDuration(step[name]);
  return {
    title,
    width: title.length > 7 ? 86 : 74,
    grows: true,
    numeric: true,
    key: (step) => step[name],
    cell,
  };
}

const MEANS_COLUMNS: Column<StepMeans>[] = [
  { title: TABS.step, width: 64, key: ({ step }) => TABS.stepName(step) },
  { ...timeColumn(SUMMARY.longest, "longest_ns"), hint: SUMMARY.longestHint },
  timeColumn(SUMMARY.parts.preparing_ns, "preparing_ns"),
  { ...timeColumn(SUMMARY.parts.pure_computing_ns, "computing_ns"), hint: SUMMARY.withOverlap },
  timeColumn(SUMMARY.exposed, "exposed_ns"),
  timeColumn(SUMMARY.parts.free_ns, "free_ns"),
];

/** A second click on a step goes back to all of them. */
function toggleStep({ session, step }: Props, clicked: string): void {
  session.set({ "summary.step": clicked === step ? null : clicked });
}

export function ClusterSteps(props: Props) {
  const { steps } = props.cluster;
  return (
    <Panel title={SUMMARY.stepMeans} tools={<Remark text={SUMMARY.stepMeansHint} />}>
      <Table
        label={SUMMARY.stepMeans}
        items={steps}
        columns={MEANS_COLUMNS}
        selected={steps.findIndex(({ step }) => step === props.step)}
        onSelect={(at) => toggleStep(props, steps[at]?.step ?? "")}
        empty={SUMMARY.noStepTimes}
      />
    </Panel>
  );
}

export function RankDetails(props: Props & { rank: number }) {
  const { session, cluster, step, rank } = props;
  const rankInfo = infoOfRank(session, cluster, rank);
  return (
    <section class="rank-details" aria-label={SUMMARY.details(rank)}>
      <div class="details-head">
        <h2>{SUMMARY.details(rank)}</h2>
        {rankInfo && <OtherTabs session={session} rank={rankInfo} />}
        <Chip onClick={() => session.set({ "summary.rank": null })}>{SUMMARY.close}</Chip>
      </div>
      <LateCalls {...props} rankInfo={rankInfo} />
      <TablePanel
        session={session}
        label={SUMMARY.rankSteps}
        source={{ kind: "rank_steps", cluster: cluster.cluster, rank }}
        columns={stepColumns(cluster)}
        onRow={(row) => toggleStep(props, String(row.step ?? ""))}
        selected={(row) => (row.step ?? "") === step}
        empty={SUMMARY.noStepTimes}
      />
    </section>
  );
}

/** The small parts appear only in the bar and its tooltips. */
function stepColumns({ steps }: Cluster): Overrides {
  const longest = steps.reduce((most, step) => Math.max(most, step.longest_ns), 1);
  return {
    ...hidden("preparing_ns", "overlapped_ns", "computing_ns", "communication_ns"),
    step: { width: 56 },
    total_ns: {
      width: 180,
      cell: (_, row) => <StackedBar times={row as Times} longest={longest} />,
    },
    pure_computing_ns: { title: SUMMARY.parts.pure_computing_ns, width: 86 },
    exposed_ns: { title: SUMMARY.exposed, width: 74 },
    free_ns: { width: 74 },
  };
}

function OtherTabs({ session, rank }: { session: Session; rank: RankInfo }) {
  const has = { operator: rank.kernels > 0, memory: rank.memory !== null };
  const id = String(rank.card);
  const settings = {
    operator: { "operator.card": id, "operator.view": "operators", "operator.group": null },
    memory: { "memory.card": id, "memory.zoom": null },
  };
  return (["operator", "memory"] as const)
    .filter((tab) => session.profile.tabs.includes(tab) && (has[tab] || !rank.is_parsed))
    .map((tab) => (
      <Chip key={tab} onClick={() => session.set({ tab, ...settings[tab] })}>
        {SUMMARY.openTab[tab]}
      </Chip>
    ));
}

function LateCalls({
  session,
  cluster,
  step,
  rank,
  rankInfo,
}: Props & { rank: number; rankInfo?: RankInfo }) {
  const { jump, parsing } = useTimelineJump(session);
  const whyNot = whyNoTimeline(rank, rankInfo);

  function open(row: Row, place: Place | null): void {
    const text = (column: string) => String(row[column] ?? "");
    const call = { group: text("group"), step: text("step"), name: text("name") };
    jump(place, () => session.showCollective({ cluster: cluster.cluster, rank, ...call }));
  }

  const lead = whyNot ? `${whyNot} ${SUMMARY.leadsToCommunication}` : SUMMARY.leadsToTimeline;
  return (
    <TablePanel
      session={session}
      label={SUMMARY.lateCalls}
      source={{ kind: "late_calls", cluster: cluster.cluster, rank, step }}
      columns={{ ...SUMMARY.lateColumns, ...hidden("group", "longest_ns") }}
      sortKey="summary.late_sort"
      initialSort={{ column: "late_ns", descending: true }}
      onRow={open}
      footnote={parsing ? RANKS.parsing(rankName(parsing)) : lead}
      empty={SUMMARY.noLateCalls}
    />
  );
}
