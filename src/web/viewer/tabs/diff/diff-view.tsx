// Compares this run with the baseline, or one rank with another, for Operator and Summary.

import type { Change, Diff } from "../../api/diff";
import type { RankInfo } from "../../api/profile";
import { rankName } from "../../shell/rank-names";
import { RankPicker } from "../../shell/rank-picker";
import type { Session } from "../../shell/session";
import { choiceSetting, chosenRank } from "../../shell/settings";
import { UnparsedRank } from "../../shell/unparsed-rank";
import { useAnswer } from "../../shell/use-answer";
import { DIFF } from "../../strings/diff";
import { TABS } from "../../strings/tabs";
import { formatBytes, formatDuration } from "../../strings/units";
import { type Figure, Figures, Pending, Segments } from "../parts/controls";
import { percentText, toneOf, verdictOf } from "./changes";
import { OperatorChanges, StepChanges } from "./diff-tables";

interface Props {
  session: Session;
  /** The choices are stored under this tab's keys in the address. */
  tab: "operator" | "summary";
}

const MODES = ["baseline", "cards"] as const;

export function canCompare({ profile }: Session): boolean {
  return profile.baseline !== null || profile.cards.length > 1;
}

/** Returns null when the run is compared with its baseline. */
function chosenPair({ session, tab }: Props): { rank: RankInfo; against: RankInfo } | null {
  const mode = choiceSetting(session, `${tab}.compare`, MODES) ?? "baseline";
  if (mode === "baseline" && session.profile.baseline !== null) return null;
  const rank = chosenRank(session, `${tab}.card`, (one) => tab === "summary" || one.kernels > 0);
  const against = chosenRank(session, `${tab}.against`, (one) => one !== rank);
  return rank && against ? { rank, against } : null;
}

export function DiffTools({ session, tab }: Props) {
  const pair = chosenPair({ session, tab });
  const picker = (key: string, rank: RankInfo) => (
    <RankPicker
      session={session}
      entryId={rank.card}
      onChoose={(id) => session.set({ [`${tab}.${key}`]: String(id) })}
    />
  );
  return (
    <>
      {session.profile.baseline !== null && session.profile.cards.length > 1 && (
        <Segments
          label={DIFF.compare}
          choices={MODES}
          chosen={pair ? "cards" : "baseline"}
          textOf={(mode) => DIFF.modes[mode]}
          onChoose={(mode) => session.set({ [`${tab}.compare`]: mode })}
        />
      )}
      {pair && picker("card", pair.rank)}
      {pair && (
        <fieldset class="segments" aria-label={DIFF.against}>
          {DIFF.against}
          {picker("against", pair.against)}
        </fieldset>
      )}
    </>
  );
}

export function DiffView({ session, tab }: Props) {
  const pair = chosenPair({ session, tab });
  const unparsed = [pair?.rank, pair?.against].find((rank) => rank && !rank.is_parsed);
  const request = pair ? { card: pair.rank.card, against: pair.against.card } : {};
  const { value: diff, problem } = useAnswer(session, "diff", unparsed ? null : request);
  if (unparsed) return <UnparsedRank session={session} entryId={unparsed.card} />;
  if (!diff) return <Pending problem={problem} />;
  const { name, baseline } = session.profile;
  const ranks = pair && { before: rankName(pair.against), after: rankName(pair.rank) };
  const title = DIFF.sides(ranks?.after ?? name, ranks?.before ?? baseline ?? "");
  return (
    <div class="tab-panels diff-panels">
      <Verdict diff={diff} title={title} />
      <StepChanges diff={diff} sides={ranks ?? DIFF.columns} />
      <OperatorChanges diff={diff} sides={ranks ?? DIFF.columns} />
    </div>
  );
}

function Verdict({ diff, title }: { diff: Diff; title: string }) {
  return (
    <section
      class="panel answer diff-verdict"
      data-tone={toneOf(diff.slower_percent)}
      aria-label={title}
    >
      <div class="clip">
        <p class="muted clip">{title}</p>
        <h2>{verdictOf(diff)}</h2>
        {diff.warnings.length > 0 && (
          <p class="toned" data-tone="warn" title={warningsText(diff)}>
            {DIFF.warnings(diff.warnings.length)}
          </p>
        )}
      </div>
      <Figures
        figures={[
          figureOf(DIFF.kernelTime, diff.kernel_ns, formatDuration),
          figureOf(TABS.peakAllocated, diff.peak_allocated_bytes, formatBytes),
          figureOf(TABS.peakReserved, diff.peak_reserved_bytes, formatBytes),
        ]}
      />
    </section>
  );
}

function warningsText({ warnings }: Diff): string {
  return warnings.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("\n");
}

function figureOf(term: string, change: Change, format: (value: number) => string): Figure {
  const { before, after, percent } = change;
  if (before === null || after === null) return { term, text: null };
  const text = (
    <>
      {format(after)} <span class="muted">{DIFF.from(format(before))}</span>{" "}
      <span class="toned" data-tone={toneOf(percent)}>
        {percentText(change)}
      </span>
    </>
  );
  return { term, text };
}
