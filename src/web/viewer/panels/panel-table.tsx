import type { CardId } from "../api/profile";
import { RemoteTable, type RemoteTableProps } from "../table/remote-table";
import type { Panels } from "./panels";

interface Props extends Omit<RemoteTableProps, "session"> {
  panels: Panels;
  /** Of rows that have no place to name it. */
  card?: CardId;
}

/** A table that agrees with the timeline on which slices there are, and on when they are drawn. */
export function PanelTable({ panels: { session, timeline }, card, ...table }: Props) {
  return (
    <RemoteTable
      session={session}
      hidePython={timeline.hidesPython}
      shiftOf={(place) => {
        const owner = place?.card ?? card;
        return owner === undefined ? 0 : timeline.shiftOf(owner, place?.lane);
      }}
      {...table}
    />
  );
}
