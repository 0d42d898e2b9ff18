import type { Slice, Span } from "../api/timeline";

export const lengthOf = (span: Span): number => span.to_ns - span.from_ns;

export const middleOf = (span: Span): number => span.from_ns + lengthOf(span) / 2;

export function between(one: number, other: number): Span {
  return { from_ns: Math.min(one, other), to_ns: Math.max(one, other) };
}

export function around(middle: number, length: number): Span {
  return { from_ns: middle - length / 2, to_ns: middle + length / 2 };
}

export function moved(span: Span, by_ns: number): Span {
  return { from_ns: span.from_ns + by_ns, to_ns: span.to_ns + by_ns };
}

export function joined(one: Span, other: Span): Span {
  return {
    from_ns: Math.min(one.from_ns, other.from_ns),
    to_ns: Math.max(one.to_ns, other.to_ns),
  };
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.from_ns <= inner.from_ns && inner.to_ns <= outer.to_ns;
}

export function spanOf({ start_ns, dur_ns }: Pick<Slice, "start_ns" | "dur_ns">): Span {
  return { from_ns: start_ns, to_ns: start_ns + dur_ns };
}
