// Fetches the rows of one table in one order, a page at a time as they come into view.

import { Observable } from "../../shared/observable";
import type { Cell, TablePage, TableRequest, TableSource } from "../api/tables";
import type { Place } from "../api/timeline";
import type { Session } from "../shell/session";

export type ColumnInfo = TablePage["columns"][number];

/** The column is given by name, because the columns are unknown until the first answer. */
export interface Order {
  column: string;
  descending: boolean;
  /** Tells apart columns with the same name, which SQL may return. */
  index?: number;
}

export interface Query {
  source: TableSource;
  hidePython: boolean;
  order: Order | null;
}

const PAGE_ROWS = 200;
const KEPT_PAGES = 30;
/** The server returns at most this many rows at once. */
export const MAX_ROWS = 20_000;

const pageOf = (line: number) => Math.floor(line / PAGE_ROWS);

export function indexOfOrder(columns: ColumnInfo[], order: Order | null): number {
  if (order?.index !== undefined && columns[order.index]?.name === order.column) return order.index;
  return columns.findIndex(({ name }) => name === order?.column);
}

export class RemoteRows extends Observable {
  /** The first answer, which describes the whole table. */
  head: TablePage | null = null;
  /** The server's error message. */
  problem: string | null = null;
  isCancelled = false;
  private readonly pages = new Map<number, TablePage>();
  private wanted = [0];
  /** The name of the running request. There is at most one, so fast scrolling queues nothing. */
  private job: string | null = null;

  /** If `columns` are known, no extra request is needed to find the sort column. */
  constructor(
    private readonly session: Session,
    readonly query: Query,
    private columns: ColumnInfo[] | null,
  ) {
    super();
  }

  get isSettled(): boolean {
    return this.head !== null || this.problem !== null || this.isCancelled;
  }

  /** Returns undefined until the row has arrived. */
  row(line: number): { cells: Cell[]; place: Place | null } | undefined {
    const page = this.pages.get(pageOf(line));
    const cells = page?.rows[line % PAGE_ROWS];
    return cells && { cells, place: page.places[line % PAGE_ROWS] ?? null };
  }

  /** Fetches the rows from `first` up to `end`, in place of any that were wanted before. */
  want(first: number, end: number): void {
    this.wanted = [];
    for (let page = pageOf(first); page <= pageOf(Math.max(first, end - 1)); page++)
      this.wanted.push(page);
    void this.fetchWanted();
  }

  /** Also stops the server's work. */
  cancel(): void {
    this.isCancelled = true;
    // A server that cannot be reached has nothing to stop.
    if (this.job) this.session.client.ask("cancel", { job: this.job }).catch(() => {});
    this.changed();
  }

  firstRows(): Promise<TablePage> {
    return this.session.client.ask("table", { ...this.request(), limit: MAX_ROWS });
  }

  csv(): Promise<Blob> {
    return this.session.client.csv(this.request());
  }

  private request(): TableRequest & { hide_python: boolean } {
    const { source, hidePython, order } = this.query;
    const column = indexOfOrder(this.columns ?? [], order);
    const sort = order && column >= 0 ? { column, descending: order.descending } : undefined;
    return { source, sort, hide_python: hidePython };
  }

  private async fetchWanted(): Promise<void> {
    const missing = this.wanted.find((page) => !this.pages.has(page));
    if (missing === undefined || this.job || this.problem !== null || this.isCancelled) return;
    // The name is random, because other windows may use the same server.
    const job = Math.random().toString(36).slice(2);
    this.job = job;
    try {
      await this.fetchPage(missing, job);
    } catch (error) {
      if (this.isCancelled) return;
      this.problem = this.session.noteFailure(error);
      if (this.problem === null) return;
    } finally {
      this.job = null;
    }
    this.changed();
    await this.fetchWanted();
  }

  private async fetchPage(number: number, job: string): Promise<void> {
    const request = this.request();
    const range = { offset: number * PAGE_ROWS, limit: PAGE_ROWS };
    const page = await this.session.client.ask("table", { ...request, ...range, job });
    this.columns = page.columns;
    const isInOrder = this.request().sort?.column === request.sort?.column;
    if (this.isCancelled || !isInOrder) return;
    this.head ??= page;
    this.pages.set(number, page);
    const [oldest = 0] = this.pages.keys();
    if (this.pages.size > KEPT_PAGES) this.pages.delete(oldest);
  }
}
