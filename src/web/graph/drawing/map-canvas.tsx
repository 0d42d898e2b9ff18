// This canvas shows a layout that is too small for labels. Boxes thinner than a pixel merge, and
// take the colour of the worst.

import { useLayoutEffect, useRef } from "preact/hooks";
import { usePixelRatio } from "../../shared/hooks";
import { type Colour, colour, useTheme } from "../../shared/theme";
import { useSize } from "../../shared/use-size";
import type { Matching } from "../state/matching";
import type { SideName } from "../state/module-tree";
import { BOX_HEIGHT, type Layout } from "./layout";
import type { SideOfStage } from "./stage";

/** The colours are indexed by severity, where 0 means no box. */
const COLOURS: Colour[] = ["surface", "hairline", "muted", "warn-mark", "bad"];
const STATUS_SEVERITY = { "-": 1, p: 1, u: 2, w: 3, e: 4 };
const OVERFLOW_SEVERITY = { "-": 1, m: 2, h: 3, c: 4 };

interface Band {
  /** This is the layout's `y` at the top edge. */
  from: number;
  /** This is the number of pixels for each unit of the layout. */
  scale: number;
}

export function MapCanvas({ stage, side, from, scale }: SideOfStage & Band) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useSize(canvas);
  const layout = stage.layouts[side];
  const { matching } = stage.session;
  const theme = useTheme();
  const ratio = usePixelRatio();
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    context.canvas.width = Math.round(width * ratio);
    context.canvas.height = Math.round(height * ratio);
    const band = { from, scale: scale * ratio };
    paint(context, layout, band, (node) => severity(matching, side, layout, node));
  }, [layout, matching, from, scale, width, height, theme, ratio]);
  return <canvas class="map" ref={canvas} />;
}

/** A closed box stands for what is inside it too. */
function severity(matching: Matching, side: SideName, { outline }: Layout, node: number): number {
  const status = matching.status(side, node);
  if (status === "-") return OVERFLOW_SEVERITY[outline.tree.overflow(node)];
  const hides = (hidden: "e" | "w") =>
    !outline.isOpen(node) && matching.countInside(side, node, hidden) > 0;
  return Math.max(
    STATUS_SEVERITY[status],
    STATUS_SEVERITY[hides("e") ? "e" : hides("w") ? "w" : "p"],
  );
}

function paint(
  context: CanvasRenderingContext2D,
  layout: Layout,
  { from, scale }: Band,
  severityOf: (node: number) => number,
): void {
  const { width, height } = context.canvas;
  const severities = new Uint8Array(height);
  const depths = new Int32Array(height);
  for (const node of layout.between(from, from + height / scale)) {
    const first = Math.floor((layout.top(node) - from) * scale);
    const end = Math.min(height, first + Math.max(1, Math.floor(BOX_HEIGHT * scale)));
    const level = severityOf(node);
    for (let row = Math.max(0, first); row < end; row++) {
      if (level <= (severities[row] ?? 0)) continue;
      severities[row] = level;
      depths[row] = layout.outline.tree.depth(node);
    }
  }
  const colours = COLOURS.map(colour);
  for (const [row, level] of severities.entries()) {
    if (level === 0) continue;
    const inset = Math.round(width * (0.1 + (0.25 * (depths[row] ?? 0)) / (layout.depth || 1)));
    context.fillStyle = colours[level] ?? "";
    context.fillRect(inset, row, width - 2 * inset, 1);
  }
}
