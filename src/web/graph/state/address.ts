// A URL names a result and one of its nodes. The pages of one run link to each other that way.

import type { Page, Summary } from "../data";
import { NONE, type SideName } from "./module-tree";
import type { Session } from "./session";

/**
 * A place names a node that other results may have too, by its name or by the key of a
 * communication.
 */
export interface Place {
  side: SideName;
  node?: string | undefined;
  exchange?: string | undefined;
}

export function hashOf({ step, rank }: Summary, { side, node, exchange }: Place): string {
  const fields = { step, rank, side: side === "golden" ? side : null, node, exchange };
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

export function linkTo(page: Page, result: Summary, place: Place): string {
  const held = page.results.indexOf(result) in page.payloads;
  return (held ? "" : encodeURIComponent(result.file)) + hashOf(result, place);
}

export function placeOf({ side, node, result }: Session): Place {
  return { side, node: node === NONE ? undefined : result.trees[side].name(node) };
}

/**
 * `position` is the named result if this file holds it, and otherwise the file's most important
 * result.
 */
export function readHash(page: Page, hash: string): { position: number | null; place: Place } {
  const fields = new URLSearchParams(hash.slice(1));
  const says = (key: "step" | "rank", result: Summary) =>
    fields.get(key) === (result[key] === null ? null : String(result[key]));
  const preferences: ((result: Summary) => boolean)[] = [
    (result) => says("step", result) && says("rank", result),
    (result) => result === page.results[page.leading],
    (result) => result.firstDivergence !== null,
    (result) => result.verdict === "accumulates",
    (result) => result.inconclusive || result.counts.error > 0,
    () => true,
  ];
  const position = preferences
    .map((fits) => page.results.findIndex((result, at) => at in page.payloads && fits(result)))
    .find((at) => at >= 0);
  const place: Place = {
    side: fields.get("side") === "golden" ? "golden" : "target",
    node: fields.get("node") ?? undefined,
    exchange: fields.get("exchange") ?? undefined,
  };
  return { position: position ?? null, place };
}

/**
 * Selects `place`, or else the most important node. Returns false if it names a node that is not
 * here.
 */
export function goTo(session: Session, { side, node, exchange }: Place): boolean {
  const tree = session.result.trees[side];
  const found =
    node === undefined
      ? tree.columns.communications.find(([, key]) => key === exchange)?.[0]
      : tree.columns.names.indexOf(node);
  if (found !== undefined && found !== NONE) {
    session.select(side, found);
    return true;
  }
  const { kinds } = session.result.trees.target.columns;
  const start = mostTelling(session);
  if (start !== NONE) session.select("target", start);
  else if (kinds !== "") session.setOpen("target", Math.max(0, kinds.indexOf("m")), true);
  return node === undefined && exchange === undefined;
}

function mostTelling({ result, matching }: Session): number {
  const { firstDivergence, suspects, tooFewMatches } = result.summary;
  if (firstDivergence) return firstDivergence.node;
  const tree = result.trees.target;
  const first = (fits: (node: number) => boolean) => tree.execution().order.find(fits);
  const outermostUnmatched = tooFewMatches ? tree.columns.statuses.indexOf("u") : NONE;
  return (
    first((node) => tree.overflow(node) === "c") ??
    (outermostUnmatched === NONE ? undefined : outermostUnmatched) ??
    first((node) => matching.status("target", node) === "e") ??
    suspects[0]?.node ??
    NONE
  );
}

/** Returns links to the selected node's counterparts on the other ranks of this step. */
export function counterparts(session: Session): { rank: number; link: string }[] {
  const { page, summary, trees } = session.result;
  const communication = trees[session.side].communication(session.node);
  if (!communication) return [];
  const [, exchange, ranks] = communication;
  return page.results.flatMap((other) => {
    const { step, rank } = other;
    if (other === summary || step !== summary.step || rank === null) return [];
    if (ranks && !ranks.includes(rank)) return [];
    return [{ rank, link: linkTo(page, other, { side: session.side, exchange }) }];
  });
}
