// The inspector draws the selection with its neighbours, explains it and lists its operators.

import { Badge, Clipped, Fact, type Tone } from "../../shared/controls";
import { counted } from "../../shared/format";
import type { Recommendation } from "../data";
import type { Advice, Item, ListName } from "../state/advice";
import type { Session } from "../state/session";
import { formatTime } from "../state/units";
import { GAINS } from "./columns";
import { Members } from "./members";
import { Sketches } from "./sketches";

const MAX_RELATED = 8;

const TONES: Record<ListName, Tone> = {
  Groups: "good",
  Blocked: "bad",
  Findings: "warn",
  Operators: "neutral",
};

const PATTERNS = new Map([
  ["cube_vector", "Cube, then Vector"],
  ["vector_reduce", "Vector, then a reduction"],
  ["vector_chain", "Vector chain"],
]);

export function Inspector({ session }: { session: Session }) {
  const { advice, selected: item } = session;
  if (!item) {
    return (
      <section class="panel inspector" aria-label="Selection">
        <p class="empty">Select an operator to see it with its neighbours.</p>
      </section>
    );
  }
  const group = item.list === "Groups" ? advice.page.recommendations[item.position] : undefined;
  return (
    <section class="panel inspector" aria-label="Selection">
      <div class="panel-head">
        <Badge tone={TONES[item.list]}>{labelOf(item)}</Badge>
        <h2 class="clip" title={advice.titleOf(item)}>
          {advice.titleOf(item)}
        </h2>
      </div>
      {/* Keyed, so that each selection starts at the top. */}
      <div class="inspector-body" key={`${item.list} ${item.position}`}>
        {group && <GroupFacts group={group} />}
        {group && <TriedBy passes={group.triedBy} />}
        <Explanation advice={advice} item={item} />
        <Sketches session={session} item={item} />
        {group && <WhatToDo paragraphs={advice.page.totals[group.total]?.advice ?? []} />}
        <Members session={session} item={item} />
        <Related session={session} item={item} />
      </div>
    </section>
  );
}

function labelOf({ list, position }: Item): string {
  const labels = {
    Groups: `Group #${position + 1}`,
    Blocked: "Blocked",
    Findings: "Finding",
    Operators: "Operator",
  };
  return labels[list];
}

function GroupFacts({ group }: { group: Recommendation }) {
  return (
    <dl class="group-facts">
      {GAINS.map(({ figure, hint, format }) => {
        const [value, isTime] = [group[figure], figure === "savedUs"];
        if (value === null && isTime) return null;
        return (
          <Fact key={figure} term={`Estimated ${isTime ? "time" : "traffic"} saved`} hint={hint}>
            {value === null ? "unknown" : <b>{format(value)}</b>}
            {isTime && group.timeUs !== null && (
              <span class="muted">of {formatTime(group.timeUs)}</span>
            )}
          </Fact>
        );
      })}
      <Fact term="Pattern">
        <Clipped text={PATTERNS.get(group.pattern) ?? group.pattern} />
      </Fact>
    </dl>
  );
}

function TriedBy({ passes }: { passes: string[] }) {
  if (passes.length === 0) return null;
  return (
    <p class="note" role="note" data-tone="warn">
      <b>The compiler has tried this.</b> {passes.join(", ")} matched here, and the fused kernel
      then seems to have failed to build, so a new pattern alone will not help.
    </p>
  );
}

function Explanation({ advice: { page }, item }: { advice: Advice; item: Item }) {
  const explanations = {
    Blocked: page.reasons,
    Findings: page.kinds,
    Groups: null,
    Operators: null,
  };
  const text = explanations[item.list]?.[item.category]?.text;
  return text ? <p class="note">{text}</p> : null;
}

function WhatToDo({ paragraphs }: { paragraphs: string[] }) {
  if (paragraphs.length === 0) return null;
  return (
    <section class="part" aria-label="What to do">
      <h3>What to do</h3>
      {paragraphs.map((paragraph, at) => (
        <p key={at}>{paragraph}</p>
      ))}
    </section>
  );
}

function Related({ session, item }: { session: Session; item: Item }) {
  const { advice } = session;
  const related = advice.related(item);
  if (related.length === 0) return null;
  return (
    <section class="part" aria-label="Also here">
      <h3>Also here</h3>
      <div class="buttons">
        {related.slice(0, MAX_RELATED).map((other, at) => (
          <button key={at} type="button" class="button" onClick={() => session.select(other)}>
            <span class="dot" data-tone={TONES[other.list]} />
            {labelOf(other)}
            <span class="clip muted">{advice.titleOf(other)}</span>
          </button>
        ))}
        {related.length > MAX_RELATED && (
          <span class="muted">and {counted(related.length - MAX_RELATED, "other")}</span>
        )}
      </div>
    </section>
  );
}
