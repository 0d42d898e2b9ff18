// Every tab formats times and sizes with these functions.

import { formatCount } from "../../shared/format";

function scaled(value: number, step: number, units: string[]): string {
  let unit = 0;
  for (; Math.abs(value) >= step && unit + 1 < units.length; value /= step) unit++;
  return `${value.toFixed(unit === 0 ? 0 : Math.abs(value) < 100 ? 2 : 1)} ${units[unit]}`;
}

/** Uses the same digits as the command line: "812 ns", "4.31 µs", "129.9 ms". */
export const formatDuration = (ns: number): string => scaled(ns, 1000, ["ns", "µs", "ms", "s"]);

export const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export const formatBytes = (bytes: number): string => scaled(bytes, 1024, BYTE_UNITS);

/** Formats a time to the nanosecond: "1,204.007 350 ms". */
export function formatMoment(ns: number): string {
  const whole = Math.abs(Math.round(ns));
  const fraction = String(whole % 1e6).padStart(6, "0");
  const ms = formatCount(Math.floor(whole / 1e6));
  return `${ns < 0 ? "-" : ""}${ms}.${fraction.slice(0, 3)} ${fraction.slice(3)} ms`;
}
