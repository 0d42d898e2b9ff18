// This table has every row of the result, with its filters.

import { useMemo, useRef } from "preact/hooks";
import { Chip, Clipped, Panel } from "../shared/controls";
import { formatCount } from "../shared/format";
import { useSearchKey } from "../shared/hooks";
import { Table } from "../shared/table/table";
import type { Model } from "./model";
import { queryTest, type RowFilter, searchTexts, subsetsOf } from "./row-filter";
import { tensorColumns } from "./tensor-columns";

interface Props {
  model: Model;
  selected: number;
  onSelect: (row: number) => void;
  filter: RowFilter;
  onFilter: (filter: RowFilter) => void;
}

export function TensorTable({ model, selected, onSelect, filter, onFilter }: Props) {
  const columns = useMemo(() => tensorColumns(model), [model]);
  const subsets = useMemo(() => subsetsOf(model), [model]);
  const textOf = useMemo(() => searchTexts(model.rows), [model]);
  const { keep, count } = useMemo(() => {
    const members = subsets.find(({ id }) => id === filter.subset)?.rows ?? [];
    const matches = queryTest(filter.query, model, textOf);
    const kept = model.rows.map(() => false);
    for (const at of members) kept[at] = matches(at);
    return { keep: (at: number) => kept[at] === true, count: kept.filter(Boolean).length };
  }, [model, filter]);

  const tools = (
    <>
      <FilterBox query={filter.query} onQuery={(query) => onFilter({ ...filter, query })} />
      <div class="buttons">
        {subsets.map(({ id, label, rows }) => (
          <Chip
            key={id}
            pressed={id === filter.subset}
            onClick={() => onFilter({ ...filter, subset: id })}
          >
            <Clipped text={label} />
            <span class="muted">{formatCount(rows.length)}</span>
          </Chip>
        ))}
      </div>
      <output class="muted trailing">
        {formatCount(count)} of {formatCount(model.rows.length)}
      </output>
    </>
  );
  return (
    <div class="tensors" style={{ "--rows": model.rows.length }}>
      <Panel title="Tensors" tools={tools}>
        <Table
          label="Tensors"
          items={model.rows}
          columns={columns}
          keep={keep}
          followsSelection
          selected={selected}
          onSelect={onSelect}
          empty="No tensor matches the filter."
        />
      </Panel>
    </div>
  );
}

function FilterBox({ query, onQuery }: { query: string; onQuery: (query: string) => void }) {
  const input = useRef<HTMLInputElement>(null);
  useSearchKey(() => input.current?.focus());
  return (
    <input
      ref={input}
      type="search"
      class="field"
      aria-label="Filter tensors"
      title="Key /. Words, and conditions on the start of a column's name; all must hold."
      placeholder="Filter: conv error>0.01 cos<0.99"
      spellcheck={false}
      value={query}
      onInput={(event) => onQuery(event.currentTarget.value)}
    />
  );
}
