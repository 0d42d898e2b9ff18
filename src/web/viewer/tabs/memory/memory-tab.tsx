import type { Session } from "../../shell/session";

export function MemoryTab(_: { session: Session }) {
  return <div class="tab-page" />;
}
