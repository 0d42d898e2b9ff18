import { useLayoutEffect, useState } from "preact/hooks";
import type { EntryId } from "../api/profile";
import type { AnswerOf, RequestOf, Route } from "../api/routes";
import type { StoredTable } from "../api/tables";
import type { Session } from "./session";

export interface Answer<Value> {
  /** The last value stays until the next arrives, so that nothing flickers. */
  value: Value | undefined;
  /** The server's error message. */
  problem: string | undefined;
  /** True if `value` still belongs to an earlier request. */
  isStale: boolean;
}

/** Asks whenever the request or the session's epoch changes. A null request asks nothing. */
export function useAnswer<Name extends Route>(
  session: Session,
  route: Name,
  request: RequestOf<Name> | null,
): Answer<AnswerOf<Name>> {
  const ask = request && ((signal: AbortSignal) => session.client.ask(route, request, signal));
  const entryId = request && "card" in request ? (request.card ?? undefined) : undefined;
  return useRequests(session, [route, request, session.epochOf(entryId)], ask);
}

/** Does the same for several requests. It asks again whenever `about` changes as JSON. */
export function useRequests<Value>(
  session: Session,
  about: unknown,
  ask: ((signal: AbortSignal) => Promise<Value>) | null,
): Answer<Value> {
  const key = JSON.stringify(about);
  const [got, setGot] = useState<{ key?: string; value?: Value; problem?: string }>({});
  useLayoutEffect(() => {
    if (ask === null) return setGot({ key });
    const replaced = new AbortController();
    const { signal } = replaced;
    ask(signal).then(
      (value) => signal.aborted || setGot({ key, value }),
      (error) => {
        const problem = signal.aborted ? null : session.noteFailure(error);
        if (problem !== null) setGot({ key, problem });
      },
    );
    return () => replaced.abort();
  }, [key]);
  return { value: got.value, problem: got.problem, isStale: got.key !== key };
}

/** Lists the profiler's own tables that a rank has. An unparsed rank has none. */
export function useStoredTables(session: Session, entryId: EntryId | undefined): StoredTable[] {
  const isParsed = entryId !== undefined && session.rank(entryId)?.is_parsed;
  return useAnswer(session, "tables", isParsed ? { card: entryId } : null).value ?? [];
}
