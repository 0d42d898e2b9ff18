// This tab shows where ranks wait for each other, and how fast their links are.

import { useLayoutEffect } from "preact/hooks";
import type { Cluster, Group, Groups } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { choiceSetting } from "../../shell/settings";
import { useAnswer } from "../../shell/use-answer";
import { COMMUNICATION } from "../../strings/communication";
import { TABS } from "../../strings/tabs";
import { rowsByName } from "../../table/cells";
import {
  ClusterPicker,
  StepPicker,
  Suggestions,
  useAdvisedRank,
  useCluster,
} from "../parts/cluster-controls";
import { ALL_GROUPS, CLEARED_SETTINGS, showCall } from "../parts/communication-address";
import { Pending, ViewTabs } from "../parts/controls";
import { CallsView } from "./calls-view";
import { GroupPicker } from "./group-picker";
import { LinksView } from "./links-view";

type View = keyof typeof COMMUNICATION.views;

interface Props {
  session: Session;
  cluster: Cluster;
}

export function CommunicationTab({ session }: { session: Session }) {
  const { cluster, problem } = useCluster(session);
  useLayoutEffect(() => {
    const wanted = session.wantedCollective;
    session.wantedCollective = null;
    if (wanted) showCall(session, wanted);
  }, [session.wantedCollective]);
  return (
    <div class="tab-page">
      {!cluster && <Pending problem={problem} />}
      {cluster && <ClusterTraffic key={cluster.cluster} session={session} cluster={cluster} />}
    </div>
  );
}

function ClusterTraffic({ session, cluster }: Props) {
  const { value, problem } = useAnswer(session, "cluster/groups", { cluster: cluster.cluster });
  const advised = useAdvisedRank(session, cluster);
  const delayed = useDelayedGroup(session, cluster);
  if (!value || delayed === undefined) return <Pending problem={problem} />;
  const views: View[] = advised ? ["calls", "links", "suggestions"] : ["calls", "links"];
  const first = value.groups.some(({ calls }) => calls > 0) ? "calls" : "links";
  const view = choiceSetting(session, "comm.view", views) ?? first;
  const step = choiceSetting(session, "comm.step", value.steps);
  const group = chosenGroup(session, value, view, delayed);
  const traffic = { cluster: cluster.cluster, group: group?.group, step };
  return (
    <>
      <div class="tab-tools">
        <ViewTabs
          views={views}
          shown={view}
          titles={COMMUNICATION.views}
          onShow={(one) => session.set({ "comm.view": one })}
        />
        <ClusterPicker session={session} />
        {view !== "suggestions" && (
          <>
            <StepPicker
              steps={value.steps}
              chosen={step}
              allText={TABS.allSteps}
              onChoose={(one) => session.set({ ...CLEARED_SETTINGS, "comm.step": one })}
            />
            <GroupPicker
              groups={value.groups}
              chosen={group}
              onChoose={(one) =>
                session.set({ ...CLEARED_SETTINGS, "comm.group": one?.group ?? ALL_GROUPS })
              }
            />
          </>
        )}
      </div>
      {view === "calls" && <CallsView {...{ session, cluster, traffic, group }} />}
      {view === "links" && <LinksView {...{ session, cluster, traffic }} />}
      {view === "suggestions" && advised && <Suggestions session={session} rank={advised} />}
    </>
  );
}

/** Returns the group that waits longest for the slowest rank, or undefined until that is known. */
function useDelayedGroup(session: Session, { cluster, findings: [worst] }: Cluster) {
  const rank = worst?.kind === "rank" ? worst.ranks[0] : undefined;
  const source = rank !== undefined && ({ kind: "late_calls", cluster, rank } as const);
  const { value, problem } = useAnswer(session, "table", source ? { source, limit: 1 } : null);
  if (source && !value && !problem) return undefined;
  return rowsByName(value)[0]?.group?.toString() ?? null;
}

/** Links start with all groups. Collectives start with the delayed group, or else the busiest. */
function chosenGroup(
  session: Session,
  { groups }: Groups,
  view: View,
  delayed: string | null,
): Group | null {
  const wanted = session.setting("comm.group");
  const named = groups.find(({ group }) => group === wanted);
  if (named || wanted === ALL_GROUPS || view !== "calls") return named ?? null;
  const preferences = [
    ({ group }: Group) => group === delayed,
    ({ calls }: Group) => calls > 0,
    ({ ranks }: Group) => ranks.length > 1,
    ({ is_p2p }: Group) => !is_p2p,
  ];
  const fitting = preferences.reduce(
    (left, holds) => (left.some(holds) ? left.filter(holds) : left),
    groups,
  );
  return [...fitting].sort((a, b) => b.calls - a.calls)[0] ?? null;
}
