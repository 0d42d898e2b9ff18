// The stage holds the state that the timeline's controls share, and the address does not keep.

import type { Point } from "../../../shared/geometry";
import { Observable } from "../../../shared/observable";
import type { Span } from "../../api/timeline";
import type { Movable } from "../actions/alignment";
import type { MenuTarget } from "../actions/menu";
import type { Hit } from "../state/hit";
import type { Timeline } from "../state/timeline";

export type PopupContent =
  | { kind: "ranks" | "units" | "flows" | "markers" }
  | { kind: "menu"; target: MenuTarget }
  | { kind: "offset"; node: Movable }
  | { kind: "marker"; marker: number };

export type Popup = PopupContent & { at: Point; opener?: Element };

export class ObservableValue<Value> extends Observable {
  value: Value | null = null;

  set(value: Value | null): void {
    if (value === this.value) return;
    this.value = value;
    this.changed();
  }
}

export class Stage {
  readonly popup = new ObservableValue<Popup>();
  readonly hover = new ObservableValue<{ hit: Hit; at: Point }>();
  /** The span that Alt+drag will zoom to. */
  readonly zoomBand = new ObservableValue<Span>();
  readonly canvas: { current: HTMLCanvasElement | null } = { current: null };
  /** The distance from the canvas's left edge, or null if the pointer is beside the canvas. */
  pointerX: number | null = null;

  constructor(readonly timeline: Timeline) {}

  get canvasBox(): DOMRect {
    return this.canvas.current?.getBoundingClientRect() ?? new DOMRect();
  }

  xOf({ clientX }: MouseEvent): number {
    return clientX - this.canvasBox.left;
  }

  /** Opens a popup below a button, or closes it if that button had opened it. */
  toggle(content: PopupContent, opener: Element): void {
    const { left, bottom } = opener.getBoundingClientRect();
    const isOpen = this.popup.value?.opener === opener;
    this.popup.set(isOpen ? null : { ...content, at: { x: left, y: bottom + 2 }, opener });
  }

  openMenu(target: MenuTarget, at: Point): void {
    this.hover.set(null);
    this.popup.set({ kind: "menu", target, at });
  }
}

export const pointOf = ({ clientX, clientY }: MouseEvent): Point => ({ x: clientX, y: clientY });
