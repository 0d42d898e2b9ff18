// This tab shows what holds a rank's memory, and when.

import type { MemoryGrouping } from "../../api/memory";
import type { RankInfo } from "../../api/profile";
import { rankName } from "../../shell/rank-names";
import { RankPicker } from "../../shell/rank-picker";
import type { Session } from "../../shell/session";
import { choiceSetting, chosenRank, spanSetting } from "../../shell/settings";
import { UnparsedRank } from "../../shell/unparsed-rank";
import { useAnswer } from "../../shell/use-answer";
import { MEMORY } from "../../strings/memory";
import { TABS } from "../../strings/tabs";
import { formatBytes } from "../../strings/units";
import { Figures, Missing, Pending, Segments } from "../parts/controls";
import { viewWithin } from "../parts/time-axis";
import { CurvesPanel } from "./curves-panel";
import { MemoryTables } from "./memory-tables";

const GROUPINGS = Object.keys(MEMORY.groupings) as MemoryGrouping[];

export function MemoryTab({ session }: { session: Session }) {
  const rank = chosenRank(session, "memory.card", ({ memory }) => memory !== null);
  return rank ? <RankMemory session={session} rank={rank} /> : null;
}

function RankMemory({ session, rank }: { session: Session; rank: RankInfo }) {
  const by = choiceSetting(session, "memory.by", GROUPINGS);
  const request = rank.memory && { card: rank.card, by, width: 1 };
  const { value: whole, problem } = useAnswer(session, "memory", request);
  const isStatic = whole?.by === "static";
  const zoom = whole?.extent ? viewWithin(spanSetting(session, "memory.zoom"), whole.extent) : null;

  function regroup(chosen: MemoryGrouping): void {
    // Nodes and times cannot share a zoom range.
    const keepsZoom = !isStatic && chosen !== "static";
    session.set({ "memory.by": chosen, ...(!keepsZoom && { "memory.zoom": null }) });
  }

  function content() {
    if (!rank.is_parsed) return <UnparsedRank session={session} entryId={rank.card} />;
    if (!rank.memory)
      return <Missing why={MEMORY.noMemory(rankName(rank))} remedy={MEMORY.howToRecord} />;
    if (!whole) return <Pending problem={problem} />;
    return (
      <div class="tab-panels memory-panels">
        <CurvesPanel
          key={whole.by}
          session={session}
          entryId={rank.card}
          whole={whole}
          zoom={zoom}
        />
        <MemoryTables session={session} entryId={rank.card} isStatic={isStatic} zoom={zoom} />
      </div>
    );
  }

  const peak = (bytes: number | null = null) => (bytes === null ? null : formatBytes(bytes));
  return (
    <div class="tab-page">
      <div class="tab-tools">
        <RankPicker
          session={session}
          entryId={rank.card}
          onChoose={(id) => session.set({ "memory.card": String(id), "memory.zoom": null })}
        />
        {whole && whole.groupings.length > 1 && (
          <Segments
            label={TABS.groupBy}
            choices={whole.groupings}
            chosen={whole.by}
            textOf={(one) => MEMORY.groupings[one]}
            onChoose={regroup}
          />
        )}
        <Figures
          figures={[
            { term: TABS.peakAllocated, text: peak(rank.memory?.peak_allocated_bytes) },
            { term: TABS.peakReserved, text: peak(rank.memory?.peak_reserved_bytes) },
          ]}
        />
      </div>
      {content()}
    </div>
  );
}
