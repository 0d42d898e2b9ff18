import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Selection } from "../timeline/link";

const PATIENCE_MS = 200;

/** The selection, or for a moment the last one while its details are on their way: no flicker. */
export function useDetailed(selection: Selection | null): Selection | null {
  const shown = useRef(selection);
  const [overdue, setOverdue] = useState<Selection | null>(null);
  const isWaiting = selection?.kind === "slice" && !selection.detail && selection !== overdue;
  useLayoutEffect(() => {
    const timer = isWaiting ? setTimeout(() => setOverdue(selection), PATIENCE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [selection]);
  if (!isWaiting || !shown.current) shown.current = selection;
  return shown.current;
}
