// Two nodes' items laid beside each other, and how far their statistics are apart.

import { grouped } from "../../shared/grouped";
import { clamp } from "../../shared/numbers";
import type { Statistic, Value } from "./details";
import type { Status } from "./status";

export interface ItemRow {
  target: Value | null;
  golden: Value | null;
  /** "-" for an item that is only shown. */
  status: Status;
  reasons: string[];
  /** See `Pair`. */
  metrics?: (number | string)[] | undefined;
}

export interface Comparison {
  status: Status;
  /** The largest error of the outputs; null if there is none to measure. */
  error: number | null;
  rows: ItemRow[];
}

const LARGEST_FINITE = new Map([
  ["float16", 65504],
  ["bfloat16", 3.3895313892515355e38],
  ["float32", 3.4028234663852886e38],
]);

export const plainDtype = (dtype: string): string => dtype.toLowerCase().replace(/^torch\./, "");

/** A row for each target item, with the golden item at the same position of the same group. */
export function pairValues(target: Value[], golden: Value[]): ItemRow[] {
  const waiting = grouped([...golden].reverse(), ({ group }) => group);
  return target.map((value) => {
    const partner = waiting.get(value.group)?.pop() ?? null;
    return { target: value, golden: partner, status: "p", reasons: [] };
  });
}

/** Null where either side lacks the statistic. */
export function relativeError({ target, golden }: ItemRow, statistic: Statistic): number | null {
  const [mine, theirs] = [target?.[statistic] ?? null, golden?.[statistic] ?? null];
  if (mine === null || theirs === null) return null;
  return mine === theirs ? 0 : Math.abs((mine - theirs) / theirs);
}

export const normError = (row: ItemRow): number => relativeError(row, "norm") || 0;

export const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

export function hasNonFiniteExtreme({ max, min }: Value): boolean {
  return [max, min].some((extreme) => extreme !== null && !Number.isFinite(extreme));
}

/** The largest error of the output and gradient tensors, from their statistics. */
export function outputError(rows: ItemRow[]): number | null {
  const errors = rows.flatMap((row) => {
    const { target, golden } = row;
    if (target?.kind !== "tensor" || golden?.kind !== "tensor") return [];
    if (target.group !== "output" && target.group !== "gradient") return [];
    const fitted = withinRangeOf(target.dtype, golden);
    const wasCut = !Object.is(fitted.max, golden.max) || !Object.is(fitted.min, golden.min);
    return [Math.max(wasCut ? 0 : normError(row), extremesError(target, fitted))];
  });
  return errors.length > 0 ? largest(errors) : null;
}

/** A mask holds its type's least number, so float32's against float16's is no error. */
function withinRangeOf(dtype: string, value: Value): Value {
  const limit = LARGEST_FINITE.get(plainDtype(dtype)) ?? Infinity;
  const cut = (extreme: number | null) =>
    extreme !== null && Number.isFinite(extreme) ? clamp(extreme, -limit, limit) : extreme;
  return { ...value, max: cut(value.max), min: cut(value.min) };
}

function extremesError(target: Value, golden: Value): number {
  if (hasNonFiniteExtreme(target) !== hasNonFiniteExtreme(golden)) return Infinity;
  if (hasNonFiniteExtreme(target)) return 0;
  if (target.max === null || target.min === null) return 0;
  if (golden.max === null || golden.min === null) return 0;
  const isZero = ({ max, min }: Value) => max === 0 && min === 0;
  if (isZero(target) !== isZero(golden)) return Infinity;
  const distance = Math.max(Math.abs(target.max - golden.max), Math.abs(target.min - golden.min));
  return distance && distance / Math.max(Math.abs(golden.max), Math.abs(golden.min));
}
