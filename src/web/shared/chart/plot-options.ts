// Turns a plot's description into uPlot's options.

import type uPlot from "uplot";
import { colour } from "../theme";
import type { Axis, Span, Tick } from "./axis";
import { CHART_FONT, Painter } from "./painter";

/** Describes a picture of `count` items, at x = 0, 1, and so on. */
export interface Picture {
  count: number;
  view: Span;
  xTicks: (view: Span, width: number) => Tick[];
  y: Axis;
  /** The y of each item, if a line joins them. */
  line?: number[];
  /** Pixels kept free above the plot, for labels. */
  headroom?: number;
  /** These paint below and above the line. */
  under?: (painter: Painter) => void;
  over?: (painter: Painter) => void;
  /** If this is set, dragging selects a span. */
  onView?: (wanted: Span) => void;
}

/** A shorter drag counts as a click. */
export const MIN_DRAG = 5;

/** The options call `picture` for each drawing, so one uPlot can show a changing picture. */
export function plotOptions(picture: () => Picture): Omit<uPlot.Options, "width" | "height"> {
  const range = ({ min, max }: Span): uPlot.Range.MinMax => [min, max];
  const xTicks = (plot: uPlot) => picture().xTicks(picture().view, plot.width);
  return {
    padding: [picture().headroom ?? 8, picture().count > 9999 ? 28 : 16, 0, 0],
    legend: { show: false },
    scales: {
      x: { time: false, range: () => range(picture().view) },
      y: { range: () => range(picture().y) },
    },
    axes: [
      { ...axisOptions(xTicks), size: 24, grid: { show: false } },
      { ...axisOptions(() => picture().y.ticks), size: 54, ticks: { show: false } },
    ],
    series: [{}, { stroke: () => colour("series-1"), width: 1.5, points: { show: false } }],
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: Boolean(picture().onView), y: false, setScale: false, dist: MIN_DRAG },
      bind: { dblclick: () => null },
    },
    hooks: {
      drawAxes: [(plot) => Painter.paint(plot, picture().under)],
      draw: [(plot) => Painter.paint(plot, picture().over)],
      setSelect: [(plot) => takeSelection(plot, picture())],
    },
  };
}

function axisOptions(ticks: (plot: uPlot) => Tick[]): uPlot.Axis {
  return {
    font: CHART_FONT,
    gap: 4,
    stroke: () => colour("muted"),
    grid: { stroke: () => colour("grid"), width: 1 },
    ticks: { stroke: () => colour("hairline"), width: 1, size: 4 },
    // uPlot draws no axis if it finds no step of its own that fits, though we never use that step.
    incrs: [1e12],
    splits: (plot) => ticks(plot).map((tick) => tick.at),
    values: (plot) => ticks(plot).map((tick) => tick.label),
  };
}

function takeSelection(plot: uPlot, { onView }: Picture): void {
  const { left, width } = plot.select;
  if (width < MIN_DRAG) return;
  onView?.({ min: plot.posToVal(left, "x"), max: plot.posToVal(left + width, "x") });
  plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
}
