import { TIMELINE } from "../strings/timeline";
import { COMMANDS } from "./actions/commands";

export const MENU_KEY = "X";

const CONTROL = /Mac|iPad/.test(globalThis.navigator?.platform ?? "") ? "Cmd" : "Ctrl";

/** As this keyboard has it. */
export const keyName = (key: string): string =>
  key.replace("Ctrl", CONTROL).replace("Escape", "Esc");

const { zoom, pan, scroll, wheel, drag, zoomDrag, select, menu } = TIMELINE.gestures;

export const TIMELINE_KEYS: { key: string; label: string }[] = [
  { key: "W S", label: zoom },
  { key: "A D ← →", label: pan },
  { key: "↑ ↓", label: scroll },
  { key: wheel.key(CONTROL), label: wheel.label },
  { key: drag.key(CONTROL), label: drag.label },
  zoomDrag,
  select,
  ...Object.values(COMMANDS).map(({ key, label }) => ({ key: keyName(key), label })),
  { key: MENU_KEY, label: menu },
];
