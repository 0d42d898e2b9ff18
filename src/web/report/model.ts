// A result with names for the fields that the JSON packs into arrays, and numbers for its words.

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
  /** Mine, then the golden's if it differs. */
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

/** For ordering errors: NaN is as bad as it gets. */
export function severity(error: number): number {
  return Number.isNaN(error) ? Infinity : error;
}

/** The number in a cell of the CSV. There `nan` is a value, and `NaN` means "not computed". */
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
  const [tensor, opType, golden, myType, goldenType, shape, error, operator, note, cells] = packed;
  const types = goldenType && goldenType !== myType ? `${myType || "–"} / ${goldenType}` : myType;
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
