// The sidebar shows the items of the chosen list, below a summary that also filters them.

import { useMemo } from "preact/hooks";
import { Tabs } from "../../shared/choices";
import { CommandButton } from "../../shared/commands";
import { formatCount } from "../../shared/format";
import { Table } from "../../shared/table/table";
import { COMMANDS } from "../commands";
import type { Stage } from "../drawing/stage";
import { LIST_NAMES, type ListName } from "../state/advice";
import { categoriesOf } from "../state/categories";
import type { Session } from "../state/session";
import { categoryColumns, itemColumns } from "./columns";

const EMPTY: Record<ListName, string> = {
  Groups: "No operators are left that could be fused.",
  Blocked: "No edge is kept from being fused.",
  Findings: "Nothing else was found.",
  Operators: "No operator has this name, type or original name.",
};

export function Sidebar({ stage }: { stage: Stage }) {
  const { session } = stage;
  const { advice, list, shown, selected } = session;
  const columns = useMemo(() => itemColumns(advice, list), [advice, list]);
  const at = selected ? shown.indexOf(selected) : -1;
  const { recommendations, blocked, findings } = advice.page;
  const counts = {
    Groups: recommendations.length,
    Blocked: blocked.length,
    Findings: findings.length,
  };
  return (
    <aside class="panel sidebar" aria-label="Lists">
      <div class="panel-head">
        <Tabs
          tabs={[...LIST_NAMES]}
          shown={list}
          onShow={(to) => session.browse(to)}
          counts={counts}
        />
      </div>
      <Summary key={`summary of ${list}`} session={session} />
      <Table
        key={list}
        label={list}
        items={shown}
        columns={columns}
        selected={at}
        onSelect={(position) => shown[position] && session.select(shown[position])}
        followsSelection
        empty={EMPTY[list]}
      />
      <div class="buttons stepper">
        <span role="status">
          {at >= 0 && `${formatCount(at + 1)} of `}
          {formatCount(shown.length)}
          {list === "Operators" && session.hits && " found"}
        </span>
        <CommandButton stage={stage} command={COMMANDS.previous}>
          Previous
        </CommandButton>
        <CommandButton stage={stage} command={COMMANDS.next}>
          Next
        </CommandButton>
      </div>
    </aside>
  );
}

function Summary({ session }: { session: Session }) {
  const { advice, list, items } = session;
  const categories = useMemo(() => categoriesOf(advice, list, items), [advice, list, items]);
  const columns = useMemo(() => categoryColumns(advice, list), [advice, list]);
  if (categories.length === 0) return null;
  return (
    <div class="summary" style={{ "--rows": categories.length }}>
      <Table
        label="Summary"
        items={categories}
        columns={columns}
        selected={categories.findIndex(({ key }) => key === session.category)}
        onSelect={(position) => session.browse(list, categories[position]?.key)}
        empty=""
      />
    </div>
  );
}
