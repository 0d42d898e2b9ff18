import { useLayoutEffect, useState } from "preact/hooks";
import type { Place } from "../../api/timeline";
import type { Session } from "../../shell/session";

interface Jump {
  place: Place;
  otherwise?: () => void;
}

/**
 * Opens the timeline at a collective, or calls `otherwise` if its rank has no timeline. That is
 * known only after parsing, so a jump to an unparsed rank waits. The timeline shows any failure.
 */
export function useTimelineJump(session: Session) {
  const [waiting, setWaiting] = useState<Jump | null>(null);
  const rank = waiting && session.rank(waiting.place.card);
  const hasFailed = session.status.failed.some((job) => job.card === rank?.card);

  useLayoutEffect(() => {
    if (!waiting || (rank && !rank.is_parsed && !hasFailed)) return;
    setWaiting(null);
    if (rank?.timeline || hasFailed) session.showPlace(waiting.place, { withPeers: true });
    else waiting.otherwise?.();
  }, [waiting, rank, hasFailed]);

  function jump(place: Place | null, otherwise?: () => void): void {
    if (!place) {
      otherwise?.();
      return;
    }
    if (session.rank(place.card)?.is_parsed === false) void session.parse([place.card]);
    setWaiting({ place, otherwise });
  }

  return { jump, parsing: rank?.is_parsed === false ? rank : null };
}
