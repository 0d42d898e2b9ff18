// The workspace has the lists on the left, the graph in the middle and the selection on the right.

import { useAddress } from "../shared/address-bar";
import { useCommandKeys } from "../shared/commands";
import { useWatched, useWindowEvent } from "../shared/hooks";
import { COMMANDS } from "./commands";
import { ModelView } from "./drawing/model-view";
import type { Stage } from "./drawing/stage";
import { Inspector } from "./panels/inspector";
import { Legend } from "./panels/legend";
import { Sidebar } from "./panels/sidebar";
import { Toolbar } from "./panels/toolbar";
import { goTo, hashOf } from "./state/address";

/** It is hidden rather than removed, so that it keeps its scroll positions. */
export function Workspace({ stage, hidden }: { stage: Stage; hidden: boolean }) {
  const { session } = stage;
  useWatched(session);
  useAddress(hashOf(session));
  useWindowEvent("hashchange", () => goTo(session, location.hash));
  useCommandKeys(stage, hidden ? [] : Object.values(COMMANDS));

  return (
    <main class="workspace" hidden={hidden}>
      <Sidebar stage={stage} />
      <section class="panel" aria-label="Graph">
        <Toolbar stage={stage} />
        <ModelView stage={stage} />
        <Legend />
      </section>
      <Inspector session={session} />
    </main>
  );
}
