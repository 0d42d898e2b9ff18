// These buttons act on the chosen collective.

import { Chip } from "../../../shared/controls";
import type { Traffic } from "../../api/cluster";
import type { Place } from "../../api/timeline";
import type { Session } from "../../shell/session";
import { useAnswer } from "../../shell/use-answer";
import { COMMUNICATION } from "../../strings/communication";
import { rowsByName } from "../../table/cells";
import { MAX_ROWS } from "../../table/remote-rows";
import { type Call, callSetting, callText, isSameCall } from "../parts/communication-address";

interface Props {
  session: Session;
  traffic: Traffic;
  call: Call;
  /** The chosen rank, if it may have a timeline. */
  rank: number | undefined;
  onJump: (place: Place) => void;
}

export function CallTools({ session, traffic, call, rank, onJump }: Props) {
  const source = { kind: "rank_calls", ...traffic, ...call } as const;
  const request = rank === undefined ? null : { source, limit: MAX_ROWS };
  const { value: page, isStale } = useAnswer(session, "table", request);
  const place = page?.places[rowsByName(page).findIndex((row) => row.rank === rank)];
  const isAligned = isSameCall(call, callSetting(session, "comm.align"));
  return (
    <span class="buttons">
      <Chip
        pressed={isAligned}
        title={COMMUNICATION.alignHint}
        onClick={() =>
          session.set({ "comm.align": isAligned ? null : callText(call), "comm.zoom": null })
        }
      >
        {COMMUNICATION.align}
      </Chip>
      <Chip onClick={() => session.set({ "comm.zoom": null })}>{COMMUNICATION.zoomToCall}</Chip>
      {place && !isStale && rank !== undefined && (
        <Chip onClick={() => onJump(place)}>{COMMUNICATION.showInTimeline(rank)}</Chip>
      )}
    </span>
  );
}
