// Draws on a plot in CSS pixels, so that the result is sharp at any pixel ratio.

import type uPlot from "uplot";
import { clamp } from "../numbers";
import { type Colour, colour } from "../theme";
import type { Span } from "./axis";
import { itemsIn, lengthOf } from "./view";

export const CHART_FONT = "11px system-ui, sans-serif";

type Point = [x: number, y: number];

export class Painter {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
  readonly view: Span;
  private readonly context: CanvasRenderingContext2D;

  /** Calls `draw`, and leaves the canvas's state as uPlot expects to find it. */
  static paint(plot: uPlot, draw?: (painter: Painter) => void): void {
    const ratio = plot.ctx.canvas.width / plot.width;
    plot.ctx.save();
    plot.ctx.scale(ratio, ratio);
    plot.ctx.font = CHART_FONT;
    plot.ctx.textBaseline = "middle";
    plot.ctx.textAlign = "left";
    draw?.(new Painter(plot, ratio));
    plot.ctx.restore();
  }

  private constructor(
    private readonly plot: uPlot,
    private readonly ratio: number,
  ) {
    const { left, top, width, height } = plot.bbox;
    this.left = left / ratio;
    this.top = top / ratio;
    this.right = (left + width) / ratio;
    this.bottom = (top + height) / ratio;
    this.view = { min: plot.scales.x?.min ?? 0, max: plot.scales.x?.max ?? 1 };
    this.context = plot.ctx;
  }

  x(value: number): number {
    return this.left + this.plot.valToPos(value, "x");
  }

  y(value: number): number {
    return this.top + this.plot.valToPos(value, "y");
  }

  get itemWidth(): number {
    return (this.right - this.left) / lengthOf(this.view);
  }

  /** Paints a strip of the plot's full height, centred on `x`. */
  column(x: number, width: number, fill: Colour): void {
    this.context.fillStyle = colour(fill);
    this.verticalBar(x - width / 2, x + width / 2, this.top, this.bottom);
  }

  /** Paints a horizontal line across the plot. */
  rule(y: number, stroke: Colour, dash: number[]): void {
    const sharp = this.snap(y) + 0.5;
    this.line([this.left, sharp], [this.right, sharp], stroke, 1, dash);
  }

  line(from: Point, to: Point, stroke: Colour, width: number, dash: number[] = []): void {
    const { context } = this;
    context.strokeStyle = colour(stroke);
    context.lineWidth = width;
    context.setLineDash(dash);
    context.beginPath();
    context.moveTo(...from);
    context.lineTo(...to);
    context.stroke();
    context.setLineDash([]);
  }

  /** Paints dots with a border in the background colour, so that they stand out. */
  dots(centres: Point[], radius: number, fill: Colour): void {
    const { context } = this;
    context.beginPath();
    for (const [x, y] of centres) {
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    context.strokeStyle = colour("surface");
    context.lineWidth = 2;
    context.stroke();
    context.fillStyle = colour(fill);
    context.fill();
  }

  /** Paints a bar from `base` to each height. Bars under two pixels wide merge into the tallest. */
  bars(heights: number[], base: number, fill: Colour, widest = 28): void {
    const [first, last] = itemsIn(this.view, heights.length);
    const perBar = Math.ceil(2 / this.itemWidth);
    const room = perBar * this.itemWidth;
    const width = room < 3 ? room : Math.min(widest, room * 0.8);
    this.context.fillStyle = colour(fill);
    for (let start = first; start <= last; start += perBar) {
      const tallest = Math.max(...heights.slice(start, start + perBar));
      if (tallest <= base) continue;
      const x = this.x(start + (perBar - 1) / 2);
      const top = Math.min(this.y(tallest), this.y(base) - 1);
      this.verticalBar(x - width / 2, x + width / 2, top, this.y(base));
    }
  }

  labelWidth(text: string): number {
    return this.context.measureText(text).width + 10;
  }

  /** Paints text on a background that starts at `x` and is centred on `y`. */
  label(text: string, [x, y]: Point, foreground: Colour, background: Colour): void {
    const { context } = this;
    context.fillStyle = colour(background);
    context.beginPath();
    context.roundRect(x, y - 8, this.labelWidth(text), 16, 3);
    context.fill();
    context.fillStyle = colour(foreground);
    context.fillText(text, x + 5, y + 0.5);
  }

  private verticalBar(left: number, right: number, top: number, bottom: number): void {
    const [from, to] = [left, right].map((x) =>
      this.snap(clamp(x, this.left, this.right)),
    ) as Point;
    this.context.fillRect(from, top, Math.max(1, to - from), bottom - top);
  }

  private snap(position: number): number {
    return Math.round(position * this.ratio) / this.ratio;
  }
}
