// Defines the columns of the sidebar's two tables.

import { formatCount } from "../../shared/format";
import type { Column } from "../../shared/table/columns";
import { BarCell } from "../../shared/table/table";
import type { Advice, Item, ListName } from "../state/advice";
import type { Category, Gains } from "../state/categories";
import { formatBytes, formatTime } from "../state/units";

const CATEGORY_TITLES: Record<ListName, string> = {
  Groups: "Pattern",
  Blocked: "Reason",
  Findings: "Kind",
  Operators: "Type",
};

const KEPT_AT_END = 8;

export const GAINS = [
  {
    figure: "savedUs",
    known: "withTime",
    title: "Est. time",
    hint: "Estimated time saved, if all but the slowest member became free",
    format: formatTime,
  },
  {
    figure: "savedBytes",
    known: "withBytes",
    title: "Est. traffic",
    hint: "Estimated memory traffic saved, if the tensors between the members stayed on the chip",
    format: formatBytes,
  },
] as const;

type Figures = Pick<Gains, "savedBytes" | "savedUs">;

/** There is room for only one gain, so it is the one that the groups are sorted by. */
function gainColumns<Row>(advice: Advice, rows: Figures[], of: (row: Row) => Figures | undefined) {
  const gain = GAINS.find(({ known }) => advice.page.totals.some((total) => total[known] > 0));
  if (!gain) return [];
  const most = rows.reduce((largest, row) => Math.max(largest, row[gain.figure] ?? 0), 0);
  const key = (row: Row) => of(row)?.[gain.figure] ?? null;
  function cell(row: Row) {
    const value = key(row);
    if (value === null || !gain) return <span class="muted">unknown</span>;
    return <BarCell text={gain.format(value)} share={value > most ? 0 : value / most} series={1} />;
  }
  return [{ title: gain.title, hint: gain.hint, width: 86, numeric: true, key, cell }];
}

export function categoryColumns(advice: Advice, list: ListName): Column<Category>[] {
  return [
    { title: CATEGORY_TITLES[list], width: 100, grows: true, key: ({ title }) => title },
    {
      title: "Count",
      width: 60,
      numeric: true,
      key: ({ count }) => count,
      cell: ({ count }) => formatCount(count),
    },
    ...(list === "Groups" ? gainColumns<Category>(advice, advice.page.totals, (c) => c.gains) : []),
  ];
}

export function itemColumns(advice: Advice, list: ListName): Column<Item>[] {
  const { recommendations } = advice.page;
  const category = {
    title: CATEGORY_TITLES[list],
    width: 120,
    key: (item: Item) => advice.titleOf(item),
  };
  const columns: Record<ListName, () => Column<Item>[]> = {
    Groups: () => [
      {
        title: "#",
        hint: "Rank",
        width: 28 + 8 * String(recommendations.length).length,
        numeric: true,
        firstDirection: "ascending",
        key: ({ position }) => position + 1,
      },
      nameColumn("First operator", 0),
      ...gainColumns<Item>(advice, recommendations, (item) => recommendations[item.position]),
    ],
    Blocked: () => [nameColumn("From", 0), nameColumn("To", 1)],
    Findings: () => [nameColumn("First operator", 0), category],
    Operators: () => [nameColumn("Name", 0), category],
  };
  return columns[list]();
}

function nameColumn(title: string, member: number): Column<Item> {
  const key = ({ network, operators }: Item) => network.nameOf(operators[member] ?? 0);
  return { title, width: 100, grows: true, key, cell: (item) => <CutName name={key(item)} /> };
}

/** Shortens the middle, because names may differ at either end. */
function CutName({ name }: { name: string }) {
  const characters = [...name];
  const split = Math.max(0, characters.length - KEPT_AT_END);
  return (
    <span class="cut-name" title={name}>
      <span class="cut-start">{characters.slice(0, split).join("")}</span>
      {characters.slice(split).join("")}
    </span>
  );
}
