// The URL holds the selection: #group=3, #blocked=1, #finding=2, or #operator=NAME&graph=1.

import type { Advice, Item } from "./advice";
import type { Session } from "./session";

const NUMBERED = [
  ["Groups", "group"],
  ["Blocked", "blocked"],
  ["Findings", "finding"],
] as const;

export function hashOf({ advice, selected }: Session): string {
  if (!selected) return "#";
  const { list, position, network, operators } = selected;
  const key = NUMBERED.find(([name]) => name === list)?.[1];
  if (key) return `#${key}=${position + 1}`;
  const fields = new URLSearchParams({ operator: network.nameOf(operators[0] ?? 0) });
  const graph = advice.networks.indexOf(network);
  if (graph > 0) fields.set("graph", String(graph));
  return `#${fields}`;
}

/** Selects what `hash` names, or else the most important item. */
export function goTo(session: Session, hash: string): void {
  const { advice } = session;
  const item =
    namedItem(advice, new URLSearchParams(hash.slice(1))) ??
    advice.items("Groups")[0] ??
    advice.items("Findings")[0] ??
    advice.items("Blocked")[0];
  if (item) session.select(item);
}

function namedItem(advice: Advice, fields: URLSearchParams): Item | undefined {
  for (const [list, key] of NUMBERED) {
    if (fields.has(key)) return advice.items(list)[Number(fields.get(key)) - 1];
  }
  const network = advice.networks[Number(fields.get("graph"))];
  const name = fields.get("operator");
  if (!network || name === null) return undefined;
  const operator = network.columns.names.indexOf(name);
  return operator < 0 ? undefined : advice.operatorItem(network, operator);
}
