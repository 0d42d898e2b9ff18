// System View shows statistics, advice and the profiler's own tables for one rank.

import { Chip, Clipped } from "../../shared/controls";
import type { CardId } from "../api/profile";
import type { StoredTable } from "../api/tables";
import { CardPicker } from "../shell/card-picker";
import { IconButton } from "../shell/icon";
import { choiceSetting, namedCard } from "../shell/settings";
import { moved } from "../shell/spans";
import { formatMoment } from "../shell/units";
import { useStoredTables } from "../shell/use-answer";
import { SYSTEM } from "../strings/panels";
import { CardPane } from "./card-pane";
import { FileTable } from "./file-table";
import { PanelTable } from "./panel-table";
import type { Panels } from "./panels";
import { VIEWS, type ViewGroup, type ViewName } from "./system-views";

const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];
const GROUPS = Object.keys(SYSTEM.groups) as ViewGroup[];

/** Returns the rank that the user picked, or else the one that they are looking at. */
function cardOf({ session, timeline }: Panels): CardId | undefined {
  const picked = namedCard(session, "panel_card")?.card;
  return picked ?? timeline.currentCard ?? session.profile.cards[0]?.card;
}

export function SystemView({ panels }: { panels: Panels }) {
  const { session, timeline, range } = panels;
  const card = cardOf(panels);
  const stored = useStoredTables(session, card);
  const name = choiceSetting(session, "panel_view", VIEW_NAMES) ?? "overall";
  if (card === undefined) return null;
  // The suggestions of msprof are listed even if empty, because that is worth knowing too.
  const files = session.card(card)?.kind === "msprof" ? [...stored, "suggestion" as const] : stored;

  const picker = (
    <CardPicker
      session={session}
      card={card}
      onChoose={(card) => session.set({ panel_card: String(card) })}
    />
  );
  const { source, table, role, initialSort, columns } = VIEWS[name];
  const { title, empty } = SYSTEM.views[name];
  const shift = role ? timeline.shiftOfRole(card, role) : timeline.shiftOf(card);
  const shared = { panels, label: title, initialSort, columns, shiftOf: () => shift };
  const span = range && moved(range, -shift);
  return (
    <>
      <ViewList shown={name} files={files} onShow={(name) => session.set({ panel_view: name })} />
      <CardPane session={session} card={card} picker={picker}>
        {table ? (
          <FileTable
            key={name}
            {...shared}
            card={card}
            source={source({ card })}
            empty={empty}
            tools={picker}
          />
        ) : (
          <PanelTable
            key={name}
            {...shared}
            source={source({ card, ...span })}
            empty={span ? SYSTEM.emptyRange : empty}
            tools={
              <>
                {picker}
                <RangeTools panels={panels} />
              </>
            }
          />
        )}
      </CardPane>
    </>
  );
}

interface ListProps {
  shown: ViewName;
  files: StoredTable[];
  onShow: (name: ViewName) => void;
}

function ViewList({ shown, files, onShow }: ListProps) {
  const listed = VIEW_NAMES.filter((name) => {
    const { table } = VIEWS[name];
    return !table || files.includes(table) || name === shown;
  });
  return (
    <nav class="view-list" aria-label={SYSTEM.list}>
      {GROUPS.map((group) => {
        const names = listed.filter((name) => VIEWS[name].group === group);
        return (
          names.length > 0 && (
            <div key={group}>
              <h3>{SYSTEM.groups[group]}</h3>
              {names.map((name) => (
                <button
                  key={name}
                  type="button"
                  aria-current={name === shown}
                  onClick={() => onShow(name)}
                >
                  {SYSTEM.views[name].title}
                </button>
              ))}
            </div>
          )
        );
      })}
    </nav>
  );
}

/** The range is copied once. Otherwise the table would change whenever a row moves the view. */
function RangeTools({ panels }: { panels: Panels }) {
  const { range, timeline } = panels;
  const { selection } = timeline;
  const span = selection && selection.kind !== "slice" ? selection.span : null;
  const selected = span && span.to_ns > span.from_ns ? span : null;
  return (
    <>
      <Chip title={SYSTEM.limitHint} onClick={() => panels.limitTo(selected ?? timeline.view)}>
        {selected ? SYSTEM.limitToSelection : SYSTEM.limitToView}
      </Chip>
      {range && (
        <span class="range-limit">
          <Clipped text={SYSTEM.range(formatMoment(range.from_ns), formatMoment(range.to_ns))} />
          <IconButton icon="cross" label={SYSTEM.unlimit} onClick={() => panels.limitTo(null)} />
        </span>
      )}
    </>
  );
}
