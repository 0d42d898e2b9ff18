// Which bottom panel is open, and what the panels keep while the user looks elsewhere.

import { Observable } from "../../shared/observable";
import type { Span } from "../api/timeline";
import type { Session } from "../shell/session";
import { choiceSetting, spanSetting, spanText } from "../shell/settings";
import type { EventLanes, Selection, TimelineLink } from "../timeline/link";

export const PANEL_NAMES = ["detail", "list", "system", "events", "find"] as const;
export type PanelName = (typeof PANEL_NAMES)[number];

export type Area = Extract<Selection, { kind: "area" }>;

/** Where the user last pressed a key or a button. Null until then. */
export type InputPlace = "panel" | "search" | "elsewhere" | null;

/** Unlike the timeline, it does not change with each frame of a pan. */
export class Panels extends Observable {
  /** Stays when a slice is selected, so that its list can be gone through row by row. */
  area: Area | null = null;
  /** Of the window's height below the top bar. */
  share = 0.3;
  lastInput: InputPlace = null;
  private seen: unknown[] = [];
  private selection: Selection | null = null;
  private eventLanes: EventLanes | null = null;

  constructor(
    readonly session: Session,
    readonly timeline: TimelineLink,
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

  /** The drawn time to which System View is limited. */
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
    // What is restored from the address leaves the panel as the address has it.
    if (this.lastInput !== null) {
      if (isOtherLanes && eventLanes) this.show("events");
      else if (isOtherSelection && selection) this.turnTo(selection);
    }
    this.changed();
  }

  /** A table stays open while the user selects through it. */
  private turnTo(selection: Selection): void {
    if (this.lastInput === "panel" || (this.lastInput === "search" && this.shown === "find"))
      return;
    if (selection.kind === "marker") this.show("detail");
    else this.session.set({ panel: selection.kind === "area" ? "list" : "detail" });
  }
}

/** A slice is given again with its details, and an area whenever its lanes or offsets change. */
function isUpdate(old: Selection | null, now: Selection | null): boolean {
  if (old?.kind === "area" && now?.kind === "area") return old.span === now.span;
  return old?.kind === "slice" && now?.kind === "slice" && now.detail !== null;
}
