import { clamp } from "../../../shared/numbers";
import { Observable } from "../../../shared/observable";
import type { Span } from "../../api/timeline";
import { around, contains, lengthOf, middleOf, moved } from "../../shell/spans";

const UNDO_STEPS = 100;
/** A fitted span leaves a little room, so that its edges can be seen and dragged. */
const FITTED_SHARE = 0.9;
/** Far from 0 a double is too coarse for 1 ns across the screen. */
const MIN_SHARE_OF_MOMENT = 2 ** -42;

/** Holds the drawn time that is in view. */
export class TimeRange extends Observable {
  /** The whole time that can be shown. */
  extent: Span = { from_ns: 0, to_ns: 1 };
  /** Null shows the whole extent, even when that changes. */
  chosen: Span | null = null;
  /** The width in CSS pixels. */
  width = 1000;
  private readonly history: (Span | null)[] = [];

  get span(): Span {
    return this.chosen ?? this.extent;
  }

  get nsPerPixel(): number {
    return lengthOf(this.span) / this.width;
  }

  get canUndo(): boolean {
    return this.history.some((span) => span !== this.chosen);
  }

  xOf(time: number): number {
    return (time - this.span.from_ns) / this.nsPerPixel;
  }

  timeAt(x: number): number {
    return this.span.from_ns + x * this.nsPerPixel;
  }

  setWidth(width: number): void {
    this.width = Math.max(1, width);
    this.changed();
  }

  setExtent(extent: Span): void {
    this.extent = extent;
    this.changed();
  }

  /** Shows exactly this span, even outside the extent. */
  set(span: Span | null): void {
    this.chosen = span;
    this.changed();
  }

  /** Starts a gesture. `undo` returns to the present view. */
  remember(): void {
    this.history.push(this.chosen);
    if (this.history.length > UNDO_STEPS) this.history.shift();
  }

  undo(): void {
    while (this.history.at(-1) === this.chosen) this.history.pop();
    const last = this.history.pop();
    if (last !== undefined) this.set(last);
  }

  reset(): void {
    this.remember();
    this.set(null);
  }

  /** Shows the span nearest to `span` within the extent. */
  show(span: Span): void {
    const length = this.allowed(lengthOf(span));
    const { from_ns: first, to_ns: last } = this.extent;
    const from_ns = clamp(middleOf(span) - length / 2, first, last - length);
    this.set(length >= lengthOf(this.extent) ? null : { from_ns, to_ns: from_ns + length });
  }

  /** A factor above 1 zooms in. The time at `x` stays where it is. */
  zoom(factor: number, x = this.width / 2): void {
    const length = this.allowed(lengthOf(this.span) / factor);
    const from_ns = this.timeAt(x) - (length * x) / this.width;
    this.show({ from_ns, to_ns: from_ns + length });
  }

  pan(pixels: number): void {
    this.show(moved(this.span, pixels * this.nsPerPixel));
  }

  centre(span: Span): void {
    this.remember();
    this.show(around(middleOf(span), lengthOf(this.span)));
  }

  fit(span: Span, share = FITTED_SHARE): void {
    this.remember();
    this.show(around(middleOf(span), lengthOf(span) / share));
  }

  /** Moves only if it must, and never zooms in. A marker may lie outside the ranks' extent. */
  bringIntoView(span: Span): void {
    if (contains(this.span, span)) return;
    if (!contains(this.extent, span)) {
      this.remember();
      this.set(
        around(middleOf(span), Math.max(lengthOf(span) / FITTED_SHARE, lengthOf(this.span))),
      );
    } else if (lengthOf(span) > lengthOf(this.span)) this.fit(span);
    else this.centre(span);
  }

  private allowed(length: number): number {
    const least = Math.max(1, Math.abs(this.span.to_ns) * MIN_SHARE_OF_MOMENT);
    return Math.min(Math.max(length, least), lengthOf(this.extent));
  }
}
