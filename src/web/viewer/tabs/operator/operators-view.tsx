// Shows a rank's kernels in groups, and below them the kernels of the chosen group.

import { useRef } from "preact/hooks";
import { Select } from "../../../shared/choices";
import { Chip } from "../../../shared/controls";
import { useSize } from "../../../shared/use-size";
import type { EntryId } from "../../api/profile";
import type { OperatorGrouping } from "../../api/tables";
import type { Session } from "../../shell/session";
import { choiceSetting, recordSetting } from "../../shell/settings";
import { OPERATOR } from "../../strings/operator";
import { TABS } from "../../strings/tabs";
import type { Row } from "../../table/remote-table";
import { Remark } from "../parts/controls";
import { TablePanel } from "../parts/table-panel";
import { groupColumns } from "./group-columns";
import { ShareBars } from "./share-bars";

/** Holds the cells that identify a group. */
type Group = Record<string, string | null>;

const GROUPINGS = Object.keys(OPERATOR.groupings) as OperatorGrouping[];
const TOPS = [15, 30, 100, 1000, Infinity];
const GROUP_COLUMNS = ["name", "type", "core", "input_shapes"];

const groupingOf = (session: Session) =>
  choiceSetting(session, "operator.by", GROUPINGS) ?? "kernel";
const topOf = (session: Session) => choiceSetting(session, "operator.top", TOPS) ?? 15;
const isCommunication = (by: OperatorGrouping) => by.startsWith("communication");

function groupOf(row: Row): Group {
  const columns = GROUP_COLUMNS.filter((column) => column in row);
  return Object.fromEntries(columns.map((column) => [column, row[column]?.toString() ?? null]));
}

export function GroupingTools({ session }: { session: Session }) {
  return (
    <>
      <Select
        label={TABS.groupBy}
        choices={GROUPINGS}
        chosen={groupingOf(session)}
        textOf={(by) => OPERATOR.groupings[by]}
        onChoose={(by) => session.set({ "operator.by": by, "operator.group": null })}
      />
      <Select
        label={OPERATOR.top}
        choices={TOPS}
        chosen={topOf(session)}
        textOf={OPERATOR.topCount}
        onChoose={(top) => session.set({ "operator.top": String(top) })}
      />
    </>
  );
}

export function OperatorsView({ session, entryId }: { session: Session; entryId: EntryId }) {
  const [by, top] = [groupingOf(session), topOf(session)];
  const room = useRef<HTMLDivElement>(null);
  const { width } = useSize(room);
  const communication = isCommunication(by);
  const group = groupOf(recordSetting(session, "operator.group") ?? {});
  const groupText = Object.values(group).map((cell) => cell ?? OPERATOR.unknown);
  const choose = (chosen: Group | null) =>
    session.set({ "operator.group": chosen && JSON.stringify(chosen) });
  const bars = (column: "type" | "core") => ({
    session,
    entryId,
    chosen: groupText.length === 1 ? group[column] : undefined,
    onChoose: (cell: string | null) => choose({ [column]: cell }),
  });
  const empty = communication ? OPERATOR.noCommunication : OPERATOR.noComputing;
  return (
    <div class="tab-panels operator-panels">
      <div class="panel-room" ref={room}>
        <TablePanel
          columns={groupColumns(by, width)}
          session={session}
          label={OPERATOR.operators}
          source={{ kind: "operators", card: entryId, by, top: top === Infinity ? undefined : top }}
          totalsTitle={OPERATOR.totals}
          sortKey="operator.sort"
          initialSort={{ column: "total_ns", descending: true }}
          onRow={(row) => choose(groupOf(row))}
          selected={(row) => JSON.stringify(groupOf(row)) === JSON.stringify(group)}
          empty={empty}
        />
      </div>
      <div class="share-panels">
        <ShareBars
          title={OPERATOR.byType}
          by={communication ? "communication_type" : "type"}
          {...bars("type")}
        />
        {!communication && <ShareBars title={OPERATOR.byCore} by="core" {...bars("core")} />}
      </div>
      <TablePanel
        session={session}
        label={OPERATOR.kernels}
        source={{ kind: "kernels", card: entryId, communication, ...group }}
        sortKey="operator.kernel_sort"
        initialSort={{ column: "dur_ns", descending: true }}
        columns={{ wait_ns: { hint: OPERATOR.waitHint } }}
        tools={
          <>
            <Remark text={groupText.join(" · ") || OPERATOR.allKernels} />
            {groupText.length > 0 && <Chip onClick={() => choose(null)}>{OPERATOR.showAll}</Chip>}
          </>
        }
        empty={groupText.length > 0 ? OPERATOR.noSuchKernels : empty}
      />
    </div>
  );
}
