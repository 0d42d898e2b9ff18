// These tables say what each key does. The buttons, the menu and the list of keys all read them.

import type { Command } from "../shared/commands";
import type { Stage } from "./drawing/stage";
import { NONE } from "./state/module-tree";
import type { Session } from "./state/session";

const ZOOM_STEP = 1.25;
const PAN_PIXELS = 60;

const hasPartner = ({ pairing, selectedPair }: Session) => !pairing && !selectedPair.includes(NONE);
const hasChildren = ({ result, side, node }: Session) =>
  node !== NONE && !result.trees[side].isLeaf(node);

export const COMMANDS = {
  zoomIn: { label: "Zoom in", key: "W", run: (stage) => stage.zoomTo(stage.zoom * ZOOM_STEP) },
  zoomOut: { label: "Zoom out", key: "S", run: (stage) => stage.zoomTo(stage.zoom / ZOOM_STEP) },
  panLeft: {
    label: "Pan left",
    key: "A",
    run: (stage) => stage.pan(stage.session.side, -PAN_PIXELS, 0),
  },
  panRight: {
    label: "Pan right",
    key: "D",
    run: (stage) => stage.pan(stage.session.side, PAN_PIXELS, 0),
  },
  fit: { label: "Fit to window", key: "F", run: (stage) => stage.fit() },
  resetZoom: { label: "Zoom to 100%", key: "0", run: (stage) => stage.resetZoom() },
  divergence: {
    label: "Go to the first divergence",
    key: "G",
    applies: ({ result }) => result.summary.firstDivergence !== null,
    run: ({ session }) =>
      session.select("target", session.result.summary.firstDivergence?.node ?? NONE),
  },
  findPartner: {
    label: "Find partner",
    key: "P",
    applies: hasPartner,
    run: ({ session }) => session.findPartner(),
  },
  expandInside: {
    label: "Expand all inside",
    key: "E",
    applies: hasChildren,
    run: ({ session }) => session.setOpen(session.side, session.node, true, true),
  },
  collapseInside: {
    label: "Collapse all inside",
    key: "C",
    applies: hasChildren,
    run: ({ session }) => session.setOpen(session.side, session.node, false, true),
  },
  startPairing: {
    label: "Match by hand",
    key: "M",
    applies: ({ result, node, pairing }) => result.hasGolden && node !== NONE && !pairing,
    run: ({ session }) => session.startPairing(),
  },
  match: {
    label: "Match these two",
    key: "M",
    applies: ({ pairing, selectedPair }) => pairing && !selectedPair.includes(NONE),
    run: ({ session }) => session.matchSelected(),
  },
  cancelPairing: {
    label: "Cancel matching",
    key: "Escape",
    applies: ({ pairing }) => pairing,
    run: ({ session }) => session.cancelPairing(),
  },
  unmatch: {
    label: "Unmatch",
    key: "U",
    applies: hasPartner,
    run: ({ session }) => session.unmatchSelected(),
  },
  undo: {
    label: "Undo",
    key: "Z",
    applies: ({ canUndo }) => canUndo,
    run: ({ session }) => session.undo(),
  },
} satisfies Record<string, Command<Stage>>;

export const KEYS = [
  { key: "↑ ↓", label: "Select the box above or below" },
  { key: "← →", label: "Collapse or expand" },
  { key: "Shift+F10", label: "Open the node's menu" },
  { key: "/", label: "Search names" },
  { key: "N", label: "Next in the list" },
  { key: "B", label: "Previous in the list" },
  ...Object.values(COMMANDS),
];
