// Names and shapes can be of any length, and must not push the figures out of view.

import type { OperatorGrouping } from "../../api/tables";
import type { Overrides } from "../../table/columns";
import { withWidths } from "../parts/table-panel";

const FIGURES = { count: 66, total_ns: 80, share: 84, average_ns: 78, max_ns: 76, min_ns: 76 };
const FIGURES_WIDTH = Object.values(FIGURES).reduce((sum, width) => sum + width);
const CORE_WIDTH = 130;
const LEAST_TEXT_WIDTH = 300;
const LEAST_TEXT_WIDTH_WITH_CORE = 480;
/** For the panel's borders and the table's scroll bar. */
const MARGIN = 14;

/** `room` is the width of the table's panel. */
export function groupColumns(by: OperatorGrouping, room: number): Overrides {
  if (by !== "kernel" && by !== "shape") return {};
  const spare = Math.max(LEAST_TEXT_WIDTH, room - FIGURES_WIDTH - MARGIN);
  const showsCore = spare - CORE_WIDTH >= LEAST_TEXT_WIDTH_WITH_CORE;
  const texts = spare - (showsCore ? CORE_WIDTH : 0);
  const name = Math.floor(texts * (by === "shape" ? 0.55 : 0.65));
  const second = by === "shape" ? "input_shapes" : "type";
  const widths = { ...FIGURES, name, [second]: texts - name, core: CORE_WIDTH };
  return withWidths({ core: { hide: !showsCore } }, widths);
}
