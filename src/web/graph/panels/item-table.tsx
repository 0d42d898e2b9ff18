// This table shows a node's inputs, parameters and outputs. Each item's target row is above its
// golden row.

import { useState } from "preact/hooks";
import { Badge, Chip } from "../../shared/controls";
import { counted, formatNumber } from "../../shared/format";
import type { Mode } from "../data";
import { type ItemRow, relativeError } from "../state/comparison";
import { STATISTICS, type Statistic, type Value } from "../state/details";
import { SIDES, type SideName } from "../state/module-tree";
import { STATUSES } from "../state/status";

/** An optimizer's call can have a list of every parameter as an argument. */
const SHOWN_AT_FIRST = 200;

/** A span past the last column ends there. */
const EVERY_COLUMN = 20;

const TENSOR_METRICS = [
  ["Cosine", "Cosine similarity"],
  ["EucDist", "Euclidean distance"],
  ["MaxAbsErr", "The largest absolute error"],
  ["MaxRelErr", "The largest relative error"],
  ["< 0.1%", "The share of elements with a relative error under one thousandth"],
  ["< 0.5%", "The share of elements with a relative error under five thousandths"],
] as const;

const TITLES: Record<Statistic, string> = { max: "Max", min: "Min", mean: "Mean", norm: "Norm" };

/** A metric's column spans both rows of an item. */
interface Metric {
  title: string;
  hint: string;
  text: (row: ItemRow) => string;
  /** Returns whether the value is large enough to be highlighted. */
  notable?: (row: ItemRow) => boolean;
}

export function ItemTable({ rows, mode }: { rows: ItemRow[]; mode: Mode }) {
  const [unfolded, setUnfolded] = useState<ItemRow[] | null>(null);
  if (rows.length === 0) return <p class="empty">The dump has no data for this node.</p>;
  const shown = unfolded === rows ? rows : rows.slice(0, SHOWN_AT_FIRST);
  const judged = rows.some(({ status }) => status !== "-");
  const metrics = judged ? metricsFor(rows, mode) : [];
  const columns = { judged, metrics, checksums: mode === "md5" };
  return (
    <>
      <table class="items">
        <Head {...columns} />
        {shown.map((row, at) => (
          <Item key={at} row={row} {...columns} />
        ))}
      </table>
      {shown.length < rows.length && (
        <p class="empty">
          <Chip onClick={() => setUnfolded(rows)}>Show all {counted(rows.length, "item")}</Chip>
        </p>
      )}
    </>
  );
}

interface Columns {
  judged: boolean;
  metrics: Metric[];
  checksums: boolean;
}

function Head({ judged, metrics, checksums }: Columns) {
  return (
    <thead>
      <tr>
        <th>Item</th>
        {judged && <th>Result</th>}
        {metrics.map(({ title, hint }) => (
          <th key={title} class="numeric" title={hint}>
            {title}
          </th>
        ))}
        <th class="side">Side</th>
        <th>Dtype</th>
        <th>Shape</th>
        {checksums && <th>Checksum</th>}
        {STATISTICS.map((statistic) => (
          <th key={statistic} class="numeric">
            {TITLES[statistic]}
          </th>
        ))}
        <th title="requires_grad">Grad</th>
      </tr>
    </thead>
  );
}

function Item({ row, judged, metrics, checksums }: Columns & { row: ItemRow }) {
  const present = SIDES.flatMap((side) => (row[side] ? [{ side, value: row[side] }] : []));
  const span = present.length;
  const names = new Set(present.map(({ value }) => value.suffix.replace(/^\./, "")));
  const { word, tone } = STATUSES[row.status];
  const shared = (
    <>
      <th scope="rowgroup" rowSpan={span}>
        {[...names].join(" / ")}
      </th>
      {judged && <td rowSpan={span}>{word && <Badge tone={tone}>{word}</Badge>}</td>}
      {metrics.map(({ title, text, notable }) => (
        <td key={title} class={notable?.(row) ? "numeric notable" : "numeric"} rowSpan={span}>
          {text(row)}
        </td>
      ))}
    </>
  );
  return (
    <tbody>
      {present.map(({ side, value }, at) => (
        <tr key={side}>
          {at === 0 && shared}
          <ValueCells side={side} value={value} checksums={checksums} />
        </tr>
      ))}
      {row.reasons.length > 0 && (
        <tr>
          <td />
          <td class="reasons toned" data-tone={tone} colSpan={EVERY_COLUMN}>
            {row.reasons.join("; ")}
          </td>
        </tr>
      )}
    </tbody>
  );
}

function ValueCells(props: { side: SideName; value: Value; checksums: boolean }) {
  const { side, value, checksums } = props;
  const isTensor = value.kind === "tensor";
  return (
    <>
      <td class="side muted">{side}</td>
      <td title={value.type}>{isTensor ? value.dtype.replace(/^torch\./, "") : value.type}</td>
      {isTensor ? (
        <>
          <td>{value.shape}</td>
          {checksums && <td>{value.text}</td>}
          {STATISTICS.map((statistic) => (
            <Exact key={statistic} number={value[statistic]} />
          ))}
          <td>{value.requiresGrad === null ? "" : value.requiresGrad ? "yes" : "no"}</td>
        </>
      ) : (
        <td class="scalar" colSpan={STATISTICS.length + (checksums ? 3 : 2)}>
          {value.kind === "null" ? "None" : value.text}
        </td>
      )}
    </>
  );
}

function Exact({ number }: { number: number | null }) {
  if (number === null) return <td />;
  return (
    <td class={Number.isFinite(number) ? "numeric" : "numeric notable"} title={String(number)}>
      {Number.isSafeInteger(number) ? number : formatNumber(number, 6)}
    </td>
  );
}

function metricsFor(rows: ItemRow[], mode: Mode): Metric[] {
  if (mode === "md5") return [];
  if (!rows.some((row) => row.metrics)) return STATISTICS.map(statisticMetric);
  return TENSOR_METRICS.map(([title, hint], at) => ({
    title,
    hint,
    text: ({ metrics, target }) => {
      const metric = target?.kind === "tensor" ? (metrics?.[at] ?? "") : "";
      return typeof metric === "number" ? formatNumber(metric, at === 0 ? 6 : 4) : metric;
    },
  }));
}

function statisticMetric(statistic: Statistic): Metric {
  const errorOf = (row: ItemRow) =>
    row.target?.kind === "tensor" ? relativeError(row, statistic) : null;
  return {
    title: `Δ ${TITLES[statistic]}`,
    hint: `|target − golden| / |golden| of the ${statistic}; bold above 1%`,
    text: (row) => percentage(errorOf(row)),
    notable: (row) => (errorOf(row) ?? 0) > 0.01,
  };
}

function percentage(ratio: number | null): string {
  if (ratio === null) return "";
  return formatNumber(100 * ratio) + (ratio !== 0 && Number.isFinite(ratio) ? "%" : "");
}
