// Shows the details of the selected slice, or the extent of a marker or an area.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Chip, Clipped } from "../../shared/controls";
import type { Slice, SliceDetail, SliceFlow, Span } from "../api/timeline";
import { rankName } from "../shell/rank-names";
import { DETAIL } from "../strings/panels";
import { formatDuration, formatMoment } from "../strings/units";
import { fitSelection, showSlice } from "../timeline/actions/navigation";
import { isSameSlice, type Selection } from "../timeline/state/selector";
import { Block, Facts } from "./facts";
import { KernelBlock } from "./kernel-facts";
import type { Panels } from "./panels";

export function SliceDetailPanel({ panels }: { panels: Panels }) {
  const selection = useSelectionWithDetails(panels.timeline.selection);
  if (!selection) return <p class="empty">{DETAIL.empty}</p>;
  if (selection.kind === "slice")
    return <OfSlice panels={panels} slice={selection.slice} detail={selection.detail} />;
  const name = selection.kind === "marker" ? selection.name : DETAIL.area;
  return (
    <Sheet panels={panels} name={name}>
      <Block title={selection.kind === "marker" ? DETAIL.marker : DETAIL.area}>
        <Facts facts={factsOfSpan(selection.span)} />
      </Block>
    </Sheet>
  );
}

interface SheetProps {
  panels: Panels;
  name: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

function Sheet({ panels, name, tools, children }: SheetProps) {
  return (
    <div class="detail">
      <div class="table-bar">
        <h2>
          <Clipped text={name} />
        </h2>
        {tools}
        <Chip onClick={() => fitSelection(panels.timeline)}>{DETAIL.fit}</Chip>
      </div>
      <div class="detail-blocks">{children}</div>
    </div>
  );
}

function OfSlice(props: { panels: Panels; slice: Slice; detail: SliceDetail | null }) {
  const { panels, slice, detail } = props;
  const { session, timeline } = panels;
  const rank = session.rank(slice.card);
  const collective = session.profile.tabs.includes("communication") && detail?.collective;
  const lane = [rank && rankName(rank), detail?.process, detail?.thread].filter(Boolean);
  const facts: [string, ComponentChildren][] = [
    [DETAIL.start, formatMoment(slice.start_ns + timeline.shiftOf(slice.card, slice.lane))],
    [DETAIL.rawStart, detail ? DETAIL.rawNs(detail.raw_start_ns) : ""],
    [DETAIL.wall, exactly(slice.dur_ns)],
    [DETAIL.self, detail ? exactly(detail.self_ns) : ""],
    [DETAIL.lane, lane.join(" / ")],
    [DETAIL.category, detail?.category || null],
  ];
  return (
    <Sheet
      panels={panels}
      name={slice.name}
      tools={
        collective && (
          <Chip onClick={() => session.showCollective(collective)}>{DETAIL.collective}</Chip>
        )
      }
    >
      <Block title={DETAIL.slice}>
        <Facts facts={facts} />
      </Block>
      {detail?.kernel && <KernelBlock kernel={detail.kernel} />}
      {detail && detail.flows.length > 0 && (
        <FlowLinks detail={detail} onShow={(other) => showSlice(timeline, other)} />
      )}
      {detail && detail.args.length > 0 && (
        <Block title={DETAIL.args}>
          <Facts facts={detail.args} />
        </Block>
      )}
    </Sheet>
  );
}

function factsOfSpan({ from_ns, to_ns }: Span): [string, ComponentChildren][] {
  if (from_ns === to_ns) return [[DETAIL.time, formatMoment(from_ns)]];
  return [
    [DETAIL.start, formatMoment(from_ns)],
    [DETAIL.end, formatMoment(to_ns)],
    [DETAIL.duration, exactly(Math.round(to_ns - from_ns))],
  ];
}

/** Shows a rounded duration, and then the exact nanoseconds. */
function exactly(ns: number): ComponentChildren {
  return (
    <>
      {formatDuration(ns)} {ns >= 1000 && <span class="muted">{DETAIL.exactNs(ns)}</span>}
    </>
  );
}

const TIMEOUT_MS = 200;

/** Keeps the last selection briefly while the new one's details load, so that nothing flickers. */
function useSelectionWithDetails(selection: Selection | null): Selection | null {
  const shown = useRef(selection);
  const [overdue, setOverdue] = useState<Selection | null>(null);
  const isWaiting = selection?.kind === "slice" && !selection.detail && selection !== overdue;
  useLayoutEffect(() => {
    const timer = isWaiting ? setTimeout(() => setOverdue(selection), TIMEOUT_MS) : undefined;
    return () => clearTimeout(timer);
  }, [selection]);
  if (!isWaiting || !shown.current) shown.current = selection;
  return shown.current;
}

interface FlowLinksProps {
  detail: SliceDetail;
  onShow: (slice: Slice) => void;
}

/** Links to the other end of each of a slice's flows. */
function FlowLinks({ detail, onShow }: FlowLinksProps) {
  function itemOf(flow: SliceFlow, at: number) {
    const isOutgoing = isSameSlice(flow.from, detail.slice);
    const { ts_ns: _, ...other } = isOutgoing ? flow.to : flow.from;
    const delay = formatDuration(flow.to.ts_ns - flow.from.ts_ns);
    return (
      <li key={at}>
        <span class="muted">{isOutgoing ? DETAIL.flowTo : DETAIL.flowFrom}</span>
        <button type="button" class="link" onClick={() => onShow(other)}>
          <Clipped text={other.name} />
        </button>
        <span class="muted">{DETAIL.flow(flow.type, delay, flow.is_of_batch)}</span>
      </li>
    );
  }
  return (
    <Block title={DETAIL.flows}>
      <ul class="flow-links">{detail.flows.map(itemOf)}</ul>
    </Block>
  );
}
