import type { ComponentChild } from "preact";
import type { Session } from "../../shell/session";
import type { Overrides } from "../../table/columns";
import { type Order, RemoteTable, type RemoteTableProps } from "../../table/remote-table";

interface Props extends RemoteTableProps {
  /** The default is the label. */
  heading?: ComponentChild;
  footnote?: string;
  /** The key under which the address keeps the user's order. */
  sortKey?: string;
}

/** Shows a table in a panel whose title shares a line with the table's tools. */
export function TablePanel({ heading, footnote, sortKey, tools, ...table }: Props) {
  const { session, label } = table;
  const order = sortKey && {
    sort: orderSetting(session, sortKey),
    onSort: (order: Order | null) => session.set({ [sortKey]: orderText(order) }),
  };
  return (
    <section class="panel" aria-label={label}>
      <RemoteTable
        {...table}
        {...order}
        tools={
          <>
            {heading ?? <h2>{label}</h2>}
            {tools}
          </>
        }
      />
      {footnote && (
        <p class="footnote" role="status">
          {footnote}
        </p>
      )}
    </section>
  );
}

export function orderSetting(session: Session, key: string): Order | null {
  const text = session.setting(key);
  return text ? { column: text.replace(/^-/, ""), descending: text.startsWith("-") } : null;
}

export function orderText(order: Order | null): string | null {
  return order && `${order.descending ? "-" : ""}${order.column}`;
}

export function hidden(...columns: string[]): Overrides {
  return Object.fromEntries(columns.map((name) => [name, { hide: true }]));
}

export function withWidths(columns: Overrides, widths: Record<string, number>): Overrides {
  const sized = Object.entries(widths).map(([name, width]) => [name, { ...columns[name], width }]);
  return { ...columns, ...Object.fromEntries(sized) };
}
