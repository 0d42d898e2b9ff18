// Chooses the result that the URL names, and keeps each result's session for the whole visit.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useLoaded, useWindowEvent } from "../shared/hooks";
import { Keys, Sources, TopBar, Warnings } from "../shared/top-bar";
import { KEYS } from "./commands";
import type { Page } from "./data";
import { Stage } from "./drawing/stage";
import { ResultChooser, ResultTable } from "./panels/results";
import { goTo, readHash } from "./state/address";
import { Result } from "./state/result";
import { Session } from "./state/session";
import { Workspace } from "./workspace";

export function GraphPage({ page }: { page: Page }) {
  const [address, setAddress] = useState(() => readHash(page, location.hash));
  const stages = useMemo(() => new Map<number, Stage>(), []);
  useWindowEvent("hashchange", () => setAddress(readHash(page, location.hash)));
  useWindowEvent("beforeunload", (event) => {
    if ([...stages.values()].some(({ session }) => session.hasUnsavedPairs)) event.preventDefault();
  });

  const { value: shown, problem } = useLoaded(async () => {
    const { position, place } = address;
    if (position === null) return null;
    const stage = stages.get(position) ?? (await openStage(page, position));
    stages.set(position, stage);
    const lacking = goTo(stage.session, place) ? "" : (place.node ?? "such communication");
    return { position, stage, lacking };
  }, [address]);

  useLayoutEffect(() => {
    const headline = shown?.stage.session.result.summary.headline;
    if (headline) document.title = `${headline} · ascendtool`;
  }, [shown]);

  return (
    <>
      <TopBar command="graph-visualize">
        <Sources sources={{ Target: page.target, Golden: page.golden, Mode: page.mode }} />
        <div class="buttons top-tools">
          {shown && page.results.length > 1 && <ResultChooser session={shown.stage.session} />}
          <Warnings warnings={page.warnings} />
          {shown && <Keys keys={KEYS} version={page.version} />}
        </div>
      </TopBar>
      {shown && !problem ? (
        <Workspace key={shown.position} stage={shown.stage} lacking={shown.lacking} />
      ) : address.position === null ? (
        <main class="panel index">
          <ResultTable page={page} place={address.place} />
        </main>
      ) : (
        <p class="empty" role={problem ? "alert" : "status"}>
          {problem ?? "Unpacking…"}
        </p>
      )}
    </>
  );
}

async function openStage(page: Page, position: number): Promise<Stage> {
  const [summary, payload] = [page.results[position], page.payloads[position]];
  if (!summary || !payload) throw new Error(`result ${position} is not in this file`);
  return new Stage(new Session(await Result.open(page, summary, payload)));
}
