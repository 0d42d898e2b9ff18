// This panel lists the nodes in execution order, with a search and filters.

import { useMemo, useState } from "preact/hooks";
import { Checkbox } from "../../shared/choices";
import { Chip, Name } from "../../shared/controls";
import { formatCount } from "../../shared/format";
import { isShortcut, useWindowEvent } from "../../shared/hooks";
import { SearchBox } from "../../shared/search-box";
import type { Column } from "../../shared/table/columns";
import { Table } from "../../shared/table/table";
import { SIDE_TITLES } from "../drawing/pane";
import { NONE, SIDES, type SideName } from "../state/module-tree";
import { byMark, type ListQuery, neighbour, searchNodes } from "../state/node-list";
import type { Session } from "../state/session";
import { OVERFLOWS, STATUSES, type Wording } from "../state/status";

const NOTHING: number[] = [];
const STEP_KEYS: Record<string, 1 | -1> = { n: 1, b: -1 };

/** `onSearch` is called when a key asks for the search box. */
export function NodeFinder({ session, onSearch }: { session: Session; onSearch: () => void }) {
  const [query, setQuery] = useState<ListQuery>({ side: "target", text: "", leavesOnly: false });
  const [mark, setMark] = useState<string | null>(null);
  const { side } = query;
  const { matching, microStep } = session;

  const found = useMemo(() => searchNodes(session, query), [session, query, microStep]);
  const marked = useMemo(() => byMark(session, side, found), [found, matching]);
  const nodes = mark === null ? found : (marked.get(mark) ?? NOTHING);
  const columns = useMemo(() => nodeColumns(session, side), [side, matching]);
  const position = nodes.indexOf(session.selection[side]);

  function move(step: 1 | -1): void {
    const node = neighbour(session.result.trees[side], nodes, session.selection[side], step);
    if (node !== NONE) session.select(side, node);
  }

  useWindowEvent("keydown", (event) => {
    const step = isShortcut(event) && STEP_KEYS[event.key.toLowerCase()];
    if (step) move(step);
  });

  return (
    <>
      <div class="controls">
        <SearchBox
          label="Search names"
          text={query.text}
          onText={(text) => setQuery({ ...query, text })}
          onMove={move}
          onWanted={onSearch}
        />
        <Scope session={session} query={query} onChange={setQuery} />
        <div class="buttons">
          <Chip pressed={mark === null} onClick={() => setMark(null)}>
            all <span class="muted">{formatCount(found.length)}</span>
          </Chip>
          {marksOf(session).map(({ word, tone }) => (
            <Chip key={word} pressed={mark === word} onClick={() => setMark(word)}>
              <span class="dot" data-tone={tone} />
              {word} <span class="muted">{formatCount(marked.get(word)?.length ?? 0)}</span>
            </Chip>
          ))}
        </div>
      </div>
      <Table
        label="Nodes in execution order"
        items={nodes}
        columns={columns}
        selected={position}
        onSelect={(at) => session.select(side, nodes[at] ?? NONE)}
        followsSelection
        empty="No node fits."
      />
      <Stepper position={position} count={nodes.length} onMove={move} />
    </>
  );
}

function marksOf({ result }: Session): Wording[] {
  const statuses = result.hasGolden ? Object.values(STATUSES) : [];
  const levels = result.page.overflowCheck ? Object.values(OVERFLOWS) : [];
  return [...statuses, ...levels].filter(({ word }) => word);
}

function Scope(props: { session: Session; query: ListQuery; onChange: (to: ListQuery) => void }) {
  const { session, query, onChange } = props;
  return (
    <div class="buttons">
      {session.result.hasGolden &&
        SIDES.map((side) => (
          <Chip
            key={side}
            pressed={side === query.side}
            onClick={() => onChange({ ...query, side })}
          >
            {SIDE_TITLES[side]}
          </Chip>
        ))}
      {query.text.trim() === "" && (
        <Checkbox
          label="Leaves only"
          hint="Leaves out the modules that have other nodes inside"
          checked={query.leavesOnly}
          onChange={(leavesOnly) => onChange({ ...query, leavesOnly })}
        />
      )}
    </div>
  );
}

function Stepper(props: { position: number; count: number; onMove: (step: 1 | -1) => void }) {
  const { position, count, onMove } = props;
  return (
    <div class="buttons stepper">
      <span role="status">
        {position < 0 ? "–" : formatCount(position + 1)} of {formatCount(count)}
      </span>
      <Chip title="Previous (B)" onClick={() => onMove(-1)}>
        Previous
      </Chip>
      <Chip title="Next (N)" onClick={() => onMove(1)}>
        Next
      </Chip>
    </div>
  );
}

function nodeColumns(session: Session, side: SideName): Column<number>[] {
  const tree = session.result.trees[side];
  const markOf = (node: number) => {
    const status = STATUSES[session.matching.status(side, node)];
    return status.word ? status : OVERFLOWS[tree.overflow(node)];
  };
  const cell = (node: number) => {
    const { word, tone } = markOf(node);
    return (
      <span class="marked-name">
        <span class={word ? "dot" : "dot blank"} data-tone={tone} title={word} />
        <Name text={tree.name(node)} />
      </span>
    );
  };
  const title = "In execution order";
  const key = (_: number, position: number) => position;
  return [{ title, width: 100, grows: true, firstDirection: "descending", key, cell }];
}
