// This file lays the items of two nodes side by side, and measures how far their statistics differ.

import { grouped } from "../../shared/grouped";
import { clamp } from "../../shared/numbers";
import { toNumber } from "../../shared/real";
import type { Statistic, Value } from "./details";
import type { Status } from "./status";

export interface ItemRow {
  target: Value | null;
  golden: Value | null;
  /** An item that is shown but not judged has "-". */
  status: Status;
  reasons: string[];
  /** `Pair` describes them. */
  metrics?: (number | string)[] | undefined;
}

export interface Comparison {
  status: Status;
  /** This is the largest error of the outputs. It is null if there is none to measure. */
  error: number | null;
  rows: ItemRow[];
}

/**
 * Returns a row for each target item, with the golden item at the same position of the same group.
 */
export function pairValues(target: Value[], golden: Value[]): ItemRow[] {
  const waiting = grouped([...golden].reverse(), ({ group }) => group);
  return target.map((value) => {
    const partner = waiting.get(value.group)?.pop() ?? null;
    return { target: value, golden: partner, status: "p", reasons: [] };
  });
}

/** Returns null if either side lacks the statistic. */
export function relativeError({ target, golden }: ItemRow, statistic: Statistic): number | null {
  const [actual, expected] = [target?.[statistic] ?? null, golden?.[statistic] ?? null];
  if (actual === null || expected === null) return null;
  return actual === expected ? 0 : Math.abs((actual - expected) / expected);
}

export const normError = (row: ItemRow): number => relativeError(row, "norm") || 0;

export const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

export function hasNonFiniteExtreme({ max, min }: Value): boolean {
  return [max, min].some((extreme) => extreme !== null && !Number.isFinite(extreme));
}

export const isResult = ({ target }: ItemRow): boolean =>
  target?.group === "output" || target?.group === "gradient";

/** Estimates the error from the statistics. It is null unless both items are tensors. */
export function tensorError(row: ItemRow): number | null {
  const { target, golden } = row;
  if (target?.kind !== "tensor" || golden?.kind !== "tensor") return null;
  const fitted = withinRange(toNumber(target.saturation), golden);
  const wasCut = !Object.is(fitted.max, golden.max) || !Object.is(fitted.min, golden.min);
  return Math.max(wasCut ? 0 : normError(row), extremesError(target, fitted));
}

/** Returns the largest error of the output and gradient tensors. */
export function outputError(rows: ItemRow[]): number | null {
  const errors = rows.filter(isResult).flatMap((row) => tensorError(row) ?? []);
  return errors.length > 0 ? largest(errors) : null;
}

/**
 * A mask holds the least number of its type, so a float32 mask against a float16 one is no error.
 */
function withinRange(limit: number, value: Value): Value {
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
