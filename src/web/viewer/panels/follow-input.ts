import type { InputPlace, Panels } from "./panels";

/** Tells the panels where the user acts, before the action selects anything. */
export function followInput(panels: Panels): void {
  const note = ({ target }: Event) => {
    panels.lastInput = placeOf(target);
  };
  addEventListener("pointerdown", note, { capture: true });
  addEventListener("keydown", note, { capture: true });
}

function placeOf(target: EventTarget | null): InputPlace {
  if (!(target instanceof Element)) return "elsewhere";
  if (target.closest(".dock-panel")) return "panel";
  return target.closest(".search-bar") ? "search" : "elsewhere";
}
