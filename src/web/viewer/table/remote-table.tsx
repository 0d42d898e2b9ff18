// The server sorts and pages this table. It fills a parent that is a flex box or has a height.

import type { ComponentChild, ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { positions } from "../../shared/numbers";
import { nextSort, type Sort } from "../../shared/table/columns";
import { Grid, GridCell, GridRow } from "../../shared/table/grid";
import { ROW_HEIGHT, useRowWindow } from "../../shared/table/use-row-window";
import type { TableSource } from "../api/tables";
import type { Place } from "../api/timeline";
import { TABLE } from "../strings/columns";
import { type Row, rowByName } from "./cells";
import { narrowedToFit, shownColumns } from "./columns";
import { contentOf, copiedRows, drawnCell, type Presentation, Totals } from "./contents";
import { tabSeparated } from "./copy";
import { indexOfOrder, type Order, type RemoteRows } from "./remote-rows";
import { TableBar } from "./table-bar";
import { shapeOf, useRemoteRows } from "./use-remote-rows";

export type { Order, Row };

/** None of these props has to keep its identity between renders. */
export interface RemoteTableProps extends Presentation {
  source: TableSource;
  label: string;
  /** Says why there are no rows, and which option of the profiler would give some. */
  empty: ComponentChildren;
  hidePython?: boolean;
  initialSort?: Order;
  /** With `onSort`, the owner keeps the user's order. Null means `initialSort`. */
  sort?: Order | null;
  onSort?: (order: Order | null) => void;
  /** Called on a click or Enter. By default a row that has a place shows it on the timeline. */
  onRow?: (row: Row, place: Place | null) => void;
  /** By default the row that was last clicked is marked. */
  selected?: (row: Row, place: Place | null) => boolean;
  /** A row to scroll to, by its index in the unsorted table. */
  revealed?: number;
  /** The CSV file's name without its extension. The default is the label. */
  exportName?: string;
  /** A title for totals that count more than the listed rows. */
  totalsTitle?: string;
  /** These go at the start of the bar above the table. */
  tools?: ComponentChildren;
}

/** The cursor is the row that the keys move from. */
const NO_CURSOR = { line: -1, isOpened: false };

export function RemoteTable(props: RemoteTableProps) {
  const { session, source, label, hidePython = false } = props;
  const [order, setOrder] = useOrder(props);
  const { asked, shown } = useRemoteRows(session, { source, hidePython, order });
  const head = shown.problem === null ? shown.head : null;
  const totals = head?.count ? head.totals : null;
  const view = useRowWindow(head?.count ?? 0, totals ? ROW_HEIGHT : 0);
  const [cursor, setCursor] = useState(NO_CURSOR);

  // Columns are not measured again after sorting, or a heading would move under the pointer.
  const layout = JSON.stringify([shown.query.source, head?.columns, head?.count, props.columns]);
  const measured = useMemo(
    () => (head ? shownColumns(session, head, props.columns ?? {}) : []),
    [layout],
  );
  const columns = narrowedToFit(measured, view.width);

  // Rows that were only fetched again, as after parsing, keep their scroll position.
  const isSameQuery = JSON.stringify(asked.query) === JSON.stringify(shown.query);
  useLayoutEffect(() => {
    view.scrollTo(0);
    setCursor(NO_CURSOR);
  }, [JSON.stringify(shown.query)]);
  useLayoutEffect(
    () => (isSameQuery ? asked.want(view.first, view.end) : asked.want(0, 0)),
    [asked, isSameQuery, view.first, view.end, session.epoch],
  );
  useLayoutEffect(() => {
    if (props.revealed !== undefined && head && !order) view.reveal(props.revealed);
  }, [props.revealed, layout]);

  function sortOf(wanted: Order | null): Sort | null {
    const index = indexOfOrder(head?.columns ?? [], wanted);
    const column = columns.findIndex((column) => column.index === index);
    return column < 0
      ? null
      : { column, direction: wanted?.descending ? "descending" : "ascending" };
  }

  function onSort(clicked: number): void {
    const initial = sortOf(props.initialSort ?? null);
    const sort = nextSort(columns, clicked, sortOf(order), initial);
    const column = sort && columns[sort.column];
    const descending = sort?.direction === "descending";
    setOrder(column ? { column: column.name, index: column.index, descending } : null);
  }

  function open(line: number): void {
    const row = shown.row(line);
    setCursor({ line, isOpened: true });
    if (!head || !row) return;
    if (props.onRow) props.onRow(rowByName(head, row.cells), row.place);
    else if (row.place) session.showPlace(row.place);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const line = view.lineAfterKey(event.key, cursor.line);
    if (line !== undefined) {
      view.reveal(line);
      setCursor({ line, isOpened: false });
    } else if (event.key === "Enter" && event.target === event.currentTarget) open(cursor.line);
    else return;
    event.preventDefault();
  }

  function rowAt(line: number): ComponentChild {
    const { cells = [], place = null } = shown.row(line) ?? {};
    const row = head && cells.length > 0 ? rowByName(head, cells) : null;
    const hasCursor = line === cursor.line && !(cursor.isOpened && props.selected);
    const isMarked = hasCursor || Boolean(row && props.selected?.(row, place));
    const isSelected = isMarked || (props.onRow || place ? false : undefined);
    return (
      <GridRow
        key={line}
        view={view}
        line={line}
        isSelected={isSelected}
        onClick={() => open(line)}
      >
        {columns.map((column) => (
          <GridCell key={column.index} column={column}>
            {row && contentOf(props, column, drawnCell(props, column, cells, place), row)}
          </GridCell>
        ))}
      </GridRow>
    );
  }

  return (
    <div class="remote-table">
      <TableBar
        rows={asked}
        exportName={props.exportName ?? label.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}
        asText={(page) => tabSeparated(columns, copiedRows(props, columns, page))}
      >
        {props.tools}
      </TableBar>
      <Grid
        label={label}
        columns={columns}
        view={view}
        sort={sortOf(order)}
        onSort={onSort}
        onKeyDown={onKeyDown}
        isBusy={!asked.isSettled}
        foot={
          totals && (
            <Totals session={session} columns={columns} totals={totals} title={props.totalsTitle} />
          )
        }
        notice={<Notice rows={shown} empty={props.empty} />}
      >
        {positions(view.end - view.first).map((at) => rowAt(view.first + at))}
      </Grid>
    </div>
  );
}

/** The user's order lasts while the table has the same columns. */
function useOrder({ source, initialSort, sort, onSort }: RemoteTableProps) {
  const shape = shapeOf(source);
  const [chosen, setChosen] = useState<{ shape: string; order: Order | null }>();
  const own = chosen?.shape === shape ? chosen.order : null;
  const setOwn = (order: Order | null) => setChosen({ shape, order });
  return [(onSort ? sort : own) ?? initialSort ?? null, onSort ?? setOwn] as const;
}

function Notice({ rows, empty }: { rows: RemoteRows; empty: ComponentChildren }) {
  if (rows.problem !== null) {
    return (
      <p class="empty toned" data-tone="bad" role="alert">
        {rows.problem}
      </p>
    );
  }
  if (rows.head) return rows.head.count === 0 && <p class="empty">{empty}</p>;
  if (rows.isCancelled) return <p class="empty">{TABLE.cancelled}</p>;
  return <p class="empty when-slow">{TABLE.loading}</p>;
}
