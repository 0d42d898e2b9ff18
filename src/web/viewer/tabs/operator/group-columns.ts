// Names and shapes can be of any length, and must not push the figures out of view.

import type { OperatorGrouping } from "../../api/tables";
import type { Overrides } from "../../table/columns";
import { withWidths } from "../parts/table-panel";

const FIGURES = { count: 66, total_ns: 82, share: 84, average_ns: 82, max_ns: 82, min_ns: 82 };
const FIGURES_WIDTH = Object.values(FIGURES).reduce((sum, width) => sum + width);
const CORE_WIDTH = 126;
const MIN_TEXT_WIDTH = 360;
const MIN_TEXT_WIDTH_OF_THREE = 570;
/** This leaves room for the panel's borders and the table's scroll bar. */
const MARGIN = 14;

/**
 * `room` is the width of the table's panel. If only two text columns fit, they are the name and the
 * column that tells equal names apart: the shapes, or else the core.
 */
export function groupColumns(by: OperatorGrouping, room: number): Overrides {
  if (by !== "kernel" && by !== "shape") return {};
  const texts = Math.max(MIN_TEXT_WIDTH, room - FIGURES_WIDTH - MARGIN);
  const isWide = texts >= MIN_TEXT_WIDTH_OF_THREE;
  const core = isWide || by === "kernel" ? CORE_WIDTH : 0;
  const input_shapes = by === "shape" ? Math.floor(0.45 * (texts - core)) : 0;
  const type = isWide && by === "kernel" ? Math.floor(0.35 * (texts - core)) : 0;
  const name = texts - core - input_shapes - type;
  const shown = { core: { hide: core === 0 }, type: { hide: type === 0 } };
  return withWidths(shown, { ...FIGURES, name, core, input_shapes, type });
}
