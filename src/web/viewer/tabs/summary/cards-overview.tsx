// Shows all ranks of a large cluster side by side, as vertical bars.

import { useMemo, useRef } from "preact/hooks";
import { Fact } from "../../../shared/controls";
import type { Point } from "../../../shared/geometry";
import { clamp, positions } from "../../../shared/numbers";
import { useSize } from "../../../shared/use-size";
import { formatDuration } from "../../shell/units";
import { SUMMARY } from "../../strings/summary";
import { TABS } from "../../strings/tabs";
import type { Brush } from "../parts/canvas";
import { Swatch, Tip } from "../parts/controls";
import { Drawing } from "../parts/drawing";
import { type CardTimes, longestOf, PARTS } from "./card-times";

interface Props {
  /** These are sorted by rank. */
  cards: CardTimes[];
  selected: number | undefined;
  onSelect: (rank: number) => void;
}

const LEAST_BAR = 3;
const SIDE = 12;
const TOP = 12;
const LABELS = 18;
const PIXELS_PER_LABEL = 60;

/** Chooses the rank that stands for several: a slow one, or else the one that waits least. */
function busiest(cards: CardTimes[]): CardTimes {
  const slow = cards.filter((card) => card.mark === "rank");
  return (slow.length > 0 ? slow : cards).reduce((a, b) => (b.exposed_ns < a.exposed_ns ? b : a));
}

export function CardsOverview({ cards, selected, onSelect }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const width = Math.max(LEAST_BAR, size.width - 2 * SIDE);
  const perBar = Math.ceil((cards.length * LEAST_BAR) / width);
  const bars = useMemo(
    () =>
      positions(Math.ceil(cards.length / perBar)).map((bar) =>
        busiest(cards.slice(bar * perBar, (bar + 1) * perBar)),
      ),
    [cards, perBar],
  );
  const pitch = width / bars.length;
  const bottom = size.height - LABELS;
  const barAt = ({ x }: Point) => bars[clamp(Math.floor((x - SIDE) / pitch), 0, bars.length - 1)];

  function paintBars(brush: Brush): void {
    const pixelsPerNs = (bottom - TOP) / longestOf(bars);
    const tops = bars.map(() => bottom);
    for (const [part, colour] of PARTS) {
      brush.use(colour);
      bars.forEach((card, bar) => {
        const height = card[part] * pixelsPerNs;
        const top = (tops[bar] ?? 0) - height;
        if (height > 0) brush.box(SIDE + bar * pitch, top, pitch - (pitch > 5 ? 1 : 0), height);
        tops[bar] = top;
      });
    }
  }

  function paint(brush: Brush): void {
    paintBars(brush);
    brush.use("bad");
    bars.forEach((card, bar) => {
      if (card.mark === "rank") brush.box(SIDE + (bar + 0.5) * pitch - 3, TOP - 9, 6, 6);
    });
    brush.use("muted");
    const every = 2 ** Math.ceil(Math.log2((PIXELS_PER_LABEL * cards.length) / width));
    for (let at = 0; at < cards.length; at += Math.max(1, every)) {
      const x = SIDE + (at / perBar + 0.5) * pitch;
      brush.text(String(cards[at]?.rank), x, bottom + LABELS / 2, "center");
    }
    const at = cards.findIndex((card) => card.rank === selected);
    brush.use("text");
    if (at >= 0) brush.outline(SIDE + Math.floor(at / perBar) * pitch, TOP, pitch, bottom - TOP, 1);
  }

  return (
    <div class="drawing-room cards-overview" ref={room}>
      <Drawing
        {...size}
        label={SUMMARY.overview}
        paint={paint}
        onPick={(at) => onSelect(barAt(at)?.rank ?? 0)}
        tooltip={(at) => <CardTip card={barAt(at)} among={perBar} />}
      />
    </div>
  );
}

function CardTip({ card, among }: { card: CardTimes | undefined; among: number }) {
  if (!card) return null;
  return (
    <Tip title={TABS.rank(card.rank)} remark={among > 1 && SUMMARY.busiestOf(among)}>
      {PARTS.map(([part, colour]) => (
        <Fact key={part} term={SUMMARY.parts[part]}>
          {formatDuration(card[part])}
          <Swatch colour={`var(--${colour})`} />
        </Fact>
      ))}
    </Tip>
  );
}
