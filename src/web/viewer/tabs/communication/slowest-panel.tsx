import { Panel } from "../../../shared/controls";
import type { SlowRank, Traffic } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { useAnswer } from "../../shell/use-answer";
import { COMMUNICATION } from "../../strings/communication";
import { TABS } from "../../strings/tabs";
import { formatDuration } from "../../strings/units";
import { type Call, callText, isSameCall } from "../parts/communication-address";
import { Missing, Remark } from "../parts/controls";

interface Props {
  session: Session;
  traffic: Traffic & { group: string };
  chosen: Call | undefined;
  onChoose: (call: Call, rank: number) => void;
}

export function SlowestPanel({ session, traffic, ...choice }: Props) {
  const { value, problem } = useAnswer(session, "cluster/slowest", traffic);
  const whyNone = value?.is_judged ? COMMUNICATION.noneSlow : COMMUNICATION.notJudged;
  return (
    <Panel title={COMMUNICATION.slowest} tools={<Remark text={COMMUNICATION.slowestHint} />}>
      {problem && <Missing why={problem} />}
      {value?.cards.length === 0 ? (
        <Missing why={whyNone} />
      ) : (
        <ul class="slowest-ranks">
          {value?.cards.map((slow) => (
            <SlowRankCalls key={slow.rank} slow={slow} {...choice} />
          ))}
        </ul>
      )}
    </Panel>
  );
}

function SlowRankCalls({
  slow,
  chosen,
  onChoose,
}: { slow: SlowRank } & Omit<Props, "session" | "traffic">) {
  return (
    <li>
      <p>
        <b>{TABS.rank(slow.rank)}</b>{" "}
        <span>{COMMUNICATION.waitedFor(formatDuration(slow.late_ns))}</span>
      </p>
      {slow.calls
        .filter((call) => call.late_ns > 0)
        .map((call) => (
          <button
            key={callText(call)}
            type="button"
            aria-pressed={isSameCall(call, chosen)}
            onClick={() => onChoose(call, slow.rank)}
          >
            <span class="clip">{COMMUNICATION.ofCall(call.name, call.step)}</span>{" "}
            <span>{formatDuration(call.late_ns)}</span>
          </button>
        ))}
    </li>
  );
}
