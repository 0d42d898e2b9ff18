// Paints one rank's steps over the whole trace, and below them what its device was doing.

import type { Overview, Span } from "../../api/timeline";
import { lengthOf } from "../../shell/spans";
import { prepare } from "./frame";
import { type Label, paintLabels } from "./labels";
import type { Palette } from "./palette";

const STEPS_HEIGHT = 15;

export interface OverviewScene {
  overview: Overview | undefined;
  /** The time ranges of the rank and of the whole strip, in drawn time. */
  rankSpan: Span;
  extent: Span;
  palette: Palette;
  width: number;
  height: number;
}

export function paintOverview(canvas: HTMLCanvasElement, scene: OverviewScene): void {
  const surface = prepare(canvas, scene.width, scene.height);
  const { overview, rankSpan, extent, palette } = scene;
  if (!surface || !overview) return;
  const { context, ratio, width, height } = surface;
  const xOf = (own_ns: number) =>
    Math.round(((rankSpan.from_ns + own_ns - extent.from_ns) / lengthOf(extent)) * width);

  const top = Math.round((overview.steps.length > 0 ? STEPS_HEIGHT : 2) * ratio);
  const middle = Math.round((top + height) / 2);
  const bars = (shares: number[], colour: string, direction: 1 | -1) => {
    const edgeOf = (at: number) => xOf((lengthOf(rankSpan) * at) / shares.length);
    context.fillStyle = colour;
    shares.forEach((share, at) => {
      const bar = direction * Math.ceil(share * (middle - top - ratio));
      context.fillRect(edgeOf(at), middle, Math.max(1, edgeOf(at + 1) - edgeOf(at)), bar);
    });
  };
  bars(overview.computing, palette.computing, -1);
  bars(overview.communication, palette.communication, 1);

  context.fillStyle = palette.grid;
  const labels = overview.steps.map(({ name, start_ns, dur_ns }): Label => {
    const [left, right] = [xOf(start_ns), xOf(start_ns + dur_ns)];
    context.fillRect(left, 0, Math.max(1, right - left - Math.round(ratio)), top - ratio);
    return { text: name, colour: palette.muted, left, right, middle: top / 2 + ratio };
  });
  paintLabels(context, labels, 5 * ratio);
}
