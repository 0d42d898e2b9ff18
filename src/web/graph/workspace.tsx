// The workspace shows one result: the answer on top, the lists at the left, the drawing, and the
// selection's data below.

import { useState } from "preact/hooks";
import { useAddress } from "../shared/address-bar";
import { useCommandKeys } from "../shared/commands";
import { followPointer, useWatched } from "../shared/hooks";
import { clamp } from "../shared/numbers";
import { COMMANDS } from "./commands";
import { Drawing } from "./drawing/drawing";
import type { Stage } from "./drawing/stage";
import { Answer } from "./panels/answer";
import { Inspector } from "./panels/inspector";
import { Legend } from "./panels/legend";
import { Sidebar } from "./panels/sidebar";
import { Toolbar } from "./panels/toolbar";
import { hashOf, placeOf } from "./state/address";

/** `lacking` is what the URL asked for but this result does not have. */
export function Workspace({ stage, lacking }: { stage: Stage; lacking: string }) {
  const { session } = stage;
  const [inspectorShare, setInspectorShare] = useState(30);
  useWatched(session);
  useCommandKeys(stage, Object.values(COMMANDS));
  useAddress(hashOf(session.result.summary, placeOf(session)));

  return (
    <main class="workspace" style={{ "--inspector": `${inspectorShare}vh` }}>
      <Answer session={session} lacking={lacking} />
      <Sidebar stage={stage} />
      <section class="panel graphs" aria-label="Graphs">
        <Toolbar stage={stage} />
        <Drawing stage={stage} />
        <Legend result={session.result} />
      </section>
      <Splitter share={inspectorShare} onResize={(to) => setInspectorShare(clamp(to, 10, 60))} />
      <Inspector stage={stage} />
    </main>
  );
}

/** `share` is the percentage of the window that lies below it. */
function Splitter({ share, onResize }: { share: number; onResize: (share: number) => void }) {
  function onPointerDown(start: PointerEvent): void {
    start.preventDefault();
    followPointer(({ clientY }) =>
      onResize(share + (100 * (start.clientY - clientY)) / innerHeight),
    );
  }
  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === "ArrowUp") onResize(share + 5);
    if (key === "ArrowDown") onResize(share - 5);
  }
  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label="Height of the selected node's data"
      aria-valuenow={Math.round(share)}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    />
  );
}
