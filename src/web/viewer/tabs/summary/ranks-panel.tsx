// Shows a stacked bar and its figures for each rank.

import { useMemo } from "preact/hooks";
import { Badge, Panel } from "../../../shared/controls";
import type { Column, Sort } from "../../../shared/table/columns";
import { Table } from "../../../shared/table/table";
import type { Cluster } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { SUMMARY } from "../../strings/summary";
import { TABS } from "../../strings/tabs";
import { formatDuration } from "../../strings/units";
import { Pending, Swatch } from "../parts/controls";
import { orderSetting, orderText } from "../parts/table-panel";
import { longestOf, PARTS, type Part, type RankTimes, useRankTimes } from "./rank-times";
import { RanksOverview } from "./ranks-overview";
import { StackedBar } from "./stacked-bar";

interface Props {
  session: Session;
  cluster: Cluster;
  step: string | undefined;
  selected: number | undefined;
  onSelect: (rank: number) => void;
}

type NamedColumn = Column<RankTimes> & { name: string };

/** More ranks than this do not fit a screen. */
const MAX_WITHOUT_OVERVIEW = 32;

export function RanksPanel({ session, cluster, step, selected, onSelect }: Props) {
  const { value: rankInfos, problem } = useRankTimes(session, cluster, step);
  const columns = useMemo(() => columnsOf(rankInfos ?? [], cluster.stages.length > 1), [rankInfos]);
  const sort = useMemo(
    () => sortSetting(session, columns),
    [session.setting("summary.sort"), columns],
  );

  function onSort(chosen: Sort | null): void {
    const column = chosen && columns[chosen.column]?.name;
    const descending = chosen?.direction === "descending";
    session.set({ "summary.sort": orderText(column ? { column, descending } : null) });
  }

  const position = rankInfos?.findIndex((times) => times.rank === selected);
  return (
    <Panel title={SUMMARY.times} tools={<Legend />}>
      {!rankInfos && <Pending problem={problem} />}
      {rankInfos && rankInfos.length > MAX_WITHOUT_OVERVIEW && (
        <RanksOverview ranks={rankInfos} selected={selected} onSelect={onSelect} />
      )}
      {rankInfos && (
        <Table
          {...{ columns, sort, onSort }}
          label={SUMMARY.times}
          items={rankInfos}
          selected={position}
          followsSelection
          onSelect={(at) => onSelect(rankInfos[at]?.rank ?? 0)}
          empty={`${SUMMARY.noStepTimes} ${SUMMARY.howToRecordSteps}`}
        />
      )}
    </Panel>
  );
}

function sortSetting(session: Session, columns: NamedColumn[]): Sort | null {
  const order = orderSetting(session, "summary.sort");
  const column = columns.findIndex(({ name }) => name === order?.column);
  return column < 0 ? null : { column, direction: order?.descending ? "descending" : "ascending" };
}

function columnsOf(ranks: RankTimes[], hasStages: boolean): NamedColumn[] {
  const longest = longestOf(ranks);
  const part = (name: Part): NamedColumn => ({
    name,
    title: name === "exposed_ns" ? SUMMARY.exposed : SUMMARY.parts[name],
    hint: SUMMARY.partHints[name],
    width: name === "exposed_ns" || name === "free_ns" ? 74 : 86,
    numeric: true,
    key: (times) => times[name],
    cell: (times) => formatDuration(times[name]),
  });
  const has = (mark: RankTimes["mark"]) => ranks.some((times) => times.mark === mark);
  const stage: NamedColumn = {
    name: "stage",
    title: SUMMARY.stage,
    width: has("stage") ? 92 : 54,
    key: (times) => times.stage,
    cell: ({ stage, mark }) => (
      <>
        {stage} {mark === "stage" && <Mark mark={mark} />}
      </>
    ),
  };
  // A part that no rank has would only take room from the bars.
  const parts = PARTS.map(([name]) => name).filter((name) =>
    ranks.some((times) => times[name] !== 0),
  );
  return [
    {
      name: "rank",
      title: TABS.rankHeading,
      width: (ranks.length > 100 ? 58 : 50) + (has("rank") ? 34 : 10),
      key: (times) => times.rank,
      cell: ({ rank, mark }) => (
        <>
          {rank} {mark === "rank" && <Mark mark={mark} />}
        </>
      ),
    },
    ...(hasStages || has("stage") ? [stage] : []),
    {
      name: "total_ns",
      title: SUMMARY.total,
      width: 170,
      grows: true,
      numeric: true,
      key: (times) => times.total_ns,
      cell: (times) => <StackedBar times={times} longest={longest} />,
    },
    ...parts.map(part),
  ];
}

function Mark({ mark }: { mark: "rank" | "stage" }) {
  return (
    <span title={SUMMARY.markHints[mark]}>
      <Badge tone={mark === "rank" ? "bad" : "warn"}>{SUMMARY.marks[mark]}</Badge>
    </span>
  );
}

function Legend() {
  return (
    <ul class="inline-legend">
      {PARTS.map(([part, colour]) => (
        <li key={part} title={SUMMARY.partHints[part]}>
          <Swatch colour={`var(--${colour})`} /> {SUMMARY.parts[part]}
        </li>
      ))}
    </ul>
  );
}
