// Decides which time range to request, and whether an earlier answer is still good enough.

import type { Span } from "../../api/timeline";
import { lengthOf } from "../../shell/spans";

/** An answer reaches this share of the view beyond each of its sides. */
const MARGIN = 0.25;
/** The next answer is requested while this much of the margin is left. */
const MIN_MARGIN = 0.05;
const WIDEST_PIXELS = 16_384;

export function withMargins(span: Span, margin = MARGIN): Span {
  const extra = lengthOf(span) * margin;
  return { from_ns: span.from_ns - extra, to_ns: span.to_ns + extra };
}

export function widthWithMargins(width: number): number {
  return Math.min(WIDEST_PIXELS, Math.ceil(width * (1 + 2 * MARGIN)));
}

/** Returns whether a span requested `withMargins` covers `view`, at the same scale. */
export function serves(asked: Span, view: Span): boolean {
  const needed = withMargins(view, MIN_MARGIN);
  const stretch = lengthOf(asked) / lengthOf(withMargins(view));
  return (
    Math.abs(stretch - 1) < 0.01 && asked.from_ns <= needed.from_ns && asked.to_ns >= needed.to_ns
  );
}
