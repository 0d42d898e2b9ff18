import type { Place } from "../api/timeline";
import { RemoteTable, type RemoteTableProps } from "../table/remote-table";
import type { Panels } from "./panels";

interface Props extends Omit<RemoteTableProps, "session"> {
  panels: Panels;
}

/** This table uses the timeline's layout, offsets and selection. */
export function PanelTable({ panels: { session, timeline }, ...table }: Props) {
  function isSelected(place: Place | null): boolean {
    if (!place || timeline.selection?.kind !== "slice") return false;
    const { slice, detail } = timeline.selection;
    const isThere = place.card === slice.card && place.raw_ns === detail?.raw_start_ns;
    const isOnRow =
      (place.lane ?? slice.lane) === slice.lane && (place.depth ?? slice.depth) === slice.depth;
    return isThere && isOnRow;
  }

  return (
    <RemoteTable
      session={session}
      hidePython={timeline.hidesPython}
      shiftOf={(place) => (place ? timeline.shiftOf(place.card, place.lane) : 0)}
      selected={(_, place) => isSelected(place)}
      {...table}
    />
  );
}
