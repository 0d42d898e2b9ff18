// Says in plain sentences what slows the cluster down. Each sentence links to its evidence.

import { useState } from "preact/hooks";
import { Badge, type Tone } from "../../../shared/controls";
import type { Cluster, Finding } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { useAnswer } from "../../shell/use-answer";
import { DIFF } from "../../strings/diff";
import { SHELL } from "../../strings/shell";
import { SUMMARY } from "../../strings/summary";
import { toneOf, verdictOf } from "../diff/changes";
import { findingDetail, findingText } from "../parts/cluster-text";
import { showLink } from "../parts/communication-address";

interface Props {
  session: Session;
  cluster: Cluster;
}

const KINDS = ["rank", "link", "stage"] as const;
/** The limit applies to each kind, so that many slow ranks do not hide a slow link. */
const FIRST_SHOWN = 3;

export function Findings({ session, cluster }: Props) {
  const hasFault = cluster.findings.some(({ kind }) => kind === "rank");
  return (
    <section class="panel findings" aria-label={SUMMARY.findings}>
      <ul>
        <BaselineLine session={session} />
        {cluster.steps.length === 0 ? (
          <Line tone="neutral" kind={SUMMARY.unjudged} text={SUMMARY.noStepTimes} />
        ) : (
          !hasFault && <Line tone="good" kind={SUMMARY.healthy} text={SUMMARY.noSlowRank} />
        )}
        {KINDS.map((kind) => (
          <OfKind key={kind} session={session} cluster={cluster} kind={kind} />
        ))}
      </ul>
    </section>
  );
}

function OfKind({ session, cluster, kind }: Props & { kind: Finding["kind"] }) {
  const [showsAll, setShowsAll] = useState(false);
  const findings = cluster.findings.filter((finding) => finding.kind === kind);
  const shown = showsAll || findings.length <= FIRST_SHOWN + 1 ? findings.length : FIRST_SHOWN;
  return (
    <>
      {findings.slice(0, shown).map((finding, index) => (
        <Line
          key={index}
          tone={kind === "stage" ? "warn" : "bad"}
          kind={SUMMARY.kinds[kind]}
          text={findingText(finding)}
          detail={findingDetail(finding)}
          onFollow={() => showEvidence(session, finding)}
        />
      ))}
      {shown < findings.length && (
        <li>
          <button type="button" class="link more-findings" onClick={() => setShowsAll(true)}>
            {SUMMARY.moreFindings[kind](findings.length - shown)}
          </button>
        </li>
      )}
    </>
  );
}

/** A fault in only some steps is hard to see in the mean, so its first step is shown. */
function showEvidence(session: Session, finding: Finding): void {
  const step = finding.steps.length < finding.judged_steps ? (finding.steps[0] ?? null) : null;
  if (finding.kind === "link") {
    showLink(session, finding, step);
    return;
  }
  session.set({
    "summary.view": null,
    "summary.step": step,
    "summary.rank": `${finding.ranks[0]}`,
  });
}

function BaselineLine({ session }: { session: Session }) {
  const { baseline } = session.profile;
  const { value: diff } = useAnswer(session, "diff", baseline === null ? null : {});
  if (baseline === null || !diff) return null;
  return (
    <Line
      tone={toneOf(diff.slower_percent)}
      kind={DIFF.baseline}
      text={verdictOf(diff)}
      detail={SHELL.baseline(baseline)}
      onFollow={() => session.set({ "summary.view": "diff", "summary.compare": null })}
    />
  );
}

interface LineProps {
  tone: Tone;
  kind: string;
  text: string;
  detail?: string;
  onFollow?: () => void;
}

function Line({ tone, kind, text, detail, onFollow }: LineProps) {
  return (
    <li>
      <Badge tone={tone}>{kind}</Badge>
      <p>
        {onFollow ? (
          <button type="button" class="link" onClick={onFollow}>
            {text}
          </button>
        ) : (
          text
        )}{" "}
        {detail && <span class="muted">({detail})</span>}
      </p>
    </li>
  );
}
