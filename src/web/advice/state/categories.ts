// Summarises groups by types, blocked edges by reason, findings by kind and operators by type.

import type { Total } from "../data";
import type { Advice, Item, ListName } from "./advice";

export interface Category {
  /** Null for the line that stands for the whole list. */
  key: string | null;
  title: string;
  count: number;
  gains?: Gains | undefined;
}

export type Gains = Pick<Total, "savedBytes" | "savedUs" | "withBytes" | "withTime">;

/** The whole list comes first. Groups follow by gain, and other items by count, largest first. */
export function categoriesOf(advice: Advice, list: ListName, items: Item[]): Category[] {
  const counts = new Map<string, number>();
  for (const { category } of items) counts.set(category, (counts.get(category) ?? 0) + 1);
  const totals = list === "Groups" ? advice.page.totals : undefined;
  const categories = [...counts].map(([key, count]) => ({
    key,
    title: advice.titleOf({ list, category: key }),
    count,
    gains: totals?.[Number(key)],
  }));
  categories.sort((a, b) => (totals ? Number(a.key) - Number(b.key) : b.count - a.count));
  const all = { key: null, title: "All", count: items.length, gains: totals && sumOf(totals) };
  return items.length > 0 ? [all, ...categories] : [];
}

function sumOf(totals: Total[]): Gains {
  const sum = (key: keyof Gains) => totals.reduce((all, total) => all + (total[key] ?? 0), 0);
  const [withBytes, withTime] = [sum("withBytes"), sum("withTime")];
  return {
    withBytes,
    withTime,
    savedBytes: withBytes > 0 ? sum("savedBytes") : null,
    savedUs: withTime > 0 ? sum("savedUs") : null,
  };
}
