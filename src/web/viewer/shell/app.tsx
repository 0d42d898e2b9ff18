// The top bar, over the tab that is chosen.

import { useWatched } from "../../shared/hooks";
import { CommunicationTab } from "../tabs/communication/communication-tab";
import { MemoryTab } from "../tabs/memory/memory-tab";
import { OperatorTab } from "../tabs/operator/operator-tab";
import { SummaryTab } from "../tabs/summary/summary-tab";
import type { Timeline } from "../timeline/timeline";
import { TimelineView } from "../timeline/timeline-view";
import { Banner } from "./banner";
import type { Session } from "./session";
import { TopBar } from "./top-bar";

interface Props {
  session: Session;
  timeline: Timeline;
}

export function App(props: Props) {
  const { session } = props;
  useWatched(session);
  return (
    <>
      <TopBar session={session} search={null} />
      <Banner connection={session.connection} />
      <main class="tab-area">{contentOf(props)}</main>
    </>
  );
}

function contentOf({ session, timeline }: Props) {
  switch (session.tab) {
    case "summary":
      return <SummaryTab session={session} />;
    case "timeline":
      return <TimelineView timeline={timeline} />;
    case "operator":
      return <OperatorTab session={session} />;
    case "memory":
      return <MemoryTab session={session} />;
    case "communication":
      return <CommunicationTab session={session} />;
    case "sql":
      return null;
  }
}
