// The grid is the frame of a long table, whether its rows are local or come from the server.

import type { ComponentChildren } from "preact";
import type { Heading, Sort } from "./columns";
import { HEAD_HEIGHT, ROW_HEIGHT, type RowWindow } from "./use-row-window";

interface GridProps {
  label: string;
  columns: Heading[];
  view: RowWindow;
  sort: Sort | null;
  onSort: (column: number) => void;
  onKeyDown: (event: KeyboardEvent) => void;
  /** The rows in view. */
  children: ComponentChildren;
  /** The cells of a row that stays below the others. */
  foot?: ComponentChildren;
  /** This is shown in place of rows. */
  notice: ComponentChildren;
  isBusy?: boolean;
}

export function Grid(props: GridProps) {
  const { columns, view } = props;
  const widths = columnWidths(columns, view.width);
  const footTop = Math.min(HEAD_HEIGHT + view.rowCount * ROW_HEIGHT, view.height - ROW_HEIGHT);
  return (
    <div
      class={view.panned ? "table panned" : "table"}
      ref={view.scroller}
      onScroll={view.onScroll}
    >
      <div style={{ width: `${sum(widths)}px`, height: `${view.scrollHeight}px` }}>
        <div class="table-window" style={{ height: `${view.height}px` }}>
          <table
            style={{ "--columns": widths.map((pixels) => `${pixels}px`).join(" ") }}
            // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA in HTML allows grid on a table
            role="grid"
            tabIndex={0}
            aria-label={props.label}
            aria-rowcount={view.rowCount + 1}
            aria-busy={props.isBusy}
            onKeyDown={props.onKeyDown}
          >
            <Head columns={columns} sort={props.sort} onSort={props.onSort} />
            <tbody style={{ transform: `translateY(${-view.shift}px)` }}>{props.children}</tbody>
            {props.foot && (
              <tfoot style={{ top: `${footTop}px` }}>
                <tr style={{ height: `${ROW_HEIGHT}px` }}>{props.foot}</tr>
              </tfoot>
            )}
          </table>
        </div>
      </div>
      {props.notice}
    </div>
  );
}

interface HeadProps {
  columns: Heading[];
  sort: Sort | null;
  onSort: (column: number) => void;
}

function Head({ columns, sort, onSort }: HeadProps) {
  return (
    <thead>
      <tr aria-rowindex={1} style={{ height: `${HEAD_HEIGHT}px` }}>
        {columns.map((column, index) => (
          <th
            key={index}
            scope="col"
            class={column.numeric ? "numeric" : undefined}
            aria-sort={sort?.column === index ? sort.direction : undefined}
          >
            <button type="button" title={column.hint ?? column.title} onClick={() => onSort(index)}>
              <span class="clip">{column.title}</span>
            </button>
          </th>
        ))}
      </tr>
    </thead>
  );
}

interface RowProps {
  view: RowWindow;
  line: number;
  /** Undefined for a row that cannot be selected. */
  isSelected: boolean | undefined;
  onClick: () => void;
  children: ComponentChildren;
}

export function GridRow({ view, line, isSelected, onClick, children }: RowProps) {
  return (
    <tr
      style={{ height: `${ROW_HEIGHT}px`, top: `${view.topOf(line)}px` }}
      aria-rowindex={line + 2}
      aria-selected={isSelected}
      onClick={onClick}
    >
      {children}
    </tr>
  );
}

export function GridCell({ column, children }: { column: Heading; children: ComponentChildren }) {
  return (
    <td class={column.numeric ? "numeric" : undefined} onMouseEnter={titleIfCut}>
      {children}
    </td>
  );
}

export function titleIfCut({ currentTarget: cell }: { currentTarget: HTMLElement }): void {
  cell.title = cell.scrollWidth > cell.clientWidth ? (cell.textContent ?? "") : "";
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function columnWidths(columns: Heading[], room: number): number[] {
  const spare = Math.max(0, room - sum(columns.map((column) => column.width)));
  const extra = Math.floor(spare / columns.filter((column) => column.grows).length);
  return columns.map((column) => column.width + (column.grows ? extra : 0));
}
