import type { Session } from "../../shell/session";

export function SummaryTab(_: { session: Session }) {
  return <div class="tab-page" />;
}
