// This panel says what was found and where, and how much of the model was compared.

import { Badge, Chip, Name } from "../../shared/controls";
import { counted, formatCount, formatNumber, formatShare } from "../../shared/format";
import { toNumber } from "../../shared/real";
import type { Jump, Summary } from "../data";
import type { Session } from "../state/session";
import { STATUSES, type Status, verdictOf } from "../state/status";

export function Answer({ session, lacking }: { session: Session; lacking: string }) {
  const { page, summary, hasGolden } = session.result;
  const verdict = verdictOf(summary, page);
  const edits = session.matching.edits.size;
  return (
    <section class="panel answer" aria-label="Verdict" data-tone={verdict.tone}>
      <div class="finding">
        <div class="headline">
          <Badge tone={verdict.tone}>{verdict.word}</Badge>
          <h1 title={summary.headline}>{summary.headline}</h1>
        </div>
        <Explanation summary={summary} />
        <Jumps session={session} />
        {hasGolden && summary.tooFewMatches && (
          <p class="toned" data-tone="warn">
            Fewer than half of the nodes are matched, so a fault may be hidden. Run with{" "}
            <code>--suggest-mapping</code>, or match nodes by hand and save them as a mapping.
          </p>
        )}
        {edits > 0 && (
          <p class="muted">
            The verdict does not take in the {counted(edits, "node")} changed by hand. For that, run
            again with the saved mapping.
          </p>
        )}
        {lacking && (
          <p class="muted" role="status">
            This result has no {lacking}.
          </p>
        )}
      </div>
      {hasGolden && <Coverage session={session} />}
    </section>
  );
}

function Explanation({ summary: { explanation, source, notes } }: { summary: Summary }) {
  return (
    <>
      {explanation && <p class="explanation">{explanation}</p>}
      {source && (
        <p class="source muted" title={source}>
          <code>{source.replace(/^[^:]*\//, "")}</code>
        </p>
      )}
      {notes.length > 0 && <p class="muted">{notes.join(" ")}</p>}
    </>
  );
}

function Jumps({ session }: { session: Session }) {
  const { firstDivergence, suspects } = session.result.summary;
  const others = suspects.filter(({ node }) => node !== firstDivergence?.node);
  if (!firstDivergence && others.length === 0) return null;
  return (
    <div class="jumps">
      {firstDivergence && (
        <>
          <span class="muted">First</span>
          <JumpChip session={session} jump={firstDivergence} tone="bad" />
        </>
      )}
      {others.length > 0 && (
        <span class="muted" title="The nodes whose error most exceeds all that came before">
          Suspects
        </span>
      )}
      {others.map((jump) => (
        <JumpChip key={jump.node} session={session} jump={jump} tone="warn" />
      ))}
    </div>
  );
}

function JumpChip({ session, jump, tone }: { session: Session; jump: Jump; tone: "bad" | "warn" }) {
  const error = formatNumber(toNumber(jump.error));
  return (
    <Chip
      pressed={session.selection.target === jump.node}
      title={
        jump.failsReplay
          ? "Its output does not follow from its own inputs"
          : `Its error is ${error}; the largest before it is ${formatNumber(jump.earlier)}`
      }
      onClick={() => session.select("target", jump.node)}
    >
      <span class="dot" data-tone={tone} />
      <Name text={jump.name} />
      <span class="muted">{error}</span>
    </Chip>
  );
}

const IN_METER: Status[] = ["p", "w", "e", "u"];

function Coverage({ session: { matching } }: { session: Session }) {
  const { size } = matching.trees.target;
  const matched = size - matching.count("u");
  return (
    <section class="coverage" aria-label="Coverage">
      <h2>
        Matched {formatCount(matched)} of {counted(size, "node")}{" "}
        <span class="muted">{formatShare(matched, size)}</span>
      </h2>
      <div class="meter">
        {IN_METER.filter((status) => matching.count(status) > 0).map((status) => (
          <span key={status} data-status={status} style={{ flexGrow: matching.count(status) }} />
        ))}
      </div>
      <ul>
        {IN_METER.map((status) => (
          <li key={status}>
            {formatCount(matching.count(status))} <span class="muted">{STATUSES[status].word}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}
