// Draws one row of collectives for each rank in view, under a time axis.

import { Fact } from "../../../shared/controls";
import type { Point, Size } from "../../../shared/geometry";
import type { CallRow, CallRows } from "../../api/cluster";
import type { Span } from "../../api/timeline";
import { COMMUNICATION } from "../../strings/communication";
import { TABS } from "../../strings/tabs";
import { formatDuration, formatMoment } from "../../strings/units";
import type { Brush } from "../parts/canvas";
import { type Call, isSameCall } from "../parts/communication-address";
import { Tip } from "../parts/controls";
import { Drawing } from "../parts/drawing";
import { AXIS_HEIGHT, TimeAxis, zoomGestures } from "../parts/time-axis";

/** A bar is a call on one rank, or several merged calls if `count` is above 1. */
export interface Bar extends Call {
  row: CallRow;
  start_ns: number;
  dur_ns: number;
  count: number;
}

interface Props extends Size {
  /** All ranks of the group, whether in view or not. */
  ranks: number[];
  scrollTop: number;
  picture: CallRows;
  extent: Span;
  view: Span;
  call: Call | undefined;
  rank: number | undefined;
  onView: (view: Span | null) => void;
  onPick: (bar: Bar) => void;
  onOpen: (bar: Bar) => void;
}

export const ROW_HEIGHT = 22;
const BAR_HEIGHT = 16;
const LEFT = 76;
const RIGHT = 14;
/** The pointer counts as on a bar within this many pixels. */
const REACH = 3;

export const plotWidth = (width: number): number => Math.max(1, width - LEFT - RIGHT);

export function barsOf({ calls }: CallRows, row: CallRow): Bar[] {
  return Array.from({ length: row.calls.length / 4 }, (_, at) => {
    const [start_ns = 0, dur_ns = 0, index = 0, count = 1] = row.calls.slice(4 * at, 4 * at + 4);
    return { row, start_ns, dur_ns, count, step: "", name: "", ...calls[index] };
  });
}

export function RowsPicture(props: Props) {
  const { ranks, picture, scrollTop, width, height } = props;
  const axis = new TimeAxis(props.view, LEFT, width - RIGHT);
  const topOf = (rank: number) => AXIS_HEIGHT + ranks.indexOf(rank) * ROW_HEIGHT - scrollTop;

  function barAt({ x, y }: Point): Bar | undefined {
    const rank = ranks[Math.floor((y - AXIS_HEIGHT + scrollTop) / ROW_HEIGHT)];
    const row = picture.rows.find((one) => one.rank === rank);
    if (!row || y < AXIS_HEIGHT || x < LEFT) return undefined;
    const distance = (bar: Bar) =>
      Math.max(0, axis.x(bar.start_ns) - x, x - axis.x(bar.start_ns + bar.dur_ns));
    const near = barsOf(picture, row).filter((bar) => distance(bar) <= REACH);
    return near.reverse().sort((a, b) => distance(a) - distance(b))[0];
  }

  function paintRow(brush: Brush, row: CallRow): void {
    const top = topOf(row.rank);
    if (row.rank === props.rank) {
      brush.use("accent-tint");
      brush.box(0, top, width, ROW_HEIGHT);
    }
    brush.use("text");
    brush.text(TABS.rank(row.rank), 12, top + ROW_HEIGHT / 2);
    const bars = barsOf(picture, row);
    const chosen = bars.find((bar) => bar.count === 1 && isSameCall(bar, props.call));
    brush.within(LEFT - 2, top, axis.width + 4, ROW_HEIGHT, () => {
      for (const bar of bars) paintBar(brush, axis, bar, top, false);
      if (chosen) paintBar(brush, axis, chosen, top, true);
    });
  }

  function paint(brush: Brush): void {
    axis.paint(brush, axis.ticks(), AXIS_HEIGHT / 2, AXIS_HEIGHT, height);
    brush.within(0, AXIS_HEIGHT, width, height, () => {
      for (const row of picture.rows) paintRow(brush, row);
    });
    brush.use("hairline");
    brush.box(0, AXIS_HEIGHT - 1, width, 1);
  }

  function withBar<Result>(use: (bar: Bar) => Result) {
    return (at: Point) => {
      const bar = barAt(at);
      return bar && use(bar);
    };
  }

  return (
    <Drawing
      {...{ width, height, paint }}
      {...zoomGestures(axis, props.extent, props.onView)}
      label={COMMUNICATION.rows}
      tooltip={withBar((bar) => <BarTip bar={bar} />)}
      onPick={withBar(props.onPick)}
      onDoubleClick={withBar(props.onOpen)}
    />
  );
}

function paintBar(brush: Brush, axis: TimeAxis, bar: Bar, rowTop: number, isChosen: boolean): void {
  const left = Math.max(axis.left - 3, axis.x(bar.start_ns));
  const length = Math.min(axis.right + 4, axis.x(bar.start_ns + bar.dur_ns)) - left;
  if (length < 0) return;
  const top = rowTop + (ROW_HEIGHT - BAR_HEIGHT) / 2;
  // The gap separates a call from the next.
  const width = length > 4 ? length - 1 : length;
  brush.use("communication");
  brush.box(left, top, width, BAR_HEIGHT);
  if (isChosen) {
    brush.use("accent");
    brush.outline(left, top, width, BAR_HEIGHT, 2);
  }
  if (length < 30) return;
  brush.use("on-communication");
  // All names begin alike, and a short bar has room only for its beginning.
  const label = bar.name.replace(/^hcom_/, "");
  brush.text(brush.fitted(label, length - 8), left + 4, top + BAR_HEIGHT / 2 + 0.5);
}

function BarTip({ bar }: { bar: Bar }) {
  return (
    <Tip
      title={COMMUNICATION.ofCall(bar.name, bar.step)}
      remark={bar.count > 1 && COMMUNICATION.run(bar.count)}
    >
      <Fact term={TABS.rankHeading}>{bar.row.rank}</Fact>
      <Fact term={COMMUNICATION.start}>{formatMoment(bar.start_ns)}</Fact>
      <Fact term={COMMUNICATION.duration}>{formatDuration(bar.dur_ns)}</Fact>
    </Tip>
  );
}
