import { DRAG_THRESHOLD } from "../../../shared/gestures";

export interface Drag {
  /** Called before the first move. */
  begin?: () => void;
  move: (event: PointerEvent) => void;
  end?: (event: PointerEvent) => void;
  click?: () => void;
}

/** Follows a press until it is released, also outside the element. */
export function followPress(press: PointerEvent, drag: Drag): void {
  const released = new AbortController();
  const { signal } = released;
  let isDragging = false;

  function move(event: PointerEvent): void {
    const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    if (!isDragging && distance < DRAG_THRESHOLD) return;
    if (!isDragging) drag.begin?.();
    isDragging = true;
    drag.move(event);
  }

  function release(event: PointerEvent): void {
    released.abort();
    if (isDragging) drag.end?.(event);
    else if (event.type === "pointerup") drag.click?.();
  }

  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", release, { signal });
}
