// A view is the visible part of a chart's x axis. Item i reaches from i - 0.5 to i + 0.5.

import { clamp } from "../numbers";
import type { Span } from "./axis";

const FEWEST_ITEMS = 6;

export const wholeView = (count: number): Span => ({ min: -0.5, max: count - 0.5 });

export const lengthOf = ({ min, max }: Span): number => max - min;

/** Returns the view nearest to `wanted` that stays within the items and shows a few of them. */
export function fitted(wanted: Span, count: number): Span {
  const length = Math.min(count, Math.max(FEWEST_ITEMS, lengthOf(wanted)));
  const min = clamp((wanted.min + wanted.max - length) / 2, -0.5, count - 0.5 - length);
  return { min, max: min + length };
}

/** Makes a span `factor` times as long, while `pivot` stays where it is. */
export function scaled({ min, max }: Span, factor: number, pivot: number): Span {
  return { min: pivot + (min - pivot) * factor, max: pivot + (max - pivot) * factor };
}

export function shifted({ min, max }: Span, distance: number): Span {
  return { min: min + distance, max: max + distance };
}

export function contains({ min, max }: Span, at: number): boolean {
  return at >= min && at <= max;
}

/** Returns the first and last item that reach into `span`. */
export function itemsIn({ min, max }: Span, count: number): [first: number, last: number] {
  return [clamp(Math.round(min), 0, count - 1), clamp(Math.ceil(max - 0.5), 0, count - 1)];
}
