// This sortable table renders only the rows in view, so its cost does not grow with its length.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Column, nextSort, type Sort, sortedPositions } from "./columns";
import { Grid, GridCell, GridRow, titleIfCut } from "./grid";
import { type RowWindow, useRowWindow } from "./use-row-window";

/** `items`, `columns`, `keep` and `sort` must keep their identity, or the rows are sorted again. */
interface TableProps<Item> {
  label: string;
  items: Item[];
  columns: Column<Item>[];
  /** Says whether the item at a position is shown. By default all are. */
  keep?: (position: number) => boolean;
  initialSort?: Sort;
  /** With `onSort`, the owner keeps the order. */
  sort?: Sort | null;
  onSort?: (sort: Sort | null) => void;
  /** A position in `items`. */
  selected?: number | null;
  onSelect?: (position: number) => void;
  /** If set, the table scrolls to a selection that was made elsewhere. */
  followsSelection?: boolean;
  /** This is shown in place of rows. */
  empty: string;
}

export function Table<Item>(props: TableProps<Item>) {
  const { items, columns, keep, selected, onSelect, initialSort = null } = props;
  const own = useState(initialSort);
  const [sort = null, setSort] = props.onSort ? [props.sort, props.onSort] : own;
  const sorted = useMemo(() => sortedPositions(items, columns, sort), [items, columns, sort]);
  const lines = useMemo(() => (keep ? sorted.filter(keep) : sorted), [sorted, keep]);
  const selectedLine = useMemo(() => lines.indexOf(selected ?? -1), [lines, selected]);
  const view = useRowWindow(lines.length);

  useLayoutEffect(() => view.scrollTo(0), [lines]);
  useLayoutEffect(() => {
    if (props.followsSelection && selectedLine >= 0 && view.height > 0) view.reveal(selectedLine);
  }, [selected, view.height > 0]);

  function onKeyDown(event: KeyboardEvent): void {
    const line = view.lineAfterKey(event.key, selectedLine);
    if (line === undefined || !onSelect) return;
    event.preventDefault();
    view.reveal(line);
    onSelect(lines[line] ?? 0);
  }

  return (
    <Grid
      label={props.label}
      columns={columns}
      view={view}
      sort={sort}
      onSort={(column) => setSort(nextSort(columns, column, sort, initialSort))}
      onKeyDown={onKeyDown}
      notice={lines.length === 0 && <p class="empty">{props.empty}</p>}
    >
      {lines.slice(view.first, view.end).map((position, index) => (
        <Line
          key={position}
          table={props}
          view={view}
          position={position}
          line={view.first + index}
        />
      ))}
    </Grid>
  );
}

interface LineProps<Item> {
  table: TableProps<Item>;
  position: number;
  line: number;
  view: RowWindow;
}

function Line<Item>(props: LineProps<Item>) {
  const { items, columns, selected, onSelect } = props.table;
  const { position } = props;
  const item = items[position];
  if (item === undefined) return null;
  const remarkAt = columns.findIndex((column) => column.remark?.(item));
  const filled = remarkAt < 0 ? columns : columns.slice(0, remarkAt);
  return (
    <GridRow
      view={props.view}
      line={props.line}
      isSelected={onSelect && position === selected}
      onClick={() => onSelect?.(position)}
    >
      {filled.map((column, index) => (
        <GridCell key={index} column={column}>
          {(column.cell ?? column.key)(item, position)}
        </GridCell>
      ))}
      {remarkAt >= 0 && (
        <td
          class="remark"
          colSpan={columns.length - remarkAt}
          style={{ gridColumn: `${remarkAt + 1} / -1` }}
          onMouseEnter={titleIfCut}
        >
          {columns[remarkAt]?.remark?.(item)}
        </td>
      )}
    </GridRow>
  );
}

/** Shows a number over a bar that fills `share` of its cell. */
export function BarCell(props: { text: string; share: number; series: 1 | 2 }) {
  return (
    <span class="bar-cell" data-series={props.series} style={{ "--share": props.share }}>
      {props.text}
    </span>
  );
}
