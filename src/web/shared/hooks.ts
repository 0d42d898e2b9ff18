import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Observable } from "./observable";

/** Renders the component again whenever `state` changes. */
export function useWatched(state: Observable): void {
  const [, setRevision] = useState(0);
  useLayoutEffect(() => {
    const refresh = () => setRevision((revision) => revision + 1);
    // The effects of children run first, and may have changed it already.
    refresh();
    return state.subscribe(refresh);
  }, [state]);
}

export type Loaded<Value> = { value: Value; problem?: never } | { value?: never; problem?: string };

/** Returns what `load` gives. The last result stays until the next arrives, so nothing flickers. */
export function useLoaded<Value>(load: () => Promise<Value>, inputs: unknown[]): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  useLayoutEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setLoaded({ value }),
      () => wanted && setLoaded({ problem: DAMAGED }),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return loaded;
}

const DAMAGED = "The data in this file is damaged. Write it again with ascendtool.";

export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  listener: (event: WindowEventMap[Name]) => void,
): void {
  // The listener is added once, because replacing it during an event would lose that event.
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const forward = (event: WindowEventMap[Name]) => latest.current(event);
    addEventListener(name, forward);
    return () => removeEventListener(name, forward);
  }, [name]);
}

/** Returns whether a key was pressed alone or with Shift, and outside any input field. */
export function isShortcut(event: KeyboardEvent): boolean {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return false;
  const field = "select, textarea, input:not([type=checkbox])";
  return !(event.target instanceof Element && event.target.matches(field));
}

/** "/" goes to the search box on every page. */
export function useSearchKey(onPress: () => void): void {
  useWindowEvent("keydown", (event) => {
    if (event.key !== "/" || !isShortcut(event)) return;
    event.preventDefault();
    onPress();
  });
}

/** Enter, Escape and the arrows belong to the input method while it composes a Chinese word. */
export const unlessComposing =
  (onKeyDown: (event: KeyboardEvent) => void) =>
  (event: KeyboardEvent): void => {
    if (!event.isComposing) onKeyDown(event);
  };

/** Reports the pointer's moves until it is released. */
export function followPointer(onMove: (event: PointerEvent) => void): void {
  const released = new AbortController();
  const { signal } = released;
  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", () => released.abort(), { signal });
  addEventListener("pointercancel", () => released.abort(), { signal });
}

/** Calls `onPress` when the pointer is pressed outside all of the `owners`. */
export function usePressOutside(owners: { current?: Element | null }[], onPress: () => void): void {
  useWindowEvent("pointerdown", ({ target }) => {
    if (!owners.some(({ current }) => target instanceof Node && current?.contains(target)))
      onPress();
  });
}

/** The ratio changes when the window moves to another screen, even if no size changes. */
export function usePixelRatio(): number {
  const [ratio, setRatio] = useState(devicePixelRatio);
  useLayoutEffect(() => {
    const query = matchMedia(`(resolution: ${ratio}dppx)`);
    const update = () => setRatio(devicePixelRatio);
    query.addEventListener("change", update);
    return () => query.removeEventListener("change", update);
  }, [ratio]);
  return ratio;
}
