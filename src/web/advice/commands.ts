// This table defines the keyboard commands. Buttons and the list of keys read it too.

import type { Command } from "../shared/commands";
import type { Stage } from "./drawing/stage";

const ZOOM_STEP = 1.4;
const PAN_PIXELS = 60;

const zoomBy = (factor: number) => (stage: Stage) =>
  stage.move((camera) => camera.zoomTo(camera.zoom * factor));
const panBy = (right: number) => (stage: Stage) => stage.move((camera) => camera.pan(right, 0));

export const COMMANDS = {
  next: { label: "Next in the list", key: "N", run: ({ session }) => session.step(1) },
  previous: { label: "Previous in the list", key: "B", run: ({ session }) => session.step(-1) },
  zoomIn: { label: "Zoom in", key: "W", run: zoomBy(ZOOM_STEP) },
  zoomOut: { label: "Zoom out", key: "S", run: zoomBy(1 / ZOOM_STEP) },
  panLeft: { label: "Pan left", key: "A", run: panBy(-PAN_PIXELS) },
  panRight: { label: "Pan right", key: "D", run: panBy(PAN_PIXELS) },
  fit: { label: "Fit to window", key: "F", run: (stage) => stage.move((camera) => camera.fit()) },
  resetZoom: { label: "Go to the selection at 100%", key: "0", run: (stage) => stage.resetZoom() },
} satisfies Record<string, Command<Stage>>;

export const LISTING_KEY = "L";

export const KEYS = [
  { key: "/", label: "Search operators" },
  ...Object.values(COMMANDS),
  { key: "← ↑ ↓ →", label: "Pan, in the graph" },
  { key: LISTING_KEY, label: "Show or leave the full list" },
];
