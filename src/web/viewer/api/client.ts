import type { AnswerOf, RequestOf, Route } from "./routes";
import type { TableRequest } from "./tables";

/** The server or a proxy answered with an error. Any other failure is a connection failure. */
export class ServerError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Tests of the state pass their own client. */
export interface Client {
  ask<Name extends Route>(
    route: Name,
    request: RequestOf<Name>,
    signal?: AbortSignal,
  ): Promise<AnswerOf<Name>>;
  /** Returns the whole table, with timestamps since 1970 and durations in ns. */
  csv(request: Pick<TableRequest, "source" | "sort"> & { hide_python?: boolean }): Promise<Blob>;
}

/** Addresses are relative, so that a proxy may put any path before them. */
export function clientFor(token: string): Client {
  async function post(route: string, request: unknown, signal?: AbortSignal): Promise<Response> {
    const response = await fetch(`api/v1/${route}?token=${encodeURIComponent(token)}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal: signal ?? null,
      // This lets a page that is being closed still cancel its query.
      keepalive: route === "cancel",
    });
    if (response.ok) return response;
    const { status, statusText } = response;
    // A proxy that gives up on a request answers with a page of its own.
    const body = await response.json().catch(() => null);
    throw new ServerError(status, body?.error ?? `${status} ${statusText}`);
  }
  return {
    ask: async (route, request, signal) => (await post(route, request, signal)).json(),
    csv: async (request) => (await post("table.csv", request)).blob(),
  };
}
