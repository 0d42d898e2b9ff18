// Lists the slices of an area by name, and beside them the occurrences of the chosen name.

import { useState } from "preact/hooks";
import { Clipped } from "../../shared/controls";
import { IconButton } from "../shell/icons";
import { LIST, PANELS } from "../strings/panels";
import { formatDuration, formatMoment } from "../strings/units";
import { PanelTable } from "./panel-table";
import type { Area, Panels } from "./panels";

export function SliceList({ panels }: { panels: Panels }) {
  const { area } = panels;
  return area ? <AreaTables panels={panels} area={area} /> : <p class="empty">{LIST.noArea}</p>;
}

function AreaTables({ panels, area }: { panels: Panels; area: Area }) {
  const { scopes } = area;
  const [chosen, setChosen] = useState<{ area: Area; name: string } | null>(null);
  const name = chosen?.area === area ? chosen.name : null;
  const { from_ns, to_ns } = area.span;
  return (
    <>
      <PanelTable
        panels={panels}
        source={{ kind: "slice_totals", scopes }}
        label={LIST.label}
        empty={LIST.empty}
        initialSort={{ column: "total_ns", descending: true }}
        columns={{ total_ns: { title: LIST.wall } }}
        onRow={(row) => setChosen({ area, name: String(row.name) })}
        selected={(row) => row.name === name}
        tools={<Clipped text={LIST.span(formatDuration(to_ns - from_ns), formatMoment(from_ns))} />}
      />
      {name !== null && (
        <div class="side-pane">
          <PanelTable
            panels={panels}
            source={{ kind: "slices", scopes, name }}
            label={LIST.occurrences}
            empty={LIST.empty}
            initialSort={{ column: "start_ns", descending: false }}
            columns={{ name: { hide: true }, entry: { hide: scopes.length === 1 } }}
            tools={
              <>
                <IconButton icon="cross" label={PANELS.close} onClick={() => setChosen(null)} />
                <Clipped text={name} />
              </>
            }
          />
        </div>
      )}
    </>
  );
}
