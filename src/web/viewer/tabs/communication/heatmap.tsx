// Rows are sources, and columns are targets. A cell with several links shows the worst one.

import { useMemo } from "preact/hooks";
import { Fact } from "../../../shared/controls";
import type { Point, Size } from "../../../shared/geometry";
import { COMMUNICATION } from "../../strings/communication";
import type { Brush } from "../parts/canvas";
import { Tip } from "../parts/controls";
import { Drawing } from "../parts/drawing";
import { type HeatScale, heatColours } from "./heat-scale";
import {
  type HeatCell,
  heatCells,
  type Link,
  QUANTITY_TEXT,
  speedText,
  type Window,
} from "./links";

interface Props extends Size {
  ranks: number[];
  /** The worst comes first. */
  links: Link[];
  scale: HeatScale;
  window: Window;
  selected: Link | undefined;
  onWindow: (window: Window) => void;
  /** `isAlone` says whether the link had its cell to itself. */
  onSelect: (link: Link, isAlone: boolean) => void;
}

const LEFT = 56;
const TOP = 40;
const MARGIN = 14;
const MIN_CELL = 4;
const LARGEST_CELL = 120;
const MIN_CELL_WITH_GAP = 8;

class Grid {
  readonly side: number;
  readonly left: number;
  readonly ranksPerCell: number;
  /** The pixels of one rank, and of one cell. */
  readonly pitch: number;
  readonly cell: number;

  constructor({ width, height }: Size, count: number) {
    const room = Math.min(width - LEFT - MARGIN, height - TOP - MARGIN);
    this.side = Math.max(MIN_CELL, Math.min(room, count * LARGEST_CELL));
    this.left = Math.round(LEFT + (width - LEFT - MARGIN - this.side) / 2);
    this.ranksPerCell = Math.ceil((count * MIN_CELL) / this.side);
    this.cell = this.side / Math.ceil(count / this.ranksPerCell);
    this.pitch = this.cell / this.ranksPerCell;
  }

  corner({ row, column }: { row: number; column: number }): Point {
    return { x: this.left + column * this.cell, y: TOP + row * this.cell };
  }
}

export function Heatmap(props: Props) {
  const { links, window, width, height, onWindow } = props;
  const grid = new Grid(props, window.count);
  const cells = useMemo(
    () => heatCells(links, window, grid.ranksPerCell),
    [links, window.row, window.column, window.count, grid.ranksPerCell],
  );
  const cellAt = ({ x, y }: Point) =>
    cells.get(`${Math.floor((y - TOP) / grid.cell)} ${Math.floor((x - grid.left) / grid.cell)}`);
  const placeAt = ({ x, y }: Point) => ({
    row: window.row + Math.max(0, y - TOP) / grid.pitch,
    column: window.column + Math.max(0, x - grid.left) / grid.pitch,
  });

  function onDrag(first: Point, last: Point): void {
    const [from, to] = [placeAt(first), placeAt(last)];
    const [row, column] = [Math.floor(from.row), Math.floor(from.column)];
    onWindow({ row, column, count: Math.ceil(Math.max(to.row - row, to.column - column)) });
  }

  function onWheel(event: WheelEvent, at: Point): void {
    event.preventDefault();
    const pivot = placeAt(at);
    const change = Math.sign(event.deltaY) * Math.ceil(window.count / 5);
    const moved = (first: number, fixed: number) =>
      first - ((fixed - first) * change) / window.count;
    const [row, column] = [moved(window.row, pivot.row), moved(window.column, pivot.column)];
    onWindow({ row, column, count: window.count + change });
  }

  function onPick(at: Point): void {
    const cell = cellAt(at);
    if (cell) props.onSelect(cell.worst, grid.ranksPerCell === 1);
  }

  function paint(brush: Brush): void {
    paintGround(brush, grid);
    paintAxes(brush, grid, props.ranks.slice(window.row), props.ranks.slice(window.column));
    for (const cell of cells.values()) paintCell(brush, grid, cell, props.scale);
    const marked = [...cells.values()].filter((cell) => cell.worst.finding);
    paintMarks(brush, grid, marked, "bad", 0);
    const selected = heatCells(props.selected ? [props.selected] : [], window, grid.ranksPerCell);
    paintMarks(brush, grid, [...selected.values()], "text", 2);
  }

  return (
    <Drawing
      {...{ width, height, paint, onDrag, onWheel, onPick }}
      label={COMMUNICATION.heatmap}
      tooltip={(at) => {
        const cell = cellAt(at);
        return cell && <CellTip cell={cell} />;
      }}
    />
  );
}

