import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { unlessComposing, useSearchKey, useWatched } from "../../shared/hooks";
import { clamp } from "../../shared/numbers";
import { IconButton, SymbolButton } from "../shell/icons";
import type { Session } from "../shell/session";
import { SEARCH } from "../strings/shell";
import type { SliceSearch } from "../timeline/slice-search";

export function SearchBar({
  session,
  sliceSearch,
}: {
  session: Session;
  sliceSearch: SliceSearch;
}) {
  useWatched(sliceSearch);
  const box = useRef<HTMLInputElement>(null);
  const { text, match_case, whole_word } = sliceSearch.typed;
  const hasTimeline = session.profile.tabs.includes("timeline");
  const hasHits = Boolean(sliceSearch.hits?.total);

  useSearchKey(() => {
    box.current?.focus();
    box.current?.select();
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter") void sliceSearch.step(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    // The browser would empty the box, and so remove the highlights that the user wants to see.
    event.preventDefault();
    box.current?.blur();
  }

  return (
    <search class="search-bar" aria-busy={sliceSearch.isBusy}>
      <input
        ref={box}
        class="search-text"
        type="search"
        aria-label={SEARCH.label}
        placeholder={hasTimeline ? SEARCH.placeholder : SEARCH.noTimeline}
        disabled={!hasTimeline}
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => sliceSearch.type({ text: currentTarget.value })}
        onKeyDown={unlessComposing(onKeyDown)}
      />
      <HitCount session={session} sliceSearch={sliceSearch} />
      <SymbolButton
        label={SEARCH.matchCase}
        pressed={match_case}
        onClick={() => sliceSearch.type({ match_case: !match_case })}
      >
        {SEARCH.matchCaseSymbol}
      </SymbolButton>
      <SymbolButton
        label={SEARCH.wholeWord}
        pressed={whole_word}
        onClick={() => sliceSearch.type({ whole_word: !whole_word })}
      >
        <u>{SEARCH.wholeWordSymbol}</u>
      </SymbolButton>
      <IconButton
        icon="up"
        label={SEARCH.previous}
        disabled={!hasHits}
        onClick={() => sliceSearch.step(-1)}
      />
      <IconButton
        icon="down"
        label={SEARCH.next}
        disabled={!hasHits}
        onClick={() => sliceSearch.step(1)}
      />
    </search>
  );
}

/** Shows the number of the current hit, which the user can edit, and the total. */
function HitCount({ session, sliceSearch }: { session: Session; sliceSearch: SliceSearch }) {
  const { hits, position, problem } = sliceSearch;
  const [draft, setDraft] = useState<string | null>(null);
  useLayoutEffect(() => setDraft(null), [hits, position]);
  const unparsed = session.profile.cards.filter((rank) => !rank.is_parsed).length;
  const hint = problem ?? (unparsed > 0 ? SEARCH.unparsed(unparsed) : undefined);

  function onKeyDown({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    if (key === "Escape") currentTarget.blur();
    if (key !== "Enter") return;
    const wanted = Number.parseInt(currentTarget.value.replaceAll(",", ""), 10);
    if (hits && !Number.isNaN(wanted)) void sliceSearch.goTo(clamp(wanted, 1, hits.total) - 1);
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
