import { Clipped } from "../../shared/controls";
import { EVENTS } from "../strings/panels";
import { PanelTable } from "./panel-table";
import type { Panels } from "./panels";

/** Lists the slices of the lane that the user picked on the timeline. */
export function EventsView({ panels }: { panels: Panels }) {
  const lanes = panels.timeline.eventLanes;
  if (!lanes) return <p class="empty">{EVENTS.noLane}</p>;
  const isOneLane = { hide: lanes.scope.lanes?.length === 1 };
  return (
    <PanelTable
      panels={panels}
      source={{ kind: "slices", scopes: [lanes.scope] }}
      label={EVENTS.label}
      empty={EVENTS.empty}
      initialSort={{ column: "start_ns", descending: false }}
      columns={{ entry: { hide: true }, process: isOneLane, thread: isOneLane }}
      tools={<Clipped text={lanes.label} />}
    />
  );
}
