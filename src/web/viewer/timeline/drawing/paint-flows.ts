// Flows as thin curves with arrowheads.

import { clamp } from "../../../shared/numbers";
import { type Arrow, type ArrowEnd, arrowsOfSelection, arrowsOfTypes } from "../state/arrows";
import { ROW_HEIGHT } from "../state/rows";
import { type Frame, withinPane, xOf, yOf } from "./frame";

const HEAD_LENGTH = 6;
const HEAD_HALF_WIDTH = 2.5;
/** How far a curve runs level at its ends, at least and at most. */
const LEAST_BEND = 14;
const MOST_BEND = 120;
/** A canvas computes in floats, and a flow's other end may be a billion pixels away. */
const FARTHEST_PIXELS = 100_000;
/** More curves than this are a solid wash, and would take several frames. */
const MOST_CURVES = 1200;

export function paintFlows(frame: Frame): void {
  const { timeline, context, palette } = frame;
  const ofTypes = thinned(arrowsOfTypes(timeline).filter((arrow) => isInView(frame, arrow)));
  context.globalAlpha = ofTypes.length > 200 ? 0.35 : 0.65;
  paintArrows(frame, ofTypes, palette.text, 1);
  context.globalAlpha = 1;
  paintArrows(frame, arrowsOfSelection(timeline), palette.text, 1.25 * frame.ratio);
}

function isInView({ timeline: { view } }: Frame, [from, to]: Arrow): boolean {
  return Math.max(from.time, to.time) >= view.from_ns && Math.min(from.time, to.time) <= view.to_ns;
}

/** Takes evenly from each pair of rows, so that a pair with few flows keeps them all. */
function thinned(arrows: Arrow[]): Arrow[] {
  if (arrows.length <= MOST_CURVES) return arrows;
  const byRows = new Map<number, Map<number, Arrow[]>>();
  const pairs: Arrow[][] = [];
  for (const arrow of arrows) {
    const [from, to] = [arrow[0].top, arrow[1].top];
    let ofRow = byRows.get(from);
    if (!ofRow) {
      ofRow = new Map();
      byRows.set(from, ofRow);
    }
    let pair = ofRow.get(to);
    if (!pair) {
      pair = [];
      ofRow.set(to, pair);
      pairs.push(pair);
    }
    pair.push(arrow);
  }
  let room = MOST_CURVES;
  return pairs
    .sort((a, b) => a.length - b.length)
    .flatMap((pair, at) => {
      const stride = Math.ceil(pair.length / Math.max(1, room / (pairs.length - at)));
      const kept = pair.filter((_, position) => position % stride === 0);
      room -= kept.length;
      return kept;
    });
}

function paintArrows(frame: Frame, arrows: Arrow[], colour: string, lineWidth: number): void {
  const { context, timeline } = frame;
  context.strokeStyle = colour;
  context.fillStyle = colour;
  context.lineWidth = lineWidth;
  const paint = (test: (arrow: Arrow) => boolean) => {
    // One path for all: a call of `stroke` costs more than the curve.
    const [curves, heads] = [new Path2D(), new Path2D()];
    for (const arrow of arrows.filter(test)) addArrow(frame, arrow, curves, heads);
    context.stroke(curves);
    context.fill(heads);
  };
  for (const pane of Object.values(timeline.panes))
    withinPane(frame, pane, () => paint((ends) => ends.every((end) => end.pane === pane)));
  paint(([from, to]) => from.pane !== to.pane && [from, to].every(isReachableAcrossPanes));
}

/** A row that is scrolled away towards the other pane would seem to be one of that pane's. */
function isReachableAcrossPanes({ pane, top }: ArrowEnd): boolean {
  return pane.name === "main" ? top >= pane.scrollTop : top < pane.scrollTop + pane.height;
}

function addArrow(frame: Frame, [from, to]: Arrow, curves: Path2D, heads: Path2D): void {
  const { ratio } = frame;
  const [x0, y0] = pointOf(frame, from);
  const [tip, y1] = pointOf(frame, to);
  const x1 = tip - HEAD_LENGTH * ratio;
  const bend = clamp(Math.abs(x1 - x0) / 2, LEAST_BEND * ratio, MOST_BEND * ratio);
  curves.moveTo(x0, y0);
  curves.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1, y1);
  heads.moveTo(tip, y1);
  heads.lineTo(x1, y1 - HEAD_HALF_WIDTH * ratio);
  heads.lineTo(x1, y1 + HEAD_HALF_WIDTH * ratio);
}

function pointOf(frame: Frame, { pane, top, time }: ArrowEnd): [number, number] {
  const x = clamp(xOf(frame, time), -FARTHEST_PIXELS, FARTHEST_PIXELS);
  return [x, yOf(frame, pane, top + ROW_HEIGHT / 2) - 0.5];
}
