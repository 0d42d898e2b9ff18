// The app shows the top bar above the chosen tab.

import { useRef } from "preact/hooks";
import { useWatched } from "../../shared/hooks";
import { PanelDock } from "../panels/panel-dock";
import type { Panels } from "../panels/panels";
import { CommunicationTab } from "../tabs/communication/communication-tab";
import { MemoryTab } from "../tabs/memory/memory-tab";
import { OperatorTab } from "../tabs/operator/operator-tab";
import { SqlTab } from "../tabs/sql/sql-tab";
import { SummaryTab } from "../tabs/summary/summary-tab";
import type { Timeline } from "../timeline/timeline";
import { TimelineView } from "../timeline/timeline-view";
import { Banner } from "./banner";
import type { Finder } from "./finder";
import type { Session } from "./session";
import { TopBar } from "./top-bar";

interface Props {
  session: Session;
  timeline: Timeline;
  finder: Finder;
  panels: Panels;
}

export function App(props: Props) {
  const { session, finder } = props;
  useWatched(session);
  // The SQL tab is hidden rather than removed, so its draft and result survive a change of tab.
  const hasSql = useRef(false);
  hasSql.current ||= session.tab === "sql";
  return (
    <>
      <TopBar session={session} finder={finder} />
      <Banner connection={session.connection} />
      <main class="tab-area">
        {contentOf(props)}
        {hasSql.current && <SqlTab session={session} hidden={session.tab !== "sql"} />}
      </main>
    </>
  );
}

function contentOf({ session, timeline, finder, panels }: Props) {
  switch (session.tab) {
    case "summary":
      return <SummaryTab session={session} />;
    case "timeline":
      return (
        <PanelDock panels={panels} finder={finder}>
          <TimelineView timeline={timeline} />
        </PanelDock>
      );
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
