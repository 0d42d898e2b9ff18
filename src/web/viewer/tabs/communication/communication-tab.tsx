import type { Session } from "../../shell/session";

export function CommunicationTab(_: { session: Session }) {
  return <div class="tab-page" />;
}
