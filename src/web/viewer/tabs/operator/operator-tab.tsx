// This tab shows which operators take a rank's time.

import type { Card } from "../../api/profile";
import { cardName } from "../../shell/card-names";
import { CardPicker } from "../../shell/card-picker";
import type { Session } from "../../shell/session";
import { choiceSetting, chosenCard } from "../../shell/settings";
import { UnparsedCard } from "../../shell/unparsed-card";
import { useStoredTables } from "../../shell/use-answer";
import { OPERATOR } from "../../strings/operator";
import { canCompare, DiffTools, DiffView } from "../diff/diff-view";
import { Missing, ViewTabs } from "../parts/controls";
import { TablePanel } from "../parts/table-panel";
import { GroupingTools, OperatorsView } from "./operators-view";

type View = keyof typeof OPERATOR.views;

export function OperatorTab({ session }: { session: Session }) {
  const card = chosenCard(session, "operator.card", ({ kernels }) => kernels > 0);
  const tables = useStoredTables(session, card?.card);
  if (!card) return null;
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
          <CardPicker
            session={session}
            card={card.card}
            onChoose={(id) => session.set({ "operator.card": String(id) })}
          />
        )}
        {view === "operators" && <GroupingTools session={session} />}
      </div>
      {view === "diff" ? (
        <DiffView session={session} tab="operator" />
      ) : (
        <CardView session={session} card={card} view={view} />
      )}
    </div>
  );
}

function CardView({ session, card, view }: { session: Session; card: Card; view: View }) {
  if (!card.is_parsed) return <UnparsedCard session={session} card={card.card} />;
  if (view === "statistics") {
    return (
      <div class="tab-panels">
        <TablePanel
          session={session}
          label={OPERATOR.statistics}
          source={{ kind: "stored", card: card.card, table: "op_statistic" }}
          sortKey="operator.statistics_sort"
          initialSort={{ column: "total_ns", descending: true }}
          empty={OPERATOR.noStatistics}
        />
      </div>
    );
  }
  if (card.kernels === 0)
    return <Missing why={OPERATOR.noKernels(cardName(card))} remedy={OPERATOR.howToRecord} />;
  return <OperatorsView session={session} card={card.card} />;
}
