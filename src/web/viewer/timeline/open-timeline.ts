import type { Session } from "../shell/session";
import { showPlace } from "./actions/navigation";
import { keepAddress, restoreSelection, restoreView } from "./address";
import { Timeline } from "./state/timeline";

/** Creates the timeline that the address describes. It goes to the places that tabs ask for. */
export function openTimeline(session: Session): Timeline {
  const timeline = new Timeline(session);
  restoreView(timeline);
  timeline.start();
  void restoreSelection(timeline);
  keepAddress(timeline);
  function showWantedPlace(): void {
    const wanted = session.wantedPlace;
    session.wantedPlace = null;
    if (wanted) void showPlace(timeline, wanted);
  }
  session.subscribe(showWantedPlace);
  showWantedPlace();
  return timeline;
}
