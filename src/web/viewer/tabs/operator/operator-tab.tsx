import type { Session } from "../../shell/session";

export function OperatorTab(_: { session: Session }) {
  return <div class="tab-page" />;
}
