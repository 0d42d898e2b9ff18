import type { ComponentChild } from "preact";
import { positionOfLargest } from "../numbers";
import type { Colour } from "../theme";
import type { Axis, Span, Tick } from "./axis";
import type { Painter } from "./painter";
import { Plot } from "./plot";
import { wholeView } from "./view";

export interface Bars {
  label: string;
  /** Positions on `y`. A bar that is no higher than `y.min` is not drawn. */
  heights: number[];
  colours: Colour[];
  y: Axis;
  xTicks: (view: Span, width: number) => Tick[];
  tooltip: (bar: number) => ComponentChild;
}

export function BarChart({ heights, colours, ...rest }: Bars) {
  const base = rest.y.min;
  function paint(painter: Painter): void {
    // Red comes last, so that it shows where bars share a pixel.
    const fills = [...new Set(colours)].sort((a, b) => Number(a === "bad") - Number(b === "bad"));
    for (const fill of fills) {
      const own = heights.map((height, bar) => (colours[bar] === fill ? height : base));
      painter.bars(own, base, fill);
    }
  }
  return (
    <Plot
      {...rest}
      count={heights.length}
      view={wholeView(heights.length)}
      over={paint}
      pick={(first, last) => positionOfLargest(heights, first, last)}
    />
  );
}
