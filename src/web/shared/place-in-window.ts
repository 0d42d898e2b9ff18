import type { Point } from "./geometry";
import { clamp } from "./numbers";

const WINDOW_MARGIN = 4;

/** Puts a fixed element's corner at a point, or as near as it can while it stays in the window. */
export function placeInWindow(element: HTMLElement, { x, y }: Point): void {
  const left = clamp(x, 0, innerWidth - element.offsetWidth - WINDOW_MARGIN);
  const top = clamp(y, 0, innerHeight - element.offsetHeight - WINDOW_MARGIN);
  element.style.left = `${Math.round(left)}px`;
  element.style.top = `${Math.round(top)}px`;
}
