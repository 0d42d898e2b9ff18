import { useState } from "preact/hooks";
import { useWatched } from "../../shared/hooks";
import type { CardId } from "../api/profile";
import { CardPicker } from "../shell/card-picker";
import type { Finder } from "../shell/finder";
import { FIND } from "../strings/panels";
import { CardPane } from "./card-pane";
import { PanelTable } from "./panel-table";
import type { Panels } from "./panels";

/** Lists the hits of one rank. That is the current hit's rank, until the user picks another. */
export function FindPanel({ panels, finder }: { panels: Panels; finder: Finder }) {
  useWatched(finder);
  const { session, timeline } = panels;
  const { search } = timeline;
  const [picked, setPicked] = useState<{ card: CardId; position: number | null }>();
  const own = picked?.position === finder.position ? picked.card : undefined;
  const { current } = finder;
  const card = own ?? current?.card ?? timeline.shownCards[0] ?? session.profile.cards[0]?.card;
  if (!search || card === undefined) return <p class="empty">{FIND.noSearch}</p>;
  const picker = (
    <CardPicker
      session={session}
      card={card}
      onChoose={(card) => setPicked({ card, position: finder.position })}
    />
  );
  return (
    <CardPane session={session} card={card} picker={picker}>
      <PanelTable
        panels={panels}
        source={{ kind: "hits", card, search }}
        label={FIND.label}
        empty={FIND.empty(search.text)}
        columns={{ entry: { hide: true } }}
        revealed={current?.card === card ? current.offset : undefined}
        tools={picker}
      />
    </CardPane>
  );
}
