// This tab shows which operators take a rank's time.

import type { RankInfo } from "../../api/profile";
import { rankName } from "../../shell/rank-names";
import { RankPicker } from "../../shell/rank-picker";
import type { Session } from "../../shell/session";
import { choiceSetting, chosenRank } from "../../shell/settings";
import { UnparsedRank } from "../../shell/unparsed-rank";
import { useStoredTables } from "../../shell/use-answer";
import { OPERATOR } from "../../strings/operator";
import { canCompare, DiffTools, DiffView } from "../diff/diff-view";
import { Missing, ViewTabs } from "../parts/controls";
import { TablePanel } from "../parts/table-panel";
import { GroupingTools, OperatorsView } from "./operators-view";

type View = keyof typeof OPERATOR.views;

export function OperatorTab({ session }: { session: Session }) {
  const rank = chosenRank(session, "operator.card", ({ kernels }) => kernels > 0);
  const tables = useStoredTables(session, rank?.card);
  if (!rank) return null;
  const wanted = session.setting("operator.view");
  const views: View[] = ["operators"];
  if (tables.includes("op_statistic") || wanted === "statistics") views.push("statistics");
  if (canCompare(session)) views.push("diff");
  const first = session.profile.baseline === null ? "operators" : "diff";
  const view = choiceSetting(session, "operator.view", views) ?? first;
  return (
    <div class="tab-page">
      <div class="tab-tools">
        <ViewTabs
          views={views}
          shown={view}
          titles={OPERATOR.views}
          onShow={(one) => session.set({ "operator.view": one })}
        />
        {view === "diff" ? (
          <DiffTools session={session} tab="operator" />
        ) : (
          <RankPicker
            session={session}
            entryId={rank.card}
            onChoose={(id) => session.set({ "operator.card": String(id) })}
          />
        )}
        {view === "operators" && <GroupingTools session={session} />}
      </div>
      {view === "diff" ? (
        <DiffView session={session} tab="operator" />
      ) : (
        <RankView session={session} rank={rank} view={view} />
      )}
    </div>
  );
}

function RankView({ session, rank, view }: { session: Session; rank: RankInfo; view: View }) {
  if (!rank.is_parsed) return <UnparsedRank session={session} entryId={rank.card} />;
  if (view === "statistics") {
    return (
      <div class="tab-panels">
        <TablePanel
          session={session}
          label={OPERATOR.statistics}
          source={{ kind: "stored", card: rank.card, table: "op_statistic" }}
          sortKey="operator.statistics_sort"
          initialSort={{ column: "total_ns", descending: true }}
          empty={OPERATOR.noStatistics}
        />
      </div>
    );
  }
  if (rank.kernels === 0)
    return <Missing why={OPERATOR.noKernels(rankName(rank))} remedy={OPERATOR.howToRecord} />;
  return <OperatorsView session={session} entryId={rank.card} />;
}
