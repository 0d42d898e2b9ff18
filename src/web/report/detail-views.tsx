// These views look inside one tensor: how large its errors are, in which channels, and at which
// elements.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { BarChart } from "../shared/chart/bar-chart";
import { formatNumber } from "../shared/format";
import { toNumber } from "../shared/real";
import type { Column } from "../shared/table/columns";
import { Table } from "../shared/table/table";
import { channelBars, channelSummary } from "./channel-bars";
import type { Detail } from "./data";
import { histogramBars, histogramSummary } from "./histogram-bars";
import { severity } from "./model";

type Element = Detail["worst"][number];

export function DetailViews({ detail }: { detail: Detail }) {
  const { histogram, channels, axes } = detail;
  const bins = useMemo(() => histogramBars(histogram), [detail]);
  const runs = useMemo(() => channels && channelBars(channels, detail.shape), [detail]);
  const columns = useMemo(() => elementColumns(detail), [detail]);
  return (
    <>
      <View title="Absolute errors" summary={histogramSummary(histogram)}>
        <BarChart {...bins} />
      </View>
      <View title="Error per channel" summary={channelSummary(detail)}>
        {runs?.heights.length ? <BarChart {...runs} /> : <p class="empty">It has no channels.</p>}
      </View>
      <View title="Worst elements" summary={axes && `coordinates in ${axes} order`}>
        <Table
          label="Worst elements"
          items={detail.worst}
          columns={columns}
          empty="No element differs."
        />
      </View>
    </>
  );
}

function View(props: { title: string; summary: string; children: ComponentChildren }) {
  return (
    <section aria-label={props.title}>
      <h4>
        {props.title} <small>{props.summary}</small>
      </h4>
      {props.children}
    </section>
  );
}

function elementColumns({ worst }: Detail): Column<Element>[] {
  const place = ({ coordinates }: Element) => `[${coordinates.join(",")}]`;
  const longest = Math.max(6, ...worst.map((element) => place(element).length));
  type Field = Exclude<keyof Element, "coordinates">;
  const number = (title: string, field: Field, digits: number, width: number): Column<Element> => ({
    title,
    width,
    numeric: true,
    key: (element) => severity(toNumber(element[field])),
    cell: (element) => (
      <span title={String(element[field])}>{formatNumber(toNumber(element[field]), digits)}</span>
    ),
  });
  return [
    { title: "At", width: 20 + longest * 6.5, grows: true, key: place },
    number("Target", "target", 5, 80),
    number("Golden", "golden", 5, 80),
    number("Absolute", "absolute", 3, 78),
    number("Relative", "relative", 3, 78),
  ];
}
