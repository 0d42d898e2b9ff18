// The map shows a graph that is too small for boxes. Everything gets at least one pixel.

import type { Size } from "../../shared/geometry";
import { type Cell, NO_GROUP } from "../layout/grid";
import { BOX_HEIGHT, type Rectangle } from "../layout/layout";
import type { Diagram, PlacedBox } from "../state/diagram";
import type { Palette } from "./palette";
import type { Marks } from "./stage";

/** Paints `area` of the layout over all of `size`. */
export function paintMap(
  context: CanvasRenderingContext2D,
  palette: Palette,
  { diagram, marks, area, size }: { diagram: Diagram; marks: Marks; area: Rectangle; size: Size },
): void {
  const { layout } = diagram;
  const scaleX = size.width / (area.right - area.left);
  const scaleY = size.height / (area.bottom - area.top);
  const xOf = (x: number) => Math.round((x - area.left) * scaleX);
  const yOf = (row: number, below = 0) => Math.round((layout.top(row) + below - area.top) * scaleY);
  const [first, last] = [layout.rowAt(area.top), layout.rowAt(area.bottom) + 1];
  const cells = layout.rows.slice(first, last + 1).flat();

  // Each pixel is painted once per colour, however many boxes and lines fall on it.
  const isNew = (seen: Set<number>, x: number, y: number) =>
    x > -size.width && x <= size.width && seen.size < seen.add(y * 4 * size.width + x).size;

  function paintLines(): void {
    const seen = new Set<number>();
    context.beginPath();
    for (const upper of cells) {
      for (const lower of upper.below) {
        const [top, bottom] = [yOf(upper.row, BOX_HEIGHT / 2), yOf(lower.row, BOX_HEIGHT / 2)];
        const [from, to] = [xOf(upper.x), xOf(lower.x)];
        if (bottom - top < 2 && (top === bottom || !isNew(seen, to, bottom))) continue;
        context.moveTo(from + 0.5, top);
        context.lineTo(to + 0.5, bottom);
      }
    }
    context.strokeStyle = palette.edge;
    context.lineWidth = 0.75;
    context.stroke();
  }

  function paintCells(painted: Iterable<{ cell: Cell }>, colour: string, grow = 0): void {
    const seen = new Set<number>();
    const height = Math.max(1, Math.round(BOX_HEIGHT * scaleY));
    context.fillStyle = colour;
    for (const { cell } of painted) {
      const [x, y] = [xOf(cell.x - cell.width / 2), yOf(cell.row)];
      if (cell.row < first || cell.row > last || !isNew(seen, x, y)) continue;
      const width = Math.max(1, Math.round(cell.width * scaleX));
      context.fillRect(x - grow, y - grow, width + 2 * grow, height + 2 * grow);
    }
  }

  const boxes = cells.flatMap(({ node }) => diagram.boxes[node ?? -1] ?? []);
  const isGrouped = ({ group }: PlacedBox) => group !== NO_GROUP;
  const isFlagged = ({ flagged }: PlacedBox) => flagged;
  paintLines();
  paintCells(boxes, palette.edge);
  paintCells(boxes.filter(isGrouped), palette.group);
  paintCells(boxes.filter(isFlagged), palette["warn-mark"]);
  paintCells(marks.hits, palette.hit, 1);
  paintCells(marks.selected, palette.accent, 1);
}
