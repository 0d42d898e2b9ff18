// A model is a result in which the packed arrays have field names, and words such as "inf" are
// numbers.

import { type LogAxis, logAxis } from "../shared/chart/axis";
import { toNumber, toNumberOrNull } from "../shared/real";
import type { Operator as PackedOperator, Row as PackedRow, Result } from "./data";

export interface Operator {
  name: string;
  type: string;
  origins: string;
  error: number;
  inherited: number | null;
  introduced: number;
  row: number;
}

export interface Row {
  tensor: string;
  opType: string;
  golden: string;
  /** This is the target's type, followed by the golden's if that differs. */
  types: string;
  shape: string;
  error: number | null;
  operator: number | null;
  note: string;
  cells: string[];
}

export interface Model extends Omit<Result, "operators" | "rows"> {
  operators: Operator[];
  rows: Row[];
  /** The chart and every bar in a cell share it, so equal errors look equal. */
  errorAxis: LogAxis;
}

export function toModel(result: Result): Model {
  const operators = result.operators.map(toOperator);
  const rows = result.rows.map(toRow);
  const errors = (operators.length > 0 ? operators : rows).map(({ error }) => error ?? 0);
  return { ...result, operators, rows, errorAxis: logAxis(errors, result.floor) };
}

/** Gives a value to sort errors by, in which NaN is the worst. */
export function severity(error: number): number {
  return Number.isNaN(error) ? Infinity : error;
}

/**
 * Reads the number in a cell of the CSV. There `nan` is a value, and `NaN` means "not computed".
 */
export function cellNumber(cell: string | undefined): number | null {
  if (cell === "nan" || cell === "inf" || cell === "-inf") return toNumber(cell);
  return cell && !Number.isNaN(Number(cell)) ? Number(cell) : null;
}

function toOperator(packed: PackedOperator): Operator {
  const [name, type, origins, error, inherited, introduced, row] = packed;
  return {
    name,
    type,
    origins,
    error: toNumber(error),
    inherited: toNumberOrNull(inherited),
    introduced: toNumber(introduced),
    row,
  };
}

function toRow(packed: PackedRow): Row {
  const [tensor, opType, golden, targetType, goldenType, shape, error, operator, note, cells] =
    packed;
  const types =
    goldenType && goldenType !== targetType ? `${targetType || "–"} / ${goldenType}` : targetType;
  return {
    tensor,
    opType,
    golden,
    types,
    shape,
    error: toNumberOrNull(error),
    operator,
    note,
    cells,
  };
}
