/** JSON cannot hold a number that is not finite, so such numbers are strings. */
export type Real = number | "nan" | "inf" | "-inf";

const NOT_FINITE = { nan: Number.NaN, inf: Infinity, "-inf": -Infinity };

export const toNumber = (real: Real): number =>
  typeof real === "number" ? real : NOT_FINITE[real];

export const toNumberOrNull = (real: Real | null = null): number | null =>
  real === null ? null : toNumber(real);
