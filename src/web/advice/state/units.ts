import { formatNumber } from "../../shared/format";

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${power === 0 ? bytes : formatNumber(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

export function formatTime(microseconds: number): string {
  if (microseconds < 1000) return `${microseconds.toFixed(1)} µs`;
  return `${formatNumber(microseconds / 1000)} ms`;
}

/** Gives "1×4×20×20" for "float16 [1,4,20,20] NCHW", and "" for a scalar or an unknown shape. */
export function shapeOf(tensor: string): string {
  return /\[(.*)\]/.exec(tensor)?.[1]?.replace(/-\d+/g, "?").replaceAll(",", "×") ?? "";
}
