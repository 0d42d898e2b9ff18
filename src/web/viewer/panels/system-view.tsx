// System View shows statistics and the profiler's own tables for one rank.

import { Chip, Clipped } from "../../shared/controls";
import type { EntryId } from "../api/profile";
import type { StoredTable } from "../api/tables";
import { IconButton } from "../shell/icons";
import { RankPicker } from "../shell/rank-picker";
import { choiceSetting, namedRank } from "../shell/settings";
import { moved } from "../shell/spans";
import { useStoredTables } from "../shell/use-answer";
import { SYSTEM } from "../strings/panels";
import { formatMoment } from "../strings/units";
import { FileTable } from "./file-table";
import { PanelTable } from "./panel-table";
import type { Panels } from "./panels";
import { RankPane } from "./rank-pane";
import { VIEWS, type ViewGroup, type ViewName } from "./system-views";

const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];
const GROUPS = Object.keys(SYSTEM.groups) as ViewGroup[];

/** Returns the rank that the user picked, or else the one that they are looking at. */
function rankOf({ session, timeline }: Panels): EntryId | undefined {
  const picked = namedRank(session, "panel_card")?.card;
  return picked ?? timeline.currentRank ?? session.profile.cards[0]?.card;
}

function titleOf(name: ViewName, isGpu: boolean): string {
  return name === "cann" && isGpu ? SYSTEM.cudaTitle : SYSTEM.views[name].title;
}

export function SystemView({ panels }: { panels: Panels }) {
  const { session, timeline, range } = panels;
  const entryId = rankOf(panels);
  const stored = useStoredTables(session, entryId);
  const name = choiceSetting(session, "panel_view", VIEW_NAMES) ?? "overall";
  if (entryId === undefined) return null;
  // The suggestions of msprof are listed even if empty, because that is worth knowing too.
  const files =
    session.rank(entryId)?.kind === "msprof" ? [...stored, "suggestion" as const] : stored;

  const picker = (
    <RankPicker
      session={session}
      entryId={entryId}
      onChoose={(entryId) => session.set({ panel_card: String(entryId) })}
    />
  );
  const { source, table, role, initialSort, columns } = VIEWS[name];
  const { empty } = SYSTEM.views[name];
  const isGpu = session.rank(entryId)?.kind === "kineto";
  const title = titleOf(name, isGpu);
  const shift = role ? timeline.shiftOfRole(entryId, role) : timeline.shiftOf(entryId);
  const shared = { panels, label: title, initialSort, columns, shiftOf: () => shift };
  const span = range && moved(range, -shift);
  return (
    <>
      <ViewList
        shown={name}
        files={files}
        isGpu={isGpu}
        onShow={(name) => session.set({ panel_view: name })}
      />
      <RankPane session={session} entryId={entryId} picker={picker}>
        {table ? (
          <FileTable
            key={name}
            {...shared}
            entryId={entryId}
            source={source({ card: entryId })}
            empty={empty}
            tools={picker}
          />
        ) : (
          <PanelTable
            key={name}
            {...shared}
            source={source({ card: entryId, ...span })}
            empty={span ? SYSTEM.emptyRange : empty}
            tools={
              <>
                {picker}
                <RangeTools panels={panels} />
              </>
            }
          />
        )}
      </RankPane>
    </>
  );
}

interface ListProps {
  shown: ViewName;
  files: StoredTable[];
  isGpu: boolean;
  onShow: (name: ViewName) => void;
}

function ViewList({ shown, files, isGpu, onShow }: ListProps) {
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
                  {titleOf(name, isGpu)}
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
