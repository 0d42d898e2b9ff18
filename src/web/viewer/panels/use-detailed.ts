import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Selection } from "../timeline/link";

const PATIENCE_MS = 200;

/** Keeps the last selection briefly while the new one's details load, so that nothing flickers. */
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