function paintGround(brush: Brush, grid: Grid): void {
  brush.use("raised");
  brush.box(grid.left, TOP, grid.side, grid.side);
  brush.use("surface");
  for (let at = grid.cell; grid.cell >= MIN_CELL_WITH_GAP && at < grid.side; at += grid.cell) {
    brush.box(grid.left + at - 1, TOP, 1, grid.side);
    brush.box(grid.left, TOP + at - 1, grid.side, 1);
  }
}

function paintAxes(brush: Brush, grid: Grid, sources: number[], targets: number[]): void {
  brush.use("muted");
  const labelEvery = (pixels: number) =>
    2 ** Math.max(0, Math.ceil(Math.log2(pixels / grid.pitch)));
  const widest = brush.context.measureText(String(targets.at(-1))).width;
  const centre = (place: number) => (place + 0.5) * grid.pitch;
  for (let place = 0; centre(place) < grid.side; place += labelEvery(widest + 10))
    brush.text(String(targets[place] ?? ""), grid.left + centre(place), TOP - 10, "center");
  for (let place = 0; centre(place) < grid.side; place += labelEvery(18))
    brush.text(String(sources[place] ?? ""), grid.left - 7, TOP + centre(place), "right");
  brush.text(COMMUNICATION.targetAxis, grid.left + grid.side / 2, TOP - 27, "center");
  brush.context.save();
  brush.context.rotate(-Math.PI / 2);
  brush.text(COMMUNICATION.sourceAxis, -TOP - grid.side / 2, grid.left - widest - 20, "center");
  brush.context.restore();
}

function paintCell(brush: Brush, grid: Grid, cell: HeatCell, scale: HeatScale): void {
  const { x, y } = grid.corner(cell);
  const { fill, ink } = heatColours(scale, cell.worst);
  const side = grid.cell - (grid.cell < MIN_CELL_WITH_GAP ? 0 : 1);
  brush.use(fill);
  brush.box(x, y, side, side);
  if (side < 24) return;
  const text = cellText(cell.worst, scale);
  if (brush.context.measureText(text).width > side - 3) return;
  brush.use(ink);
  brush.text(text, x + side / 2, y + side / 2, "center");
}

/** Bandwidths all have the legend's unit, and so fit smaller cells. */
function cellText(link: Link, { measure }: HeatScale): string {
  if (measure === "transport") return link.transport;
  return measure === "gb_per_s" ? speedText(link[measure]) : QUANTITY_TEXT[measure](link[measure]);
}

function paintMarks(brush: Brush, grid: Grid, cells: HeatCell[], colour: string, reach: number) {
  brush.use(colour);
  for (const { x, y } of cells.map((cell) => grid.corner(cell))) {
    const side = grid.cell - 1 + 2 * reach;
    brush.outline(x - reach, y - reach, side, side, reach ? 1 : 2);
  }
}

function CellTip({ cell: { worst, count } }: { cell: HeatCell }) {
  const { measures } = COMMUNICATION;
  return (
    <Tip
      title={COMMUNICATION.link(worst.source, worst.target)}
      remark={count > 1 && COMMUNICATION.worstOf(count)}
    >
      <Fact term={measures.transport}>{worst.transport}</Fact>
      {(["gb_per_s", "bytes", "dur_ns"] as const).map((quantity) => (
        <Fact key={quantity} term={measures[quantity]}>
          {QUANTITY_TEXT[quantity](worst[quantity])}
        </Fact>
      ))}
    </Tip>
  );
}
