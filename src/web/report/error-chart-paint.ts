// This file paints what the error chart shows around its line.

import type { Painter } from "../shared/chart/painter";
import { contains, itemsIn } from "../shared/chart/view";
import { formatNumber } from "../shared/format";
import { clamp, positions } from "../shared/numbers";
import type { Model } from "./model";

/** `errors` and `introduced` are already placed on the model's error axis. */
interface Scene {
  model: Model;
  errors: number[];
  introduced: number[];
  selected: number | null;
}

/** This many pixels are kept free for the flags. */
export const HEADROOM = 30;
const LONGEST_FLAG = 32;
const LEAST_ITEM_WIDTH_FOR_DOTS = 7;

/** Returns the first divergence, and then the other suspects. */
export function markedOperators({ firstDivergence, suspects }: Model): number[] {
  return [...new Set(firstDivergence === null ? suspects : [firstDivergence, ...suspects])];
}

export function paintBackground(painter: Painter, { model, introduced, selected }: Scene): void {
  const axis = model.errorAxis;
  if (selected !== null && contains(painter.view, selected)) {
    painter.column(painter.x(selected), clamp(painter.itemWidth, 7, 36), "accent-tint");
  }
  for (const at of axis.breaks) painter.rule(painter.y(at), "hairline", [1, 3]);
  painter.bars(introduced, axis.place(0), "series-2-soft", 10);
}

export function paintMarks(painter: Painter, scene: Scene): void {
  paintFloor(painter, scene);
  paintPoints(painter, scene);
  paintFlags(painter, scene);
}

const pointOf = (painter: Painter, { errors }: Scene, position: number): [number, number] => [
  painter.x(position),
  painter.y(errors[position] ?? 0),
];

function paintFloor(painter: Painter, { model }: Scene): void {
  const y = painter.y(model.errorAxis.place(model.floor));
  painter.rule(y, "muted", [5, 4]);
  painter.label(
    `floor ${formatNumber(model.floor)}`,
    [painter.left + 2, y - 10],
    "muted",
    "surface",
  );
}

function paintPoints(painter: Painter, scene: Scene): void {
  const { errors, selected } = scene;
  const points = (items: number[]) =>
    items
      .filter((item) => contains(painter.view, item))
      .map((item) => pointOf(painter, scene, item));
  if (painter.itemWidth >= LEAST_ITEM_WIDTH_FOR_DOTS) {
    const [first, last] = itemsIn(painter.view, errors.length);
    const inView = positions(last - first + 1).map((index) => first + index);
    painter.dots(points(inView), 2.5, "series-1");
  }
  if (selected !== null) painter.dots(points([selected]), 4.5, "accent");
}

/**
 * Every marked operator gets its dot. It also gets its name, unless a more important name is in the
 * way.
 */
function paintFlags(painter: Painter, scene: Scene): void {
  const marked = markedOperators(scene.model).filter((item) => contains(painter.view, item));
  const flagY = painter.top - HEADROOM / 2 + 2;
  const colourOf = (item: number) => (item === scene.model.firstDivergence ? "bad" : "warn-mark");
  const taken: [left: number, right: number][] = [];
  for (const item of marked) {
    const [x, y] = pointOf(painter, scene, item);
    const text = shortened(scene.model.operators[item]?.name ?? "");
    const width = painter.labelWidth(text);
    const left = [x - width / 2, x - 6, x - width + 6]
      .map((wanted) => clamp(wanted, painter.left, painter.right - width))
      .find((start) => taken.every(([from, to]) => start > to + 2 || start + width < from - 2));
    if (left === undefined) continue;
    taken.push([left, left + width]);
    painter.line([x, flagY], [x, y], colourOf(item), 1, [2, 2]);
    if (item === scene.model.firstDivergence) painter.label(text, [left, flagY], "surface", "bad");
    else painter.label(text, [left, flagY], "warn", "warn-tint");
  }
  paintJump(painter, scene);
  for (const item of marked.reverse()) {
    painter.dots([pointOf(painter, scene, item)], 4.5, colourOf(item));
  }
}

function paintJump(painter: Painter, scene: Scene): void {
  const to = scene.model.firstDivergence;
  if (to === null || !contains(painter.view, to) || !contains(painter.view, to - 1)) return;
  painter.line(pointOf(painter, scene, to - 1), pointOf(painter, scene, to), "bad", 2.5);
}

/** Keeps the end, which is what tells one layer's operators from each other. */
function shortened(name: string): string {
  const characters = [...name];
  if (characters.length <= LONGEST_FLAG) return name;
  return `…${characters.slice(1 - LONGEST_FLAG).join("")}`;
}
