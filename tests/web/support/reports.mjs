// Made-up results in the shape of src/web/report/data.ts.

const TYPES = ["Conv2D", "BatchNorm", "Relu", "Add"];
const real = (value) => (Number.isFinite(value) ? value : Number.isNaN(value) ? "nan" : "inf");
const cell = (value) => (Number.isFinite(value) ? value.toFixed(6) : real(value));

export const reportOf = (...results) => ({ version: "1.2.3", results, leading: 0 });

/** A chain of operators with these errors, one tensor each; `fields` replace the result's own. */
export function chain(errors, { nameOf = (index) => `op${index}`, ...fields } = {}) {
  const typeOf = (index) => TYPES[index % TYPES.length];
  const operators = errors.map((error, index) => {
    const inherited = errors[index - 1];
    const introduced = error === inherited ? 0 : Math.max(0, error - (inherited ?? 0));
    const given = inherited === undefined ? null : real(inherited);
    const origins = `layer${index}`;
    return [nameOf(index), typeOf(index), origins, real(error), given, real(introduced), index];
  });
  const rows = errors.map((error, index) => [
    `${nameOf(index)}:output:0`,
    typeOf(index),
    `layer${index}`,
    "float16",
    "float32",
    "[1,16,8,8]",
    real(error),
    index,
    "",
    [cell(Number.isFinite(error) ? 1 - error ** 2 / 2 : Number.NaN), cell(error * 4)],
  ]);
  return {
    name: "",
    target: "dumps/npu",
    golden: "dumps/golden",
    network: "model.json",
    verdict: "none",
    inconclusive: false,
    headline: "No divergence.",
    explanation: "",
    notes: [],
    floor: 2 ** -7,
    firstDivergence: null,
    suspects: [],
    coverage: { compared: rows.length, total: rows.length, causes: [], unreadable: [] },
    gate: null,
    operators,
    columns: ["CosineSimilarity", "MaxAbsoluteError"],
    rows,
    details: [],
    ...fields,
  };
}

export const healthy = (fields) => chain([0, 2e-4, 3e-4, 5e-4], fields);

export function detailOf(row, fields) {
  return {
    row,
    shape: [1, 16, 8, 8],
    axes: "NCHW",
    histogram: { exact: 24, nonFinite: 0, firstExponent: -8, counts: [100, 500, 336, 0, 0, 64] },
    channels: {
      axis: 1,
      width: 1,
      errors: Array.from({ length: 16 }, (_, channel) => (channel === 11 ? 0.2 : 0.004)),
    },
    worst: [
      { coordinates: [0, 11, 3, 7], target: 1.25, golden: 1, absolute: 0.25, relative: 0.25 },
      { coordinates: [0, 11, 2, 5], target: -2.2, golden: -2, absolute: 0.2, relative: 0.1 },
    ],
    ...fields,
  };
}

/** Diverges to 0.05 two fifths of the way along, and a second fault at three quarters makes it 0.4. */
export function twoFaults(count = 40, fields = {}) {
  const [first, second] = [count * 0.4, count * 0.75];
  const errors = Array.from({ length: count }, (_, index) => {
    if (index >= first) return index >= second ? 0.4 : 0.05;
    return index === 0 ? 0 : 4e-4 + 1e-4 * ((first - 1 - index) % 4);
  });
  return chain(errors, {
    verdict: "divergence",
    headline: `The first divergence is op${first}.`,
    firstDivergence: first,
    suspects: [first, second],
    details: [detailOf(first), detailOf(second, { worst: [] })],
    ...fields,
  });
}

/** Adds `count` rows that have no metrics. */
export function withGaps(result, count, cause) {
  const gap = (index) => [`lost${index}`, "Cast", "", "", "", "", null, null, cause, []];
  const rows = [...result.rows, ...Array.from({ length: count }, (_, index) => gap(index))];
  const coverage = { ...result.coverage, total: rows.length, causes: [{ cause, count }] };
  return { ...result, rows, coverage };
}

/** What two files give. */
export function singlePair(fields) {
  const result = chain([0.05], { verdict: null, headline: "The error is 0.05.", network: "" });
  const rows = result.rows.map((row) => row.with(7, null));
  return { ...result, operators: [], rows, details: [detailOf(0)], ...fields };
}
