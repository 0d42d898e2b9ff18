import { useMemo } from "preact/hooks";
import { Badge, Panel } from "../../../shared/controls";
import type { Column } from "../../../shared/table/columns";
import { BarCell, Table } from "../../../shared/table/table";
import { COMMUNICATION } from "../../strings/communication";
import { findingDetail, findingText } from "../parts/cluster-text";
import { Remark } from "../parts/controls";
import type { HeatScale } from "./heat-scale";
import { type Link, QUANTITY_TEXT, type Quantity } from "./links";

interface Props {
  links: Link[];
  /** The number of links before filtering. */
  unfiltered: number;
  scale: HeatScale;
  selected: Link | undefined;
  onSelect: (link: Link) => void;
}

export function LinkList({ links, unfiltered, scale, selected, onSelect }: Props) {
  const columns = useMemo(() => linkColumns(scale), [scale]);
  const finding = selected?.finding;
  return (
    <Panel
      title={COMMUNICATION.links}
      tools={<Remark text={COMMUNICATION.shownLinks(links.length, unfiltered)} />}
    >
      <Table
        label={COMMUNICATION.links}
        items={links}
        columns={columns}
        selected={selected && links.indexOf(selected)}
        followsSelection
        onSelect={(position) => links[position] && onSelect(links[position])}
        empty={COMMUNICATION.noMatches}
      />
      {finding && (
        <p class="footnote" data-tone="bad" role="status">
          {findingText(finding)} <span class="muted">({findingDetail(finding)})</span>
        </p>
      )}
    </Panel>
  );
}

function linkColumns({ measure, most }: HeatScale): Column<Link>[] {
  const end = (title: string, key: (link: Link) => number): Column<Link> => ({
    title,
    key,
    width: 60,
    numeric: true,
    firstDirection: "ascending",
  });
  const quantity = (name: Quantity): Column<Link> => ({
    title: COMMUNICATION.measures[name],
    width: 92,
    grows: true,
    numeric: true,
    key: (link) => link[name],
    cell: (link) => (
      <BarCell
        text={QUANTITY_TEXT[name](link[name])}
        share={name === measure ? link[name] / (most || 1) : 0}
        series={1}
      />
    ),
  });
  return [
    end(COMMUNICATION.source, (link) => link.source),
    end(COMMUNICATION.target, (link) => link.target),
    {
      title: COMMUNICATION.measures.transport,
      width: 110,
      key: (link) => link.transport,
      cell: ({ transport, finding }) => (
        <>
          {transport} {finding && <Badge tone="bad">{COMMUNICATION.slow}</Badge>}
        </>
      ),
    },
    quantity("gb_per_s"),
    quantity("bytes"),
    quantity("dur_ns"),
  ];
}
