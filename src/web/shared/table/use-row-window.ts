// Works out which rows of a long table are in view.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../numbers";
import { useSize } from "../use-size";

export const ROW_HEIGHT = 20;
export const HEAD_HEIGHT = 26;

/** Browsers limit an element's height, Firefox to 17 million pixels. Longer tables are scaled. */
const MAX_SCROLL = 8_000_000;

/** Rows are placed from an anchor that seldom moves, since moving a row restyles all its cells. */
const ROWS_PER_ANCHOR = 500;

export type RowWindow = ReturnType<typeof useRowWindow>;

export function useRowWindow(rowCount: number, footHeight = 0) {
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const [panned, setPanned] = useState(false);

  const room = Math.max(0, height - HEAD_HEIGHT - footHeight);
  const overflow = Math.max(0, rowCount * ROW_HEIGHT - room);
  const scrollRatio = Math.max(1, overflow / MAX_SCROLL);
  const offset = clamp(scrollTop * scrollRatio, 0, overflow);
  const first = Math.floor(offset / ROW_HEIGHT);
  const end = Math.min(rowCount, Math.ceil((offset + room) / ROW_HEIGHT));

  const anchor = first - (first % ROWS_PER_ANCHOR);

  function onScroll(): void {
    setScrollTop(scroller.current?.scrollTop ?? 0);
    setPanned(Boolean(scroller.current?.scrollLeft));
  }
  // When rows are removed, the browser scrolls back, but reports that only a frame later.
  useLayoutEffect(onScroll, [rowCount]);

  function scrollTo(rowOffset: number): void {
    scroller.current?.scrollTo({ top: rowOffset / scrollRatio });
    onScroll();
  }

  /** Scrolls as little as possible to a nearby row, and centres a row that is far away. */
  function reveal(line: number): void {
    const top = line * ROW_HEIGHT;
    const nearest = clamp(offset, top + ROW_HEIGHT - room, top);
    if (nearest === offset) return;
    scrollTo(Math.abs(nearest - offset) > room ? top - room / 2 : nearest);
  }

  /** Returns the row that a key moves to from `line`, or from the top if `line` is out of view. */
  function lineAfterKey(key: string, line: number): number | undefined {
    const move = lineMove(key, Math.max(1, Math.floor(room / ROW_HEIGHT)));
    if (move === undefined || rowCount === 0) return undefined;
    const from = line >= first && line < end ? line : first - 1;
    return clamp(from + move, 0, rowCount - 1);
  }

  return {
    rowCount,
    lineAfterKey,
    scroller,
    onScroll,
    scrollTo,
    reveal,
    /** True if the table is scrolled sideways. */
    panned,
    width,
    height,
    scrollHeight: height + overflow / scrollRatio,
    first,
    end,
    /** A row is at `topOf(line) - shift` pixels below the heading. */
    topOf: (line: number) => (line - anchor) * ROW_HEIGHT,
    shift: offset - anchor * ROW_HEIGHT,
  };
}

function lineMove(key: string, rowsPerPage: number): number | undefined {
  const moves: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: rowsPerPage,
    PageUp: -rowsPerPage,
    End: Infinity,
    Home: -Infinity,
  };
  return moves[key];
}
