// Compares this run with the baseline, or one rank with another, for Operator and Summary.

import type { Change, Diff } from "../../api/diff";
import type { Card } from "../../api/profile";
import { cardName } from "../../shell/card-names";
import { CardPicker } from "../../shell/card-picker";
import type { Session } from "../../shell/session";
import { choiceSetting, chosenCard } from "../../shell/settings";
import { formatBytes, formatDuration } from "../../shell/units";
import { UnparsedCard } from "../../shell/unparsed-card";
import { useAnswer } from "../../shell/use-answer";
import { DIFF } from "../../strings/diff";
import { TABS } from "../../strings/tabs";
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
function chosenPair({ session, tab }: Props): { card: Card; against: Card } | null {
  const mode = choiceSetting(session, `${tab}.compare`, MODES) ?? "baseline";
  if (mode === "baseline" && session.profile.baseline !== null) return null;
  const card = chosenCard(session, `${tab}.card`, (one) => tab === "summary" || one.kernels > 0);
  const against = chosenCard(session, `${tab}.against`, (one) => one !== card);
  return card && against ? { card, against } : null;
}

export function DiffTools({ session, tab }: Props) {
  const pair = chosenPair({ session, tab });
  const picker = (key: string, card: Card) => (
    <CardPicker
      session={session}
      card={card.card}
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
      {pair && picker("card", pair.card)}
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
  const unparsed = [pair?.card, pair?.against].find((card) => card && !card.is_parsed);
  const request = pair ? { card: pair.card.card, against: pair.against.card } : {};
  const { value: diff, problem } = useAnswer(session, "diff", unparsed ? null : request);
  if (unparsed) return <UnparsedCard session={session} card={unparsed.card} />;
  if (!diff) return <Pending problem={problem} />;
  const { name, baseline } = session.profile;
  const cards = pair && { before: cardName(pair.against), after: cardName(pair.card) };
  const title = DIFF.sides(cards?.after ?? name, cards?.before ?? baseline ?? "");
  return (
    <div class="tab-panels diff-panels">
      <Verdict diff={diff} title={title} />
      <StepChanges diff={diff} sides={cards ?? DIFF.columns} />
      <OperatorChanges diff={diff} sides={cards ?? DIFF.columns} />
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
