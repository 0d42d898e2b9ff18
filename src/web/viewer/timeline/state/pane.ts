import { clamp, countPassing } from "../../../shared/numbers";
import { Observable } from "../../../shared/observable";
import type { PaneName } from "./arrangement";
import { ROW_HEIGHT, type Row } from "./rows";
import { selfAndAncestors, type ThreadNode } from "./tree";

/** Says where the slices of one depth of a lane are drawn. */
export interface Anchor {
  /** The distance from the top of the rows. */
  top: number;
  /** False if a collapsed process, rank or host stands in for the lane. */
  isListed: boolean;
}

/** A pane holds rows that scroll. Positions are CSS pixels from the top of the first row. */
export class Pane extends Observable {
  rows: Row[] = [];
  scrollTop = 0;
  /** The height of the visible part. */
  height = 0;
  /** The key of a row to scroll to once it is listed. */
  wantedTop: string | null = null;
  private byKey = new Map<string, Row>();

  constructor(readonly name: PaneName) {
    super();
  }

  get fullHeight(): number {
    const last = this.rows.at(-1);
    return last ? last.top + last.height : 0;
  }

  row(key: string): Row | undefined {
    return this.byKey.get(key);
  }

  rowAt(y: number): Row | undefined {
    return y < 0 ? undefined : this.rows[this.indexAt(y)];
  }

  rowsBetween(top: number, bottom: number): Row[] {
    return this.rows.slice(this.indexAt(top), this.indexAt(bottom) + 1);
  }

  rowsInView(margin = 0): Row[] {
    return this.rowsBetween(this.scrollTop - margin, this.scrollTop + this.height + margin);
  }

  /** Returns null for a lane that is hidden, filtered out or not in this pane. */
  anchorOf(thread: ThreadNode, depth: number): Anchor | null {
    const own = this.row(thread.key);
    if (own) return { top: own.top + (own.isOpen ? depth * ROW_HEIGHT : 0), isListed: true };
    const nearest = selfAndAncestors(thread).flatMap(({ key }) => this.row(key) ?? [])[0];
    return nearest && !nearest.isOpen ? { top: nearest.top, isListed: false } : null;
  }

  /** The row at the top stays there, even if rows above it are added or removed. */
  setRows(rows: Row[]): void {
    const before = this.scrollTop > 0 ? this.rowAt(this.scrollTop) : undefined;
    this.rows = rows;
    this.byKey = new Map(rows.map((row) => [row.node.key, row]));
    const wanted = this.row(this.wantedTop ?? "");
    const after = before && this.row(before.node.key);
    if (wanted) this.scrollTo(wanted.top);
    else if (after) this.place(after.top + Math.min(this.scrollTop - before.top, after.height - 1));
    else this.place(this.scrollTop);
  }

  setHeight(height: number): void {
    this.height = height;
    this.place(this.scrollTop);
  }

  scrollTo(top: number): void {
    this.wantedTop = null;
    this.place(top);
  }

  isInView(top: number): boolean {
    return top >= this.scrollTop && top + ROW_HEIGHT <= this.scrollTop + this.height;
  }

  /** Scrolls just enough for a nearby row. A distant row is placed so that its neighbours show. */
  bringIntoView(top: number): void {
    if (this.isInView(top)) return;
    const nearest = clamp(this.scrollTop, top + ROW_HEIGHT - this.height, top);
    const isNear = this.height > 0 && Math.abs(nearest - this.scrollTop) <= 2 * ROW_HEIGHT;
    this.scrollTo(isNear ? nearest : top - Math.max(this.height / 3, 3 * ROW_HEIGHT));
  }

  private place(top: number): void {
    this.scrollTop = clamp(Math.round(top), 0, Math.max(0, this.fullHeight - this.height));
    this.changed();
  }

  /** Returns the index of the first row that ends below `y`. */
  private indexAt(y: number): number {
    return countPassing(this.rows.length, (at) => (this.rows[at + 1]?.top ?? this.fullHeight) <= y);
  }
}
