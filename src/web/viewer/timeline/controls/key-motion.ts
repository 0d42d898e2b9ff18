// Zooms, pans or scrolls for as long as a key is held.

import type { Stage } from "./stage";

/** A tap moves as far as a press of this length. */
const TAP_MS = 110;
/** After a stall, the view continues from where it was and does not jump. */
const LONGEST_FRAME_MS = 100;
const MS_PER_DOUBLING = 200;
const WIDTHS_PER_MS = 0.001;
const SCROLLED_PIXELS_PER_MS = 0.7;

type Motion = (stage: Stage, ms: number) => void;

const zoom: Motion = ({ timeline, pointerX }, ms) =>
  timeline.range.zoom(2 ** (ms / MS_PER_DOUBLING), pointerX ?? undefined);
const pan: Motion = ({ timeline: { range } }, ms) => range.pan(range.width * WIDTHS_PER_MS * ms);
const scroll: Motion = ({ timeline: { panes } }, ms) =>
  panes.main.scrollTo(panes.main.scrollTop + SCROLLED_PIXELS_PER_MS * ms);

const MOTIONS = new Map<string, [Motion, direction: 1 | -1]>([
  ["W", [zoom, 1]],
  ["S", [zoom, -1]],
  ["A", [pan, -1]],
  ["D", [pan, 1]],
  ["ArrowLeft", [pan, -1]],
  ["ArrowRight", [pan, 1]],
  ["ArrowUp", [scroll, -1]],
  ["ArrowDown", [scroll, 1]],
]);

export const isMotionKey = (key: string): boolean => MOTIONS.has(key);

export class KeyMotion {
  private readonly keys = new Map<string, { isHeld: boolean; owedMs: number }>();
  private lastFrame = 0;
  private request = 0;

  constructor(private readonly stage: Stage) {}

  press(key: string): void {
    const state = this.keys.get(key);
    if (state?.isHeld) return;
    if (!state && MOTIONS.get(key)?.[0] !== scroll) this.stage.timeline.range.remember();
    this.keys.set(key, { isHeld: true, owedMs: (state?.owedMs ?? 0) + TAP_MS });
    if (this.request !== 0) return;
    this.lastFrame = performance.now();
    this.request = requestAnimationFrame(this.advance);
  }

  release(key: string): void {
    const state = this.keys.get(key);
    if (state) state.isHeld = false;
  }

  stop(): void {
    this.keys.clear();
    cancelAnimationFrame(this.request);
    this.request = 0;
  }

  private readonly advance = (now: number): void => {
    const elapsed = Math.min(LONGEST_FRAME_MS, Math.max(1, now - this.lastFrame));
    this.lastFrame = now;
    // This is requested first, so that the next frame moves the view before it redraws.
    this.request = requestAnimationFrame(this.advance);
    for (const [key, state] of this.keys) {
      const ms = state.isHeld ? elapsed : Math.min(elapsed, state.owedMs);
      const [motion, direction = 1] = MOTIONS.get(key) ?? [];
      state.owedMs = Math.max(0, state.owedMs - ms);
      if (ms > 0) motion?.(this.stage, direction * ms);
      if (!state.isHeld && state.owedMs === 0) this.keys.delete(key);
    }
    if (this.keys.size === 0) this.stop();
  };
}
