import { useLayoutEffect, useRef } from "preact/hooks";
import { CHART_FONT } from "../../../shared/chart/painter";
import type { Size } from "../../../shared/geometry";
import { usePixelRatio } from "../../../shared/hooks";
import { useTheme } from "../../../shared/theme";

/** Draws in CSS pixels with the theme's colours, on the screen's own pixels. */
export class Brush {
  private readonly style = getComputedStyle(document.documentElement);

  constructor(
    readonly context: CanvasRenderingContext2D,
    private readonly ratio: number,
  ) {}

  /** `name` is that of a CSS variable. */
  colour(name: string): string {
    return this.style.getPropertyValue(`--${name}`).trim();
  }

  use(name: string): void {
    this.context.fillStyle = this.colour(name);
    this.context.strokeStyle = this.context.fillStyle;
  }

  /** A box is at least one pixel wide and high. */
  box(left: number, top: number, width: number, height: number): void {
    const [x, y] = [this.snap(left), this.snap(top)];
    const [right, bottom] = [this.snap(left + width), this.snap(top + height)];
    this.context.fillRect(x, y, Math.max(1, right - x), Math.max(1, bottom - y));
  }

  /** Draws a line of `weight` just outside the box. */
  outline(left: number, top: number, width: number, height: number, weight: number): void {
    this.box(left - weight, top - weight, width + 2 * weight, weight);
    this.box(left - weight, top + height, width + 2 * weight, weight);
    this.box(left - weight, top, weight, height);
    this.box(left + width, top, weight, height);
  }

  text(text: string, x: number, y: number, align: CanvasTextAlign = "left"): void {
    this.context.textAlign = align;
    this.context.fillText(text, x, y);
  }

  /** Returns `text`, or as much of its start as fits. */
  fitted(text: string, room: number): string {
    const width = this.context.measureText(text).width;
    if (width <= room) return text;
    const kept = Math.floor((text.length * room) / width) - 2;
    return kept > 2 ? `${text.slice(0, kept)}…` : "";
  }

  within(left: number, top: number, width: number, height: number, draw: () => void): void {
    this.context.save();
    this.context.beginPath();
    this.context.rect(left, top, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  private snap(position: number): number {
    return Math.round(position * this.ratio) / this.ratio;
  }
}

/** The canvas is painted again when `paint`, the size or the theme changes. */
export function Canvas({ width, height, paint }: Size & { paint: (brush: Brush) => void }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  const ratio = usePixelRatio();
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    context.canvas.width = Math.round(width * ratio);
    context.canvas.height = Math.round(height * ratio);
    context.scale(ratio, ratio);
    context.font = CHART_FONT;
    context.textBaseline = "middle";
    paint(new Brush(context, ratio));
  }, [paint, width, height, theme, ratio]);
  const onScreen = (length: number) => `${Math.round(length * ratio) / ratio}px`;
  return <canvas ref={canvas} style={{ width: onScreen(width), height: onScreen(height) }} />;
}
