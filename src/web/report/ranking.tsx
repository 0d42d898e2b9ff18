// This panel ranks operators by the error that they introduced, which finds a second fault behind
// the first.

import { useMemo } from "preact/hooks";
import { Panel } from "../shared/controls";
import type { Column, Sort } from "../shared/table/columns";
import { Table } from "../shared/table/table";
import { type Model, type Operator, severity } from "./model";
import { ErrorCell, HINTS, MarkedName } from "./operator-parts";

interface Props {
  model: Model;
  selected: number | null;
  onSelect: (operator: number) => void;
}

const BY_INTRODUCED: Sort = { column: 2, direction: "descending" };

export function Ranking({ model, selected, onSelect }: Props) {
  const columns = useMemo(() => rankingColumns(model), [model]);
  return (
    <Panel title="Where error is introduced">
      <Table
        label="Operators"
        items={model.operators}
        columns={columns}
        initialSort={BY_INTRODUCED}
        selected={selected}
        onSelect={onSelect}
        empty="No operator was compared."
      />
    </Panel>
  );
}

function rankingColumns(model: Model): Column<Operator>[] {
  return [
    {
      title: "Operator",
      width: 100,
      grows: true,
      key: ({ name }) => name,
      cell: ({ name }, position) => <MarkedName model={model} operator={position} name={name} />,
    },
    { title: "Type", width: 84, key: ({ type }) => type },
    {
      title: "Introduced",
      hint: HINTS.introduced,
      width: 104,
      numeric: true,
      key: ({ introduced }) => severity(introduced),
      cell: ({ introduced }) => <ErrorCell model={model} error={introduced} series={2} />,
    },
    {
      title: "Inherited",
      hint: HINTS.inherited,
      width: 104,
      numeric: true,
      key: ({ inherited }) => (inherited === null ? null : severity(inherited)),
      cell: ({ inherited }) => <ErrorCell model={model} error={inherited} series={1} />,
    },
  ];
}
