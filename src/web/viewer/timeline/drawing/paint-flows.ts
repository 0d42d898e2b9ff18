// Paints flows as thin curves with arrowheads.

import { clamp } from "../../../shared/numbers";
import { type ArrowEnd, type Arrows, arrowsOfSelection, arrowsOfTypes } from "../state/arrows";
import { ROW_HEIGHT } from "../state/rows";
import { type Frame, withinPane, xOf, yOf } from "./frame";

const HEAD_LENGTH = 6;
const HEAD_HALF_WIDTH = 2.5;
/** These limit how far a curve runs horizontally at its ends. */
const MIN_BEND = 14;
const MAX_BEND = 120;
/** A canvas computes in floats, and a flow's other end may be a billion pixels away. */
const FARTHEST_PIXELS = 100_000;
/** More curves than this are drawn fainter, so that the slices show through. */
const MANY_CURVES = 200;

export function paintFlows(frame: Frame): void {
  const { timeline, context } = frame;
  const ofTypes = arrowsOfTypes(timeline);
  const count = ofTypes.reduce((sum, { moments }) => sum + moments.length / 2, 0);
  context.globalAlpha = count > MANY_CURVES ? 0.35 : 0.65;
  paintArrows(frame, ofTypes, 1);
  context.globalAlpha = 1;
  paintArrows(frame, arrowsOfSelection(timeline), 1.25 * frame.ratio);
}

function paintArrows(frame: Frame, all: Arrows[], lineWidth: number): void {
  const { context, timeline, palette } = frame;
  context.strokeStyle = palette.text;
  context.fillStyle = palette.text;
  context.lineWidth = lineWidth;
  const paint = (test: (arrows: Arrows) => boolean) => {
    // All curves share one path, because a call of `stroke` costs more than a curve.
    const [curves, heads] = [new Path2D(), new Path2D()];
    for (const arrows of all.filter(test)) addArrows(frame, arrows, curves, heads);
    context.stroke(curves);
    context.fill(heads);
  };
  for (const pane of Object.values(timeline.panes))
    withinPane(frame, pane, () => paint(({ from, to }) => from.pane === pane && to.pane === pane));
  paint(({ from, to }) => from.pane !== to.pane && [from, to].every(isReachableAcrossPanes));
}

/** A row that is scrolled away towards the other pane would seem to belong to that pane. */
function isReachableAcrossPanes({ pane, top }: ArrowEnd): boolean {
  return pane.name === "main" ? top >= pane.scrollTop : top < pane.scrollTop + pane.height;
}

function addArrows(frame: Frame, { from, to, moments }: Arrows, curves: Path2D, heads: Path2D) {
  const { ratio } = frame;
  const levelOf = ({ pane, top }: ArrowEnd) => yOf(frame, pane, top + ROW_HEIGHT / 2) - 0.5;
  const columnOf = (at: number, { shift }: ArrowEnd) =>
    clamp(xOf(frame, (moments[at] ?? 0) + shift), -FARTHEST_PIXELS, FARTHEST_PIXELS);
  const [y0, y1] = [levelOf(from), levelOf(to)];
  for (let at = 0; at < moments.length; at += 2) {
    const x0 = columnOf(at, from);
    const tip = columnOf(at + 1, to);
    const x1 = tip - HEAD_LENGTH * ratio;
    const bend = clamp(Math.abs(x1 - x0) / 2, MIN_BEND * ratio, MAX_BEND * ratio);
    curves.moveTo(x0, y0);
    curves.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1, y1);
    heads.moveTo(tip, y1);
    heads.lineTo(x1, y1 - HEAD_HALF_WIDTH * ratio);
    heads.lineTo(x1, y1 + HEAD_HALF_WIDTH * ratio);
  }
}
