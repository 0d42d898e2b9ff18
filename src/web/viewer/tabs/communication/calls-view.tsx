// Shows when each rank ran the collectives of a group, who was late, and where the time went.

import { Chip } from "../../../shared/controls";
import type { Cluster, Group, Traffic } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { choiceSetting } from "../../shell/settings";
import { COMMUNICATION } from "../../strings/communication";
import type { Row } from "../../table/remote-table";
import { type Call, callSetting, callText, isSameCall } from "../parts/communication-address";
import { Missing, Remark } from "../parts/controls";
import { TablePanel } from "../parts/table-panel";
import { useTimelineJump } from "../parts/use-timeline-jump";
import { CALL_COLUMNS, TIME_COLUMNS } from "./call-columns";
import { RowsPanel } from "./rows-panel";
import { SlowestPanel } from "./slowest-panel";

interface Props {
  session: Session;
  cluster: Cluster;
  traffic: Traffic;
  /** Null means all groups. */
  group: Group | null;
}

const callOf = (row: Row): Call => ({ step: String(row.step ?? ""), name: String(row.name) });

export function CallsView({ session, cluster, traffic, group }: Props) {
  if (!group) {
    return (
      <div class="tab-panels">
        <RankTimes session={session} traffic={traffic} remark={COMMUNICATION.chooseGroup} />
      </div>
    );
  }
  if (group.calls === 0)
    return <Missing why={COMMUNICATION.noCalls} remedy={COMMUNICATION.howToRecord} />;
  const ofGroup = { ...traffic, group: group.group };
  const call = callSetting(session, "comm.call");
  const rank = choiceSetting(session, "comm.rank", group.ranks);

  /** The picture then zooms in on the call. */
  function choose(chosen: Call, chosenRank: unknown): void {
    session.set({
      "comm.group": ofGroup.group,
      "comm.call": callText(chosen),
      "comm.rank": typeof chosenRank === "number" ? String(chosenRank) : null,
      "comm.align": session.setting("comm.align") && callText(chosen),
      "comm.zoom": null,
    });
  }

  return (
    <div class="tab-panels call-panels">
      <RowsPanel
        key={JSON.stringify(ofGroup)}
        {...{ session, cluster, call, rank }}
        traffic={ofGroup}
        ranks={group.ranks}
      />
      <SlowestPanel session={session} traffic={ofGroup} chosen={call} onChoose={choose} />
      <RankTimes {...{ session, traffic, call, rank }} remark={COMMUNICATION.summed} />
      <TablePanel
        session={session}
        label={COMMUNICATION.calls}
        source={{ kind: "calls", ...ofGroup }}
        columns={CALL_COLUMNS}
        sortKey="comm.call_sort"
        initialSort={{ column: "spread_ns", descending: true }}
        onRow={(row) => choose(callOf(row), row.last_rank)}
        selected={(row) => isSameCall(callOf(row), call)}
        empty={COMMUNICATION.noCalls}
      />
    </div>
  );
}

interface TimesProps {
  session: Session;
  traffic: Traffic;
  call?: Call;
  rank?: number;
  /** This is shown when no call is chosen. */
  remark: string;
}

function RankTimes({ session, traffic, call, rank, remark }: TimesProps) {
  const { jump } = useTimelineJump(session);
  return (
    <TablePanel
      session={session}
      label={COMMUNICATION.times}
      source={{ kind: "rank_calls", ...traffic, ...call }}
      columns={TIME_COLUMNS}
      sortKey="comm.time_sort"
      onRow={(row, place) => {
        session.set({ "comm.rank": String(row.rank) });
        jump(place);
      }}
      selected={(row) => row.rank === rank}
      tools={
        <>
          <Remark text={call ? COMMUNICATION.ofCall(call.name, call.step) : remark} />
          {call && (
            <Chip onClick={() => session.set({ "comm.call": null })}>{COMMUNICATION.showSums}</Chip>
          )}
        </>
      }
      empty={`${COMMUNICATION.noCalls} ${COMMUNICATION.howToRecord}`}
    />
  );
}
