// Filters and sorts the links of a matrix, and assigns them to the cells of a heatmap.

import { formatNumber } from "../../../shared/format";
import { clamp } from "../../../shared/numbers";
import type { Finding, Matrix } from "../../api/cluster";
import { COMMUNICATION } from "../../strings/communication";
import { formatBytes, formatDuration } from "../../strings/units";

export const MEASURES = ["gb_per_s", "bytes", "dur_ns", "transport"] as const;
export type Measure = (typeof MEASURES)[number];
export type Quantity = Exclude<Measure, "transport">;

export interface Link extends Record<Quantity, number> {
  source: number;
  target: number;
  transport: string;
  /** The indices of its two ends in the matrix's ranks. */
  row: number;
  column: number;
  finding: Finding | undefined;
}

export interface LinkFilter {
  measure: Measure;
  /** The limits are in the unit shown beside the filter's fields. */
  least: number | undefined;
  most: number | undefined;
  showsLocal: boolean;
}

/** A window is a square part of the matrix. */
export interface Window {
  row: number;
  column: number;
  count: number;
}

export interface HeatCell {
  row: number;
  column: number;
  worst: Link;
  count: number;
}

/** The bandwidth of a smaller transfer reflects latency, and not the speed of the link. */
const MIN_JUDGED_BYTES = 1e6;
const FILTER_UNITS: Record<Quantity, number> = { gb_per_s: 1, bytes: 2 ** 20, dur_ns: 1e6 };

export const speedText = (gbPerS: number): string =>
  gbPerS > 0 && gbPerS < 0.1 ? "<0.1" : formatNumber(gbPerS);

export const QUANTITY_TEXT: Record<Quantity, (value: number) => string> = {
  gb_per_s: (speed) => COMMUNICATION.bandwidth(speedText(speed)),
  bytes: formatBytes,
  dur_ns: formatDuration,
};

export function linksOf(matrix: Matrix, findings: Finding[]): Link[] {
  const places = new Map(matrix.ranks.map((rank, place) => [rank, place]));
  const slow = new Map(
    findings.flatMap((one) =>
      one.kind === "link" ? [[`${one.source} ${one.target} ${one.transport}`, one]] : [],
    ),
  );
  return matrix.source.map((source, at) => {
    const target = matrix.target[at] ?? 0;
    const transport = matrix.transports[matrix.transport[at] ?? 0] ?? "";
    return {
      source,
      target,
      transport,
      row: places.get(source) ?? 0,
      column: places.get(target) ?? 0,
      bytes: matrix.bytes[at] ?? 0,
      dur_ns: matrix.dur_ns[at] ?? 0,
      gb_per_s: matrix.gb_per_s[at] ?? 0,
      finding: slow.get(`${source} ${target} ${transport}`),
    };
  });
}

/** Slow links come first, because a healthy link of a slower kind may have even less bandwidth. */
export function worstFirst(
  links: Link[],
  { measure, least, most, showsLocal }: LinkFilter,
): Link[] {
  function passes(link: Link): boolean {
    if (link.source === link.target && !showsLocal) return false;
    if (measure === "transport") return true;
    const value = link[measure] / FILTER_UNITS[measure];
    return value >= (least ?? -Infinity) && value <= (most ?? Infinity);
  }
  const isOfSpeed = measure === "gb_per_s" || measure === "transport";
  const tier = (link: Link) =>
    link.finding ? 0 : isOfSpeed && link.bytes < MIN_JUDGED_BYTES ? 2 : 1;
  const badness = (link: Link) => (isOfSpeed ? -link.gb_per_s : link[measure]);
  return links.filter(passes).sort((a, b) => tier(a) - tier(b) || badness(b) - badness(a));
}

/** Returns the nearest window that lies within a matrix of `size` ranks. */
export function windowWithin({ row, column, count }: Window, size: number): Window {
  const fitted = clamp(Math.round(count), Math.min(2, size), size);
  const within = (first: number) => clamp(Math.round(first), 0, size - fitted);
  return { row: within(row), column: within(column), count: fitted };
}

/** Groups links into square cells, keyed by row and column. `links` must have the worst first. */
export function heatCells(links: Link[], window: Window, ranksPerCell: number) {
  const cells = new Map<string, HeatCell>();
  for (const link of links) {
    const [down, across] = [link.row - window.row, link.column - window.column];
    if (Math.min(down, across) < 0 || Math.max(down, across) >= window.count) continue;
    const [row, column] = [Math.floor(down / ranksPerCell), Math.floor(across / ranksPerCell)];
    const cell = cells.get(`${row} ${column}`);
    if (cell) cell.count++;
    else cells.set(`${row} ${column}`, { row, column, worst: link, count: 1 });
  }
  return cells;
}
