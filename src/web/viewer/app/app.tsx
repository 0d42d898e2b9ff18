// The app shows the top bar above the chosen tab.

import { useRef } from "preact/hooks";
import { useWatched } from "../../shared/hooks";
import { PanelDock } from "../panels/panel-dock";
import type { Panels } from "../panels/panels";
import type { Connection, Session } from "../shell/session";
import { SHELL } from "../strings/shell";
import { AdviceTab } from "../tabs/advice/advice-tab";
import { CommunicationTab } from "../tabs/communication/communication-tab";
import { MemoryTab } from "../tabs/memory/memory-tab";
import { OperatorTab } from "../tabs/operator/operator-tab";
import { SqlTab } from "../tabs/sql/sql-tab";
import { SummaryTab } from "../tabs/summary/summary-tab";
import type { SliceSearch } from "../timeline/slice-search";
import type { Timeline } from "../timeline/state/timeline";
import { TimelineView } from "../timeline/timeline-view";
import { TopBar } from "./top-bar";

interface Props {
  session: Session;
  timeline: Timeline;
  sliceSearch: SliceSearch;
  panels: Panels;
}

export function App(props: Props) {
  const { session, sliceSearch } = props;
  useWatched(session);
  // The SQL tab is hidden rather than removed, so its draft and result survive a change of tab.
  const hasSql = useRef(false);
  hasSql.current ||= session.tab === "sql";
  return (
    <>
      <TopBar session={session} sliceSearch={sliceSearch} />
      <Banner connection={session.connection} />
      <main class="tab-area">
        {contentOf(props)}
        {hasSql.current && <SqlTab session={session} hidden={session.tab !== "sql"} />}
      </main>
    </>
  );
}

function contentOf({ session, timeline, sliceSearch, panels }: Props) {
  switch (session.tab) {
    case "summary":
      return <SummaryTab session={session} />;
    case "advice":
      return <AdviceTab session={session} />;
    case "timeline":
      return (
        <PanelDock panels={panels} sliceSearch={sliceSearch}>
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

export function Banner({ connection }: { connection: Connection }) {
  if (connection === "open") return null;
  return (
    <p class="banner" role="alert" data-tone={connection === "lost" ? "warn" : "bad"}>
      {SHELL[connection]}
    </p>
  );
}
