// Formats numbers for the pages. The locale is fixed, so that a page reads like the terminal.

const GROUPED = new Intl.NumberFormat("en-US");

export const formatCount = (count: number): string => GROUPED.format(count);

/** Gives "1 tensor" or "1,200 tensors". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounds to `digits` significant digits, and uses an exponent in place of many zeros. */
export function formatNumber(value: number, digits = 3): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "-∞";
  if (value === 0) return "0";
  const rounded = Number(value.toPrecision(digits));
  const magnitude = Math.abs(rounded);
  // Errors get an exponent where the terminal uses one. Longer numbers get it sooner.
  const leastPlain = digits > 3 ? 0.01 : 1e-4;
  if (magnitude < leastPlain || magnitude >= 1e6)
    return value.toExponential(digits - 1).replace("+", "");
  return magnitude >= 10 ** digits ? value.toFixed(0) : value.toPrecision(digits);
}

/** Formats a tick's value without trailing zeros. */
export function formatRound(value: number): string {
  return formatNumber(value)
    .replace(/(\.\d*?)0+(?=e|$)/, "$1")
    .replace(/\.(?=e|$)/, "");
}

/** Never rounds a share to 0% or to 100%. */
export function formatShare(part: number, whole: number): string {
  if (part === 0) return "0%";
  if (part === whole) return "100%";
  const percent = (100 * part) / whole;
  if (percent < 0.1) return "<0.1%";
  return percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

export function formatPowerOfTen(exponent: number): string {
  return exponent >= -2 && exponent <= 3 ? String(Number(`1e${exponent}`)) : `1e${exponent}`;
}
