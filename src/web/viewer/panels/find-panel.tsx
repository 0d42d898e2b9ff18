import { useState } from "preact/hooks";
import { useWatched } from "../../shared/hooks";
import type { EntryId } from "../api/profile";
import { RankPicker } from "../shell/rank-picker";
import { FIND } from "../strings/panels";
import type { SliceSearch } from "../timeline/slice-search";
import { PanelTable } from "./panel-table";
import type { Panels } from "./panels";
import { RankPane } from "./rank-pane";

/** Lists the hits of one rank. That is the current hit's rank, until the user picks another. */
export function FindPanel({ panels, sliceSearch }: { panels: Panels; sliceSearch: SliceSearch }) {
  useWatched(sliceSearch);
  const { session, timeline } = panels;
  const { search } = timeline;
  const [picked, setPicked] = useState<{ entryId: EntryId; position: number | null }>();
  const own = picked?.position === sliceSearch.position ? picked.entryId : undefined;
  const { current } = sliceSearch;
  const entryId =
    own ?? current?.entryId ?? timeline.shownRanks[0] ?? session.profile.cards[0]?.card;
  if (!search || entryId === undefined) return <p class="empty">{FIND.noSearch}</p>;
  const picker = (
    <RankPicker
      session={session}
      entryId={entryId}
      onChoose={(entryId) => setPicked({ entryId, position: sliceSearch.position })}
    />
  );
  return (
    <RankPane session={session} entryId={entryId} picker={picker}>
      <PanelTable
        panels={panels}
        source={{ kind: "hits", card: entryId, search }}
        label={FIND.label}
        empty={FIND.empty(search.text)}
        columns={{ entry: { hide: true } }}
        revealed={current?.entryId === entryId ? current.offset : undefined}
        tools={picker}
      />
    </RankPane>
  );
}
