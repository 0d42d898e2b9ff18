// Shows the top bar and the answer, above either the workspace or the static listing.

import { useLayoutEffect, useState } from "preact/hooks";
import { Chip } from "../shared/controls";
import { isShortcut, useLoaded, useWindowEvent } from "../shared/hooks";
import { Keys, Sources, TopBar, Warnings } from "../shared/top-bar";
import { KEYS, LISTING_KEY } from "./commands";
import type { Page } from "./data";
import { Stage } from "./drawing/stage";
import { Answer } from "./panels/answer";
import { goTo } from "./state/address";
import { Advice } from "./state/advice";
import { Session } from "./state/session";
import { Workspace } from "./workspace";

export function AdvicePage({ page }: { page: Page }) {
  const { value: stage, problem } = useLoaded(() => openStage(page), [page]);
  const [wantsListing, setWantsListing] = useState(false);
  const showsListing = wantsListing || problem !== undefined;

  useLayoutEffect(() => {
    document.title = `${page.headline} · ascendtool`;
    document.body.dataset.view = showsListing ? "listing" : "graph";
  }, [page, showsListing]);
  useWindowEvent("keydown", (event) => {
    if (isShortcut(event) && event.key.toUpperCase() === LISTING_KEY)
      setWantsListing(!wantsListing);
  });
  useWindowEvent("beforeprint", () => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });

  return (
    <>
      <TopBar command="advise">
        <Sources sources={{ Model: page.modelPath, Profile: page.profilePath }} />
        <div class="buttons top-tools">
          <Warnings warnings={page.warnings} />
          <Chip
            pressed={showsListing}
            title={`Every recommendation as text (${LISTING_KEY})`}
            onClick={() => setWantsListing(!wantsListing)}
          >
            Full list
          </Chip>
          <Keys keys={KEYS} version={page.version} />
        </div>
      </TopBar>
      <Answer page={page} />
      {stage ? (
        <Workspace stage={stage} hidden={showsListing} />
      ) : (
        <p class="empty" role={problem ? "alert" : "status"}>
          {problem ?? "Laying out the graph…"}
        </p>
      )}
    </>
  );
}

async function openStage(page: Page): Promise<Stage> {
  const session = new Session(await Advice.open(page));
  goTo(session, location.hash);
  return new Stage(session);
}
