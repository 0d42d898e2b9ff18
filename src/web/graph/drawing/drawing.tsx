// The drawing has two panes, a minimap at the outer edge of each, and the lines between partners.

import { useState } from "preact/hooks";
import type { Point } from "../../shared/geometry";
import { useWatched } from "../../shared/hooks";
import { Links } from "./links";
import { Minimap } from "./minimap";
import { NodeMenu } from "./node-menu";
import { Pane } from "./pane";
import type { Stage } from "./stage";

export function Drawing({ stage }: { stage: Stage }) {
  const [menuAt, setMenuAt] = useState<Point | null>(null);
  useWatched(stage);
  return (
    <div class="drawing">
      <Minimap stage={stage} side="target" />
      <Pane stage={stage} side="target" onMenu={setMenuAt} />
      {stage.session.result.hasGolden && (
        <>
          <Links stage={stage} />
          <Pane stage={stage} side="golden" onMenu={setMenuAt} />
          <Minimap stage={stage} side="golden" />
        </>
      )}
      {menuAt && <NodeMenu stage={stage} at={menuAt} onClose={() => setMenuAt(null)} />}
    </div>
  );
}
