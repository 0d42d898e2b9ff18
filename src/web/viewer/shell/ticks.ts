// Chooses round times for the ticks of every time axis.

import { roundStep, type Tick } from "../../shared/chart/axis";
import { formatCount } from "../../shared/format";
import { positions } from "../../shared/numbers";
import type { Span } from "../api/timeline";
import { lengthOf } from "./spans";

const LETTER_PIXELS = 7;
const GAP_PIXELS = 44;

/** Returns an upper bound in CSS pixels. */
export const widthOfLabel = (label: string): number => label.length * LETTER_PIXELS;

/** Returns as many ticks as have room for their labels. */
export function ticksOf(view: Span, width: number): Tick[] {
  const stepFor = (pixels: number) => roundStep(Math.max(1, (lengthOf(view) * pixels) / width));
  const farthest = Math.max(-view.from_ns, view.to_ns);
  const longest = formatTick(farthest, stepFor(2 * GAP_PIXELS));
  const step = stepFor(widthOfLabel(longest) + GAP_PIXELS);
  const first = Math.ceil(view.from_ns / step);
  return positions(Math.floor(view.to_ns / step) - first + 1)
    .map((index) => (first + index) * step)
    .map((at) => ({ at, label: formatTick(at, step) }));
}

/** Shows only the digits in which neighbouring ticks differ: "3 s", "94.5 ms", "94.500 02 ms". */
function formatTick(time: number, step: number): string {
  if (step >= 1e9) return `${formatCount(Math.round(time / 1e9) || 0)} s`;
  const whole = Math.abs(Math.round(time));
  const digits = Math.max(0, 7 - String(step).length);
  const fraction = String(whole % 1e6)
    .padStart(6, "0")
    .slice(0, digits)
    .replace(/^\d{3}(?=\d)/, "$& ");
  const sign = time < 0 ? "-" : "";
  return `${sign}${formatCount(Math.floor(whole / 1e6))}${fraction && `.${fraction}`} ms`;
}
