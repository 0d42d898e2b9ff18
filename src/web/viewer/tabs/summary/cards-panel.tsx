// Shows a stacked bar and its figures for each rank.

import { useMemo } from "preact/hooks";
import { Badge, Panel } from "../../../shared/controls";
import type { Column, Sort } from "../../../shared/table/columns";
import { Table } from "../../../shared/table/table";
import type { Cluster } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { formatDuration } from "../../shell/units";
import { SUMMARY } from "../../strings/summary";
import { TABS } from "../../strings/tabs";
import { Pending, Swatch } from "../parts/controls";
import { orderSetting, orderText } from "../parts/table-panel";
import { type CardTimes, longestOf, PARTS, type Part, useCardTimes } from "./card-times";
import { CardsOverview } from "./cards-overview";
import { StackedBar } from "./stacked-bar";

interface Props {
  session: Session;
  cluster: Cluster;
  step: string | undefined;
  selected: number | undefined;
  onSelect: (rank: number) => void;
}

type NamedColumn = Column<CardTimes> & { name: string };

/** More cards than this do not fit a screen. */
const MOST_WITHOUT_OVERVIEW = 32;

export function CardsPanel({ session, cluster, step, selected, onSelect }: Props) {
  const { value: cards, problem } = useCardTimes(session, cluster, step);
  const columns = useMemo(() => columnsOf(cards ?? [], cluster.stages.length > 1), [cards]);
  const sort = useMemo(
    () => sortSetting(session, columns),
    [session.setting("summary.sort"), columns],
  );

  function onSort(chosen: Sort | null): void {
    const column = chosen && columns[chosen.column]?.name;
    const descending = chosen?.direction === "descending";
    session.set({ "summary.sort": orderText(column ? { column, descending } : null) });
  }

  const position = cards?.findIndex((card) => card.rank === selected);
  return (
    <Panel title={SUMMARY.times} tools={<Legend />}>
      {!cards && <Pending problem={problem} />}
      {cards && cards.length > MOST_WITHOUT_OVERVIEW && (
        <CardsOverview cards={cards} selected={selected} onSelect={onSelect} />
      )}
      {cards && (
        <Table
          {...{ columns, sort, onSort }}
          label={SUMMARY.times}
          items={cards}
          selected={position}
          followsSelection
          onSelect={(at) => onSelect(cards[at]?.rank ?? 0)}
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

function columnsOf(cards: CardTimes[], hasStages: boolean): NamedColumn[] {
  const longest = longestOf(cards);
  const part = (name: Part): NamedColumn => ({
    name,
    title: name === "exposed_ns" ? SUMMARY.exposed : SUMMARY.parts[name],
    hint: SUMMARY.partHints[name],
    width: name === "exposed_ns" || name === "free_ns" ? 74 : 86,
    numeric: true,
    key: (card) => card[name],
    cell: (card) => formatDuration(card[name]),
  });
  const has = (mark: CardTimes["mark"]) => cards.some((card) => card.mark === mark);
  const stage: NamedColumn = {
    name: "stage",
    title: SUMMARY.stage,
    width: has("stage") ? 92 : 54,
    key: (card) => card.stage,
    cell: ({ stage, mark }) => (
      <>
        {stage} {mark === "stage" && <Mark mark={mark} />}
      </>
    ),
  };
  // A part that no card has would only take room from the bars.
  const parts = PARTS.map(([name]) => name).filter((name) =>
    cards.some((card) => card[name] !== 0),
  );
  return [
    {
      name: "rank",
      title: TABS.card,
      width: (cards.length > 100 ? 58 : 50) + (has("rank") ? 34 : 10),
      key: (card) => card.rank,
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
      key: (card) => card.total_ns,
      cell: (card) => <StackedBar times={card} longest={longest} />,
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
