// Shows one of the profiler's own tables. A row jumps to its time, or else opens its long texts.

import type { ComponentProps } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Clipped } from "../../shared/controls";
import type { EntryId, RankInfo } from "../api/profile";
import type { Place } from "../api/timeline";
import { IconButton } from "../shell/icons";
import { PANELS } from "../strings/panels";
import { type Row, titleOf } from "../table/cells";
import { Facts } from "./facts";
import { PanelTable } from "./panel-table";

const LONG_TEXTS = ["suggestion", "operators", "original_ops", "input_shapes", "call_stack"];

function placeOf(rank: RankInfo | undefined, row: Row): Place | null {
  const { name, dur_ns } = row;
  const start = row.start_ns ?? row.forward_start_ns ?? row.end_ns;
  if (!rank?.timeline || typeof start !== "number") return null;
  return {
    card: rank.card,
    raw_ns: String(BigInt(rank.timeline.origin_ns) + BigInt(start)),
    dur_ns: typeof dur_ns === "number" ? dur_ns : undefined,
    name: typeof name === "string" ? name : undefined,
  };
}

export function FileTable({
  entryId,
  ...props
}: ComponentProps<typeof PanelTable> & { entryId: EntryId }) {
  const { session } = props.panels;
  const [opened, setOpened] = useState<Row | null>(null);
  useLayoutEffect(() => setOpened(null), [entryId]);
  const texts = LONG_TEXTS.filter((column) => opened?.[column]);

  function onRow(row: Row, given: Place | null): void {
    const place = given ?? placeOf(session.rank(entryId), row);
    if (place) session.showPlace(place);
    setOpened(row);
  }

  return (
    <>
      <PanelTable
        {...props}
        onRow={onRow}
        selected={(row) => JSON.stringify(row) === JSON.stringify(opened)}
      />
      {opened && texts.length > 0 && (
        <section class="side-pane detail" aria-label={PANELS.row}>
          <div class="table-bar">
            <IconButton icon="cross" label={PANELS.close} onClick={() => setOpened(null)} />
            <Clipped text={String(opened.name ?? opened.subtype ?? "")} />
          </div>
          <div class="detail-block">
            <Facts facts={texts.map((column) => [titleOf(column), opened[column]])} />
          </div>
        </section>
      )}
    </>
  );
}
