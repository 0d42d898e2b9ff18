// Scrolls, zooms and aligns the rows of collectives, and leads from them to the timeline.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Panel } from "../../../shared/controls";
import { useSize } from "../../../shared/use-size";
import type { CallRows, Cluster, Traffic } from "../../api/cluster";
import type { Span } from "../../api/timeline";
import { rankName } from "../../shell/rank-names";
import type { Session } from "../../shell/session";
import { spanSetting, spanText } from "../../shell/settings";
import { lengthOf } from "../../shell/spans";
import { useAnswer } from "../../shell/use-answer";
import { COMMUNICATION } from "../../strings/communication";
import { RANKS } from "../../strings/shell";
import { TABS } from "../../strings/tabs";
import { infoOfRank, whyNoTimeline } from "../parts/cluster-controls";
import { type Call, callSetting, callText } from "../parts/communication-address";
import { Missing, Remark, ZoomReset } from "../parts/controls";
import { AXIS_HEIGHT, viewWithin } from "../parts/time-axis";
import { useTimelineJump } from "../parts/use-timeline-jump";
import { CallTools } from "./call-tools";
import { type Bar, plotWidth, ROW_HEIGHT, RowsPicture } from "./rows-picture";

interface Props {
  session: Session;
  cluster: Cluster;
  traffic: Traffic & { group: string };
  ranks: number[];
  call: Call | undefined;
  rank: number | undefined;
}

/** With this value, `comm.zoom` shows everything even though a call is chosen. */
const WHOLE = "all";
/** Rows are requested in batches, so that a little scrolling needs no request. */
const BATCH = 32;

function zoomOf(session: Session, { extent, call_span }: CallRows): Span | null {
  if (!extent) return null;
  if (session.setting("comm.zoom") !== null || !call_span)
    return viewWithin(spanSetting(session, "comm.zoom"), extent);
  const margin = lengthOf(call_span) / 2;
  const [from_ns, to_ns] = [call_span.from_ns - margin, call_span.to_ns + margin];
  return viewWithin({ from_ns: Math.floor(from_ns), to_ns: Math.ceil(to_ns) }, extent);
}

export function RowsPanel({ session, cluster, traffic, ranks, call, rank }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const { jump, parsing } = useTimelineJump(session);

  const shared = { ...traffic, align_on: callSetting(session, "comm.align") };
  const outline = useAnswer(session, "cluster/rows", { ...shared, call, ranks: [], width: 1 });
  const zoom = outline.value ? zoomOf(session, outline.value) : null;
  const batchAt = (pixels: number) => Math.floor(pixels / ROW_HEIGHT / BATCH) * BATCH;
  const inView = ranks.slice(batchAt(scrollTop), batchAt(scrollTop + size.height) + BATCH);
  const request = { ...shared, ...zoom, ranks: inView, width: plotWidth(size.width) };
  const picture = useAnswer(session, "cluster/rows", outline.value?.extent ? request : null);

  useLayoutEffect(
    () => reveal(scroller.current, ranks.indexOf(rank ?? -1)),
    [rank, picture.value !== undefined],
  );

  const zoomText = (view: Span | null) => spanText(view) ?? WHOLE;
  const onView = (view: Span | null) => session.set({ "comm.zoom": zoomText(view) });

  function pick(bar: Bar): void {
    session.set({
      "comm.group": traffic.group,
      "comm.call": callText(bar),
      "comm.rank": String(bar.row.rank),
      "comm.zoom": zoomText(zoom),
    });
  }

  function open({ row, start_ns, dur_ns, name, count }: Bar): void {
    const raw_ns = String(BigInt(row.origin_ns) + BigInt(Math.round(start_ns)));
    const slice = count === 1 && { name, dur_ns };
    if (row.card !== null) jump({ card: row.card, raw_ns, ...slice });
  }

  const extent = outline.value?.extent;
  const problem = outline.problem ?? picture.problem;
  const whyNot =
    call && rank !== undefined && whyNoTimeline(rank, infoOfRank(session, cluster, rank));
  const notice = parsing ? RANKS.parsing(rankName(parsing)) : whyNot;
  return (
    <Panel
      title={COMMUNICATION.rows}
      tools={
        <>
          {call ? (
            <CallTools
              {...{ session, traffic, call }}
              rank={whyNot ? undefined : rank}
              onJump={jump}
            />
          ) : (
            <Remark text={COMMUNICATION.chooseCall} />
          )}
          <ZoomReset isZoomed={zoom !== null} hint={TABS.zoomKeys} onReset={() => onView(null)} />
        </>
      }
    >
      <div
        class="call-rows"
        ref={scroller}
        aria-busy={outline.isStale || picture.isStale}
        onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      >
        {problem && <Missing why={problem} />}
        {extent === null && <Missing why={COMMUNICATION.noStarts} />}
        {extent && picture.value && (
          <div style={{ height: `${AXIS_HEIGHT + ranks.length * ROW_HEIGHT}px` }}>
            <RowsPicture
              {...{ ...size, ranks, scrollTop, extent, call, rank, onView }}
              picture={picture.value}
              view={zoom ?? extent}
              onPick={pick}
              onOpen={open}
            />
          </div>
        )}
      </div>
      {notice && (
        <p class="footnote" role="status">
          {notice}
        </p>
      )}
    </Panel>
  );
}

/** Centres a row, unless it is in view. */
function reveal(scroller: HTMLElement | null, line: number): void {
  if (!scroller || line < 0) return;
  const room = scroller.clientHeight - AXIS_HEIGHT - ROW_HEIGHT;
  const below = line * ROW_HEIGHT - scroller.scrollTop;
  if (below < 0 || below > room) scroller.scrollTop = line * ROW_HEIGHT - room / 2;
}
