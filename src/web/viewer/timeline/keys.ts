import { TIMELINE } from "../strings/timeline";
import { COMMANDS } from "./actions/commands";

export const MENU_KEY = "X";

const { zoom, pan, scroll, wheel, drag, zoomDrag, select, menu } = TIMELINE.gestures;

export const TIMELINE_KEYS: { key: string; label: string }[] = [
  { key: "W S", label: zoom },
  { key: "A D ← →", label: pan },
  { key: "↑ ↓", label: scroll },
  wheel,
  drag,
  zoomDrag,
  select,
  ...Object.values(COMMANDS),
  { key: MENU_KEY, label: menu },
];
