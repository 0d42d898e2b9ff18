// These functions pan and zoom a drawing with the pointer and the wheel.

import { followPointer } from "./hooks";

/** Moves the view by pixels on the screen. */
type Pan = (right: number, down: number) => void;

/** A press that moves less than this many pixels is a click. */
export const DRAG_THRESHOLD = 4;
const WHEEL_LINE_PIXELS = 20;
const ZOOM_PER_WHEEL_PIXEL = 0.997;

/** `dragged` lets the caller ignore the click that ends a drag. */
export function followDrag(start: PointerEvent, dragged: { current: boolean }, pan: Pan): void {
  dragged.current = false;
  if (start.button !== 0) return;
  let last = start;
  followPointer((now) => {
    const [right, down] = [last.clientX - now.clientX, last.clientY - now.clientY];
    dragged.current ||= Math.hypot(right, down) >= DRAG_THRESHOLD;
    if (!dragged.current) return;
    pan(right, down);
    last = now;
  });
}

/** Ctrl zooms, and a `factor` above 1 zooms in. Otherwise the wheel pans, with Shift sideways. */
function gestureOf(event: WheelEvent): { factor: number } | { right: number; down: number } {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
  const [right, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.ctrlKey || event.metaKey) return { factor: ZOOM_PER_WHEEL_PIXEL ** down };
  return event.shiftKey ? { right: right || down, down: 0 } : { right, down };
}

export function followWheel(event: WheelEvent, pan: Pan, zoom: (factor: number) => void): void {
  event.preventDefault();
  const gesture = gestureOf(event);
  if ("factor" in gesture) zoom(gesture.factor);
  else pan(gesture.right, gesture.down);
}

/** Does the same along a time axis. Returns null for a vertical wheel, which scrolls as usual. */
export function takeHorizontalWheel(
  event: WheelEvent,
): { factor: number } | { right: number } | null {
  const gesture = gestureOf(event);
  if ("down" in gesture && Math.abs(gesture.right) <= Math.abs(gesture.down)) return null;
  event.preventDefault();
  return gesture;
}
