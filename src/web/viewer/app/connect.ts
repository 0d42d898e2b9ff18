// These functions connect to the server and keep polling it.

import type { Client } from "../api/client";
import type { Profile } from "../api/profile";
import { type Connection, connectionAfter, type Session } from "../shell/session";

const IDLE_MS = 1000;
const PARSING_MS = 200;

const pause = (ms: number) => new Promise((wake) => setTimeout(wake, ms));

/** Tries until the server answers. */
export async function firstProfile(
  client: Client,
  onFailure: (connection: Connection) => void,
): Promise<Profile> {
  for (;;) {
    try {
      return await client.ask("profile", {});
    } catch (error) {
      onFailure(connectionAfter(error));
      await pause(IDLE_MS);
    }
  }
}

/** Never ends. It wakes often, so that progress shows as soon as parsing begins. */
export async function keepPolling(session: Session): Promise<void> {
  for (;;) {
    await session.poll();
    for (let waited = 0; waited < IDLE_MS; waited += PARSING_MS) {
      await pause(PARSING_MS);
      if (session.connection === "open" && session.status.parsing.length > 0) break;
    }
  }
}
