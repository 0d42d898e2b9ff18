// Tracks which bottom panel is open, and the state that panels keep while they are closed.

import { Observable } from "../../shared/observable";
import type { Span } from "../api/timeline";
import type { Session } from "../shell/session";
import { choiceSetting, spanSetting, spanText } from "../shell/settings";
import type { EventLanes, Selection } from "../timeline/state/selector";
import type { Timeline } from "../timeline/state/timeline";

export const PANEL_NAMES = ["detail", "list", "system", "events", "find"] as const;
export type PanelName = (typeof PANEL_NAMES)[number];

export type Area = Extract<Selection, { kind: "area" }>;

/** Says where the user last pressed a key or a button. It is null before the first press. */
export type InputPlace = "panel" | "search" | "elsewhere" | null;

/** Unlike the timeline, this state does not change with each frame of a pan. */
export class Panels extends Observable {
  /** The area stays when a slice is selected, so the user can go through its list row by row. */
  area: Area | null = null;
  /** The panel's share of the window's height below the top bar. */
  share = 0.3;
  lastInput: InputPlace = null;
  private seen: unknown[] = [];
  private selection: Selection | null = null;
  private eventLanes: EventLanes | null = null;

  constructor(
    readonly session: Session,
    readonly timeline: Timeline,
  ) {
    super();
    this.follow();
    timeline.subscribe(() => this.follow());
  }

  get shown(): PanelName {
    const named = choiceSetting(this.session, "panel", PANEL_NAMES);
    return named ?? (this.selection?.kind === "area" ? "list" : "detail");
  }

  get isFolded(): boolean {
    return this.session.setting("folded") !== null;
  }

  /** Returns the drawn time to which System View is limited. */
  get range(): Span | null {
    return spanSetting(this.session, "panel_range");
  }

  limitTo(span: Span | null): void {
    this.session.set({ panel_range: spanText(span) });
  }

  show(panel: PanelName): void {
    this.session.set({ panel, folded: null });
  }

  toggleFold(): void {
    this.session.set({ folded: this.isFolded ? null : "1" });
  }

  resize(share: number): void {
    this.share = share;
    this.session.set({ folded: null });
    this.changed();
  }

  private follow(): void {
    const { selection, eventLanes, search, hidesPython, shiftRevision } = this.timeline;
    const seen = [selection, eventLanes, search, hidesPython, shiftRevision];
    if (seen.every((part, at) => part === this.seen[at])) return;
    const isOtherSelection = selection !== this.selection && !isUpdate(this.selection, selection);
    const isOtherLanes = eventLanes !== this.eventLanes;
    this.seen = seen;
    this.selection = selection;
    this.eventLanes = eventLanes;
    if (selection === null || selection.kind === "area") this.area = selection;
    // A selection that is restored from the address does not change the panel.
    if (this.lastInput !== null) {
      if (isOtherLanes && eventLanes) this.show("events");
      else if (isOtherSelection && selection) this.turnTo(selection);
    }
    this.changed();
  }

  /** A table stays open while the user selects its rows. */
  private turnTo(selection: Selection): void {
    if (this.lastInput === "panel" || (this.lastInput === "search" && this.shown === "find"))
      return;
    if (selection.kind === "marker") this.show("detail");
    else this.session.set({ panel: selection.kind === "area" ? "list" : "detail" });
  }
}

/** A slice is set again when its details arrive, and an area when its lanes or offsets change. */
function isUpdate(old: Selection | null, now: Selection | null): boolean {
  if (old?.kind === "area" && now?.kind === "area") return old.span === now.span;
  return old?.kind === "slice" && now?.kind === "slice" && now.detail !== null;
}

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
