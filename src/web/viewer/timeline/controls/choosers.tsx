// These are the lists with checkboxes for ranks, lane names and flow types.

import { useMemo, useState } from "preact/hooks";
import { formatCount } from "../../../shared/format";
import { useWatched } from "../../../shared/hooks";
import { TIMELINE } from "../../strings/timeline";
import { lanesOf } from "../actions/lanes";
import type { Timeline } from "../state/timeline";

const MAX_LISTED = 300;
const WORDS = TIMELINE.chooser;

interface Choice<Value> {
  value: Value;
  label: string;
  note: string;
}

export function RankFilter({ timeline }: { timeline: Timeline }) {
  const { arrangement, tree } = timeline;
  useWatched(arrangement);
  useWatched(timeline.session);
  const choices = tree.ranks.map(({ entryId, name, facts }) => ({
    value: entryId,
    label: name,
    note: facts.is_parsed ? (facts.host?.name ?? "") : TIMELINE.parsing.unparsed,
  }));
  const onTick = (entryIds: number[]) => arrangement.setRankFilter(entryIds);
  return <Chooser choices={choices} ticked={[...arrangement.rankFilter]} onTick={onTick} />;
}

/** Processes come first. Each lane is noted with the process where it was first seen. */
export function UnitFilter({ timeline }: { timeline: Timeline }) {
  const { arrangement } = timeline;
  useWatched(arrangement);
  useWatched(timeline.outlines);
  const notes = new Map<string, string>();
  const nodes = lanesOf(timeline, timeline.shownRanks);
  for (const { kind, name } of nodes) if (kind === "process") notes.set(name, "");
  for (const { name, parent } of nodes) if (!notes.has(name)) notes.set(name, parent?.name ?? "");
  for (const name of arrangement.unitFilter) if (!notes.has(name)) notes.set(name, "");
  return (
    <Chooser
      choices={[...notes].map(([name, note]) => ({ value: name, label: name, note }))}
      ticked={[...arrangement.unitFilter]}
      onTick={(names) => arrangement.setUnitFilter(names)}
      empty={timeline.shownRanks.length === 0 ? WORDS.noUnits : ""}
    />
  );
}

export function FlowTypes({ timeline: { flows, session } }: { timeline: Timeline }) {
  useWatched(flows);
  useWatched(session);
  const choices = useMemo(() => {
    const counts = new Map<string, number>();
    for (const { timeline } of session.profile.cards)
      for (const [type, count] of Object.entries(timeline?.flows ?? {}))
        if (count > 0) counts.set(type, (counts.get(type) ?? 0) + count);
    return [...counts].map(([type, n]) => ({ value: type, label: type, note: formatCount(n) }));
  }, [session.profile]);
  const onTick = (types: string[]) => flows.setTypes(types);
  return <Chooser choices={choices} ticked={flows.types} onTick={onTick} empty={WORDS.noFlows} />;
}

interface ChooserProps<Value> {
  choices: Choice<Value>[];
  ticked: Value[];
  onTick: (ticked: Value[]) => void;
  /** This is shown when there are no choices at all. */
  empty?: string;
}

function Chooser<Value>({ choices, ticked, onTick, empty }: ChooserProps<Value>) {
  const [text, setText] = useState("");
  const wanted = text.trim().toLowerCase();
  const matches = choices.filter(({ label }) => label.toLowerCase().includes(wanted));
  const isTicked = new Set(ticked);
  const toggle = (value: Value) =>
    onTick(isTicked.has(value) ? ticked.filter((other) => other !== value) : [...ticked, value]);
  const tickMatches = () => onTick([...new Set([...ticked, ...matches.map((m) => m.value)])]);

  return (
    <div class="chooser">
      <input
        class="field"
        type="search"
        aria-label={WORDS.find}
        placeholder={WORDS.find}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <div class="chooser-list">
        {matches.slice(0, MAX_LISTED).map(({ value, label, note }) => (
          <label class="choice" key={value} title={label}>
            <input
              type="checkbox"
              aria-label={label}
              checked={isTicked.has(value)}
              onChange={() => toggle(value)}
            />
            <span class="clip">{label}</span>
            <span class="clip muted">{note}</span>
          </label>
        ))}
        {matches.length > MAX_LISTED && <p>{WORDS.more(matches.length - MAX_LISTED)}</p>}
        {matches.length === 0 && <p>{choices.length === 0 ? empty : WORDS.noMatch}</p>}
      </div>
      <div class="buttons">
        <button type="button" class="button" disabled={matches.length === 0} onClick={tickMatches}>
          {WORDS.tickAll(matches.length)}
        </button>
        <button type="button" class="button" onClick={() => onTick([])}>
          {WORDS.untickAll}
        </button>
      </div>
    </div>
  );
}
