import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { unlessComposing, useSearchKey, useWatched } from "../../shared/hooks";
import { clamp } from "../../shared/numbers";
import { SEARCH } from "../strings/shell";
import type { Finder } from "./finder";
import { IconButton } from "./icon";
import type { Session } from "./session";
import { Sign } from "./sign";

export function SearchBar({ session, finder }: { session: Session; finder: Finder }) {
  useWatched(finder);
  const box = useRef<HTMLInputElement>(null);
  const { text, match_case, whole_word } = finder.typed;
  const hasTimeline = session.profile.tabs.includes("timeline");
  const hasHits = Boolean(finder.hits?.total);

  useSearchKey(() => {
    box.current?.focus();
    box.current?.select();
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter") void finder.step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    // The browser would empty the box, and so remove the highlights that the user wants to see.
    event.preventDefault();
    box.current?.blur();
  }

  return (
    <search class="search-bar" aria-busy={finder.isBusy}>
      <input
        ref={box}
        class="search-text"
        type="search"
        aria-label={SEARCH.label}
        placeholder={hasTimeline ? SEARCH.placeholder : SEARCH.noTimeline}
        disabled={!hasTimeline}
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => finder.type({ text: currentTarget.value })}
        onKeyDown={unlessComposing(onKeyDown)}
      />
      <HitCount session={session} finder={finder} />
      <Sign
        label={SEARCH.matchCase}
        pressed={match_case}
        onClick={() => finder.type({ match_case: !match_case })}
      >
        {SEARCH.matchCaseSign}
      </Sign>
      <Sign
        label={SEARCH.wholeWord}
        pressed={whole_word}
        onClick={() => finder.type({ whole_word: !whole_word })}
      >
        <u>{SEARCH.wholeWordSign}</u>
      </Sign>
      <IconButton
        icon="up"
        label={SEARCH.previous}
        disabled={!hasHits}
        onClick={() => finder.step(-1)}
      />
      <IconButton
        icon="down"
        label={SEARCH.next}
        disabled={!hasHits}
        onClick={() => finder.step(1)}
      />
    </search>
  );
}

/** Shows the number of the current hit, which the user can edit, and the total. */
function HitCount({ session, finder }: { session: Session; finder: Finder }) {
  const { hits, position, problem } = finder;
  const [draft, setDraft] = useState<string | null>(null);
  useLayoutEffect(() => setDraft(null), [hits, position]);
  const unparsed = session.profile.cards.filter((card) => !card.is_parsed).length;
  const hint = problem ?? (unparsed > 0 ? SEARCH.unparsed(unparsed) : undefined);

  function onKeyDown({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    if (key === "Escape") currentTarget.blur();
    if (key !== "Enter") return;
    const wanted = Number.parseInt(currentTarget.value.replaceAll(",", ""), 10);
    if (hits && !Number.isNaN(wanted)) void finder.goTo(clamp(wanted, 1, hits.total) - 1);
    setDraft(null);
  }

  return (
    <span class="hit-count muted" title={hint}>
      {hits?.total ? (
        <input
          aria-label={SEARCH.position}
          title={SEARCH.positionHint}
          inputMode="numeric"
          style={{ width: `${String(hits.total).length + 1}ch` }}
          placeholder="0"
          value={draft ?? (position === null ? "" : position + 1)}
          onFocus={({ currentTarget }) => currentTarget.select()}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onBlur={() => setDraft(null)}
          onKeyDown={onKeyDown}
        />
      ) : null}
      <span role="status">{problem ? SEARCH.failed : hits && SEARCH.total(hits.total)}</span>
    </span>
  );
}
