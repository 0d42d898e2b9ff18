import { SHELL } from "../strings/shell";
import type { Connection } from "./session";

export function Banner({ connection }: { connection: Connection }) {
  if (connection === "open") return null;
  return (
    <p class="banner" role="alert" data-tone={connection === "lost" ? "warn" : "bad"}>
      {SHELL[connection]}
    </p>
  );
}
