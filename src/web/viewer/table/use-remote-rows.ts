import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useWatched, useWindowEvent } from "../../shared/hooks";
import type { TableSource } from "../api/tables";
import type { Session } from "../shell/session";
import { type Query, RemoteRows } from "./remote-rows";

/** The result is equal for sources that have the same columns. */
export function shapeOf(source: TableSource): string {
  const { kind, by, table, text, card, communication }: Record<string, unknown> = { ...source };
  const dependsOnFile = kind === "kernels" || kind === "stored";
  return JSON.stringify([kind, by, table, text, dependsOnFile && [card, communication]]);
}

function epochOf(session: Session, source: TableSource): string | null {
  // A query may be slow, or was cancelled for that, so only the user runs it again.
  if (source.kind === "sql") return null;
  if ("scopes" in source) return session.epochOf(source.scopes[0]?.card);
  return session.epochOf("card" in source ? source.card : undefined);
}

/**
 * `asked` holds the rows of the query. `shown` is the same once they have settled. Until then it is
 * the last result with the same columns, so that nothing flickers.
 */
export function useRemoteRows(session: Session, query: Query) {
  const settled = useRef<RemoteRows | null>(null);
  const last = settled.current;
  const alike = last?.head && shapeOf(last.query.source) === shapeOf(query.source) ? last : null;
  const asked = useMemo(
    () => new RemoteRows(session, query, alike?.head?.columns ?? null),
    [JSON.stringify(query), epochOf(session, query.source)],
  );
  useWatched(asked);
  useLayoutEffect(() => () => asked.cancel(), [asked]);
  // Otherwise the server would continue a query that nobody waits for.
  useWindowEvent("pagehide", () => asked.isSettled || asked.cancel());
  if (asked.isSettled) settled.current = asked;
  return { asked, shown: asked.isSettled ? asked : (alike ?? asked) };
}
