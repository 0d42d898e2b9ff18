import type { Column } from "../shared/table/columns";
import { cellNumber, type Model, type Row, severity } from "./model";
import { ErrorCell, HINTS, MarkedName } from "./operator-parts";

/** The CSV's names are several times as wide as their numbers. */
const SHORT_TITLES = new Map([
  ["CosineSimilarity", "Cosine"],
  ["MaxAbsoluteError", "Max abs"],
  ["AccumulatedRelativeError", "Sum rel"],
  ["RelativeEuclideanDistance", "Rel distance"],
  ["KullbackLeiblerDivergence", "KL"],
  ["StandardDeviation", "Mean; std"],
  ["MeanAbsoluteError", "Mean abs"],
  ["RootMeanSquareError", "RMSE"],
  ["MaxRelativeError", "Max rel"],
  ["MeanRelativeError", "Mean rel"],
]);

export function tensorColumns(model: Model): Column<Row>[] {
  const text = (title: string, read: (row: Row) => string, most: number): Column<Row> => ({
    title,
    width: fittingWidth(title, model.rows, read, most),
    key: read,
  });
  const hasNotes = model.rows.some((row) => row.error !== null && row.note);
  return [
    {
      ...text("Tensor", (row) => row.tensor, 340),
      grows: true,
      cell: (row, position) => <TensorName model={model} row={row} position={position} />,
    },
    text("Type", (row) => row.opType, 150),
    text("Shape", (row) => row.shape, 160),
    {
      title: "Error",
      hint: HINTS.error,
      width: 110,
      numeric: true,
      key: ({ error }) => (error === null ? null : severity(error)),
      cell: ({ error }) => <ErrorCell model={model} error={error} series={1} />,
      remark: ({ error, note }) => (error === null ? note : ""),
    },

    ...model.columns.map((name, index) => metricColumn(model, name, index)),
    text("Data types", (row) => row.types, 170),
    { ...text("Golden", (row) => row.golden, 340), grows: true },
    ...(hasNotes ? [text("Note", (row) => row.note, 340)] : []),
  ];
}

/** Only the tensor that gave a marked operator its error carries the mark. */
function TensorName({ model, row, position }: { model: Model; row: Row; position: number }) {
  const gaveError = model.operators[row.operator ?? -1]?.row === position;
  return <MarkedName model={model} operator={gaveError ? row.operator : null} name={row.tensor} />;
}

function metricColumn({ rows }: Model, name: string, index: number): Column<Row> {
  const title = SHORT_TITLES.get(name) ?? name;
  const cell = (row: Row) => row.cells[index] ?? "";
  const common = {
    title,
    hint: name,
    width: fittingWidth(title, rows, cell, name === "StandardDeviation" ? 240 : 130),
    cell,
  };
  if (!rows.some((row) => cellNumber(cell(row)) !== null)) {
    return { ...common, firstDirection: "descending", key: (row) => textKey(cell(row)) };
  }
  // The first click brings the worst to the top, and NaN is worse than any number.
  const lowIsBad = name === "CosineSimilarity";
  const key = (row: Row) => {
    const value = cellNumber(cell(row));
    return Number.isNaN(value) ? (lowIsBad ? -Infinity : Infinity) : value;
  };
  return { ...common, numeric: true, firstDirection: lowIsBad ? "ascending" : "descending", key };
}

const textKey = (cell: string) => (cell === "NaN" ? null : cell);

/**
 * The width is estimated from the number of characters, since measuring 100,000 cells would take
 * seconds.
 */
function fittingWidth(title: string, rows: Row[], read: (row: Row) => string, most: number) {
  const longest = rows.reduce(
    (length, row) => Math.max(length, read(row).length),
    title.length + 1,
  );
  return Math.min(most, Math.ceil(longest * 7.4) + 18);
}
