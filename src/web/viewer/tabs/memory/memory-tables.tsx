// The tables under the curves list the allocations, and the peak of each component.

import type { ComponentChild } from "preact";
import { Checkbox } from "../../../shared/choices";
import { BarCell } from "../../../shared/table/table";
import type { EntryId } from "../../api/profile";
import type { Cell } from "../../api/tables";
import type { Span } from "../../api/timeline";
import type { Session } from "../../shell/session";
import { choiceSetting } from "../../shell/settings";
import { useAnswer } from "../../shell/use-answer";
import { MEMORY } from "../../strings/memory";
import { formatBytes } from "../../strings/units";
import { rowsByName } from "../../table/cells";
import { MAX_ROWS } from "../../table/remote-rows";
import { Field, ViewTabs } from "../parts/controls";
import { TablePanel } from "../parts/table-panel";

interface Props {
  session: Session;
  entryId: EntryId;
  isStatic: boolean;
  zoom: Span | null;
}

const VIEWS = ["allocations", "peaks"] as const;
const PEAK_BAR_WIDTH = 560;
/** A buffer that lives until its graph ends has this as its last node. */
const GRAPH_END = 2 ** 32 - 1;

const COLUMNS = {
  ...MEMORY.columns,
  last_node: { text: (node: Cell) => (node === GRAPH_END ? MEMORY.graphEnd : `${node ?? ""}`) },
};

/** Parses "1.5 MiB", "4k" or "512". KB and MB are powers of two, as in the profiler. */
function bytesOf(text: string | null): number | undefined {
  const [, number, prefix = ""] = text?.match(/^\s*(\d*\.?\d+)\s*([kmgt]?)i?b?\s*$/i) ?? [];
  const power = ["", "k", "m", "g", "t"].indexOf(prefix.toLowerCase());
  const bytes = Math.round(Number(number) * 1024 ** power);
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

export function MemoryTables({ session, entryId, isStatic, zoom }: Props) {
  const view = choiceSetting(session, "memory.table", VIEWS) ?? "allocations";
  const heading = (
    <ViewTabs
      views={VIEWS}
      shown={view}
      titles={MEMORY.views}
      onShow={(one) => session.set({ "memory.table": one })}
    />
  );
  if (view === "peaks") return <Peaks session={session} entryId={entryId} heading={heading} />;
  const filters = {
    name: session.setting("memory.name") ?? undefined,
    min_bytes: bytesOf(session.setting("memory.least")),
    max_bytes: bytesOf(session.setting("memory.most")),
    ...(session.setting("memory.everywhere") === null && zoom),
  };
  const isFiltered = Object.values(filters).some((value) => value !== undefined);
  return (
    <TablePanel
      {...{ session, heading }}
      label={isStatic ? MEMORY.staticAllocations : MEMORY.views.allocations}
      source={{ kind: isStatic ? "static_allocations" : "allocations", card: entryId, ...filters }}
      columns={COLUMNS}
      sortKey="memory.sort"
      initialSort={{ column: "bytes", descending: true }}
      tools={<Filters session={session} />}
      empty={isFiltered ? MEMORY.noMatches : MEMORY.noAllocations}
    />
  );
}

function Peaks({
  session,
  entryId,
  heading,
}: {
  session: Session;
  entryId: EntryId;
  heading: ComponentChild;
}) {
  const source = { kind: "memory_peaks", card: entryId } as const;
  const { value: page } = useAnswer(session, "table", { source, limit: MAX_ROWS });
  const peaks = rowsByName(page).map((row) => Number(row.peak_bytes));
  const largest = Math.max(1, ...peaks);
  const bar = (bytes: Cell) => (
    <BarCell text={formatBytes(Number(bytes))} share={Number(bytes) / largest} series={1} />
  );
  return (
    <TablePanel
      {...{ session, heading, source }}
      label={MEMORY.views.peaks}
      columns={{
        ...COLUMNS,
        peak_bytes: { ...COLUMNS.peak_bytes, width: PEAK_BAR_WIDTH, cell: bar },
      }}
      sortKey="memory.peak_sort"
      initialSort={{ column: "peak_bytes", descending: true }}
      empty={MEMORY.noPeaks}
    />
  );
}

function Filters({ session }: { session: Session }) {
  const field = (key: string) => ({
    text: session.setting(key),
    onText: (text: string | null) => session.set({ [key]: text }),
  });
  const size = (key: string) => ({
    ...field(key),
    hint: MEMORY.sizeHint,
    placeholder: MEMORY.sizeExample,
    isInvalid: session.setting(key) !== null && bytesOf(session.setting(key)) === undefined,
  });
  return (
    <>
      <Field label={MEMORY.name} placeholder={MEMORY.name} isWide {...field("memory.name")} />
      <Field label={MEMORY.leastSize} caption={MEMORY.leastSize} {...size("memory.least")} />
      <Field label={MEMORY.mostSizeLabel} caption={MEMORY.mostSize} {...size("memory.most")} />
      <Checkbox
        label={MEMORY.onlyZoomed}
        hint={MEMORY.onlyZoomedHint}
        checked={session.setting("memory.everywhere") === null}
        onChange={(checked) => session.set({ "memory.everywhere": checked ? null : "1" })}
      />
    </>
  );
}
