import { useLayoutEffect, useState } from "preact/hooks";
import { Refusal } from "../api/client";
import type { AnswerOf, RequestOf, Route } from "../api/routes";
import type { Session } from "./session";

export interface Answer<Value> {
  /** The last one stays until the next is there, so that nothing flickers. */
  value: Value | undefined;
  /** Why the server refused. */
  problem: string | undefined;
  /** Whether `value` is still that of an earlier request. */
  isStale: boolean;
}

/** Asks whenever the request or the session's epoch changes. A null request asks nothing. */
export function useAnswer<Name extends Route>(
  session: Session,
  route: Name,
  request: RequestOf<Name> | null,
): Answer<AnswerOf<Name>> {
  const key = JSON.stringify([route, request, session.epoch]);
  const [got, setGot] = useState<{ key?: string; value?: AnswerOf<Name>; problem?: string }>({});
  useLayoutEffect(() => {
    if (request === null) return setGot({ key });
    const replaced = new AbortController();
    session.client.ask(route, request, replaced.signal).then(
      (value) => replaced.signal.aborted || setGot({ key, value }),
      (error) => {
        if (replaced.signal.aborted) return;
        if (error instanceof Refusal) setGot({ key, problem: error.message });
        else void session.poll();
      },
    );
    return () => replaced.abort();
  }, [key]);
  return { value: got.value, problem: got.problem, isStale: got.key !== key };
}
