// Shows all ranks of a large cluster side by side, as vertical bars.

import { useMemo, useRef } from "preact/hooks";
import { Fact } from "../../../shared/controls";
import type { Point } from "../../../shared/geometry";
import { clamp, positions } from "../../../shared/numbers";
import { useSize } from "../../../shared/use-size";
import { SUMMARY } from "../../strings/summary";
import { TABS } from "../../strings/tabs";
import { formatDuration } from "../../strings/units";
import type { Brush } from "../parts/canvas";
import { Swatch, Tip } from "../parts/controls";
import { Drawing } from "../parts/drawing";
import { longestOf, PARTS, type RankTimes } from "./rank-times";

interface Props {
  /** These are sorted by rank. */
  ranks: RankTimes[];
  selected: number | undefined;
  onSelect: (rank: number) => void;
}

const MIN_BAR = 3;
const SIDE = 12;
const TOP = 12;
const LABELS = 18;
const PIXELS_PER_LABEL = 60;

/** Chooses the rank that stands for several: a slow one, or else the one that waits least. */
function busiest(ranks: RankTimes[]): RankTimes {
  const slow = ranks.filter((times) => times.mark === "rank");
  return (slow.length > 0 ? slow : ranks).reduce((a, b) => (b.exposed_ns < a.exposed_ns ? b : a));
}

export function RanksOverview({ ranks: rankInfos, selected, onSelect }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const width = Math.max(MIN_BAR, size.width - 2 * SIDE);
  const perBar = Math.ceil((rankInfos.length * MIN_BAR) / width);
  const bars = useMemo(
    () =>
      positions(Math.ceil(rankInfos.length / perBar)).map((bar) =>
        busiest(rankInfos.slice(bar * perBar, (bar + 1) * perBar)),
      ),
    [rankInfos, perBar],
  );
  const pitch = width / bars.length;
  const bottom = size.height - LABELS;
  const barAt = ({ x }: Point) => bars[clamp(Math.floor((x - SIDE) / pitch), 0, bars.length - 1)];

  function paintBars(brush: Brush): void {
    const pixelsPerNs = (bottom - TOP) / longestOf(bars);
    const tops = bars.map(() => bottom);
    for (const [part, colour] of PARTS) {
      brush.use(colour);
      bars.forEach((times, bar) => {
        const height = times[part] * pixelsPerNs;
        const top = (tops[bar] ?? 0) - height;
        if (height > 0) brush.box(SIDE + bar * pitch, top, pitch - (pitch > 5 ? 1 : 0), height);
        tops[bar] = top;
      });
    }
  }

  function paint(brush: Brush): void {
    paintBars(brush);
    brush.use("bad");
    bars.forEach((times, bar) => {
      if (times.mark === "rank") brush.box(SIDE + (bar + 0.5) * pitch - 3, TOP - 9, 6, 6);
    });
    brush.use("muted");
    const every = 2 ** Math.ceil(Math.log2((PIXELS_PER_LABEL * rankInfos.length) / width));
    for (let at = 0; at < rankInfos.length; at += Math.max(1, every)) {
      const x = SIDE + (at / perBar + 0.5) * pitch;
      brush.text(String(rankInfos[at]?.rank), x, bottom + LABELS / 2, "center");
    }
    const at = rankInfos.findIndex((times) => times.rank === selected);
    brush.use("text");
    if (at >= 0) brush.outline(SIDE + Math.floor(at / perBar) * pitch, TOP, pitch, bottom - TOP, 1);
  }

  return (
    <div class="drawing-room ranks-overview" ref={room}>
      <Drawing
        {...size}
        label={SUMMARY.overview}
        paint={paint}
        onPick={(at) => onSelect(barAt(at)?.rank ?? 0)}
        tooltip={(at) => <RankTip times={barAt(at)} among={perBar} />}
      />
    </div>
  );
}

function RankTip({ times, among }: { times: RankTimes | undefined; among: number }) {
  if (!times) return null;
  return (
    <Tip title={TABS.rank(times.rank)} remark={among > 1 && SUMMARY.busiestOf(among)}>
      {PARTS.map(([part, colour]) => (
        <Fact key={part} term={SUMMARY.parts[part]}>
          {formatDuration(times[part])}
          <Swatch colour={`var(--${colour})`} />
        </Fact>
      ))}
    </Tip>
  );
}
