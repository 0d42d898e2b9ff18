// The stage knows which part of each side's layout is visible, and moves the view as the session
// changes.

import type { Size } from "../../shared/geometry";
import { clamp } from "../../shared/numbers";
import { Observable } from "../../shared/observable";
import { bySide, NONE, otherSide, SIDES, type SideName, type Sides } from "../state/module-tree";
import type { Focus, Session } from "../state/session";
import { BOX_HEIGHT, Layout } from "./layout";

/**
 * A camera uses the layout's units. `y` is at the pane's top edge, and `x` shifts the column to the
 * left.
 */
export interface Camera {
  x: number;
  y: number;
}

export interface SideOfStage {
  stage: Stage;
  side: SideName;
}

/** Below this the labels cannot be read and the boxes are too many, so a map is painted instead. */
export const MIN_ZOOM_FOR_BOXES = 0.2;
const MOST_ZOOM = 3;
const WIDEST_COLUMN = 900;

export class Stage extends Observable {
  layouts: Sides<Layout>;
  readonly cameras: Sides<Camera> = bySide(() => ({ x: 0, y: 0 }));
  zoom = 1;
  /** Both panes have this size, in screen pixels. */
  size = { width: 0, height: 0 };
  private followed: Focus | null = null;

  constructor(readonly session: Session) {
    super();
    this.layouts = bySide((side) => new Layout(session.outlines[side]));
    session.subscribe(() => this.catchUp());
  }

  /** Returns the visible height, in the layout's units. */
  get span(): number {
    return this.size.height / this.zoom;
  }

  /** Returns the width that boxes may take. Zooming out gives their labels more of it. */
  get room(): number {
    return Math.min(this.size.width / Math.min(this.zoom, 1), WIDEST_COLUMN);
  }

  resize(size: Size): void {
    this.size = size;
    this.catchUp();
  }

  /** The distances are in screen pixels. */
  pan(side: SideName, right: number, down: number): void {
    for (const moved of this.session.follows ? SIDES : [side]) {
      const camera = this.cameras[moved];
      const reach = this.layouts[moved].width(this.room) / 2;
      camera.x = clamp(camera.x + right / this.zoom, -reach, reach);
      // A side that was lined up with the other may be past its end, and must not snap back.
      const [least, most] = [Math.min(0, camera.y), Math.max(this.lastY(moved), camera.y)];
      camera.y = clamp(camera.y + down / this.zoom, least, most);
    }
    this.changed();
  }

  centreOn(side: SideName, y: number): void {
    this.cameras[side].y = clamp(y - this.span / 2, 0, this.lastY(side));
    if (this.session.follows) this.lineUpNear(side, y);
    this.changed();
  }

  /**
   * Keeps the point `pivot` pixels below the top in place. By default that is the selection, if it
   * is visible.
   */
  zoomTo(zoom: number, pivot?: number): void {
    const next = clamp(zoom, Math.min(this.fittingZoom(), 0.5), MOST_ZOOM);
    const fixed = pivot ?? this.defaultPivot();
    const shift = fixed / this.zoom - fixed / next;
    this.zoom = next;
    for (const side of SIDES) {
      const camera = this.cameras[side];
      camera.y = clamp(camera.y + shift, 0, this.lastY(side));
    }
    const { side, node, follows } = this.session;
    if (follows && this.isInView(side, node)) this.lineUp(side, node);
    this.changed();
  }

  fit(): void {
    this.zoom = Math.min(this.fittingZoom(), 1);
    for (const side of SIDES) this.cameras[side] = { x: 0, y: 0 };
    this.changed();
  }

  /** Goes back to 100%, at the selection. */
  resetZoom(): void {
    const { side, node, follows } = this.session;
    this.zoomTo(1);
    for (const camera of Object.values(this.cameras)) camera.x = 0;
    if (node !== NONE) this.reveal({ side, node, withPartner: follows });
    this.changed();
  }

  /** Returns how many pixels the node's middle lies below the pane's top edge. */
  middleOnScreen(side: SideName, node: number): number {
    return (this.layouts[side].top(node) + BOX_HEIGHT / 2 - this.cameras[side].y) * this.zoom;
  }

  isInView(side: SideName, node: number): boolean {
    const y = this.middleOnScreen(side, node);
    return this.layouts[side].has(node) && y >= 0 && y <= this.size.height;
  }

  private catchUp(): void {
    for (const side of SIDES) this.layOut(side);
    const { focus } = this.session;
    if (focus && focus !== this.followed && this.size.height > 0) {
      this.reveal(focus);
      this.followed = focus;
    }
    this.changed();
  }

  private layOut(side: SideName): void {
    const outline = this.session.outlines[side];
    if (this.layouts[side].version === outline.version) return;
    this.layouts = { ...this.layouts, [side]: new Layout(outline) };
    // What was clicked should stay under the pointer, so only a view past the end is moved.
    const camera = this.cameras[side];
    if (camera.y > this.layouts[side].height - 2 * BOX_HEIGHT) camera.y = this.lastY(side);
  }

  private reveal({ side, node, withPartner }: Focus): void {
    if (node === NONE) {
      for (const camera of Object.values(this.cameras)) camera.y = 0;
      return;
    }
    if (this.zoom < MIN_ZOOM_FOR_BOXES) this.zoom = 1;
    const camera = this.cameras[side];
    const top = this.layouts[side].top(node);
    const nearest = clamp(camera.y, top + BOX_HEIGHT + 4 - this.span, top - 4);
    // The first node to be shown is centred, and so is any node that is far away.
    const far = this.followed === null || Math.abs(nearest - camera.y) > 3 * BOX_HEIGHT;
    camera.y = far ? clamp(top + (BOX_HEIGHT - this.span) / 2, 0, this.lastY(side)) : nearest;
    if (far) camera.x = 0;
    if (!withPartner || this.lineUp(side, node) || this.lineUpNear(side, top)) return;
    this.lineUp(side, this.session.matching.matchedAncestor(side, node));
  }

  /** Moves the other side so that the node's partner is level with it, if that has a box. */
  private lineUp(side: SideName, node: number): boolean {
    const other = otherSide(side);
    const partner = this.session.matching.partner(side, node);
    if (!this.layouts[other].has(partner)) return false;
    const { x, y } = this.cameras[side];
    const shift = this.layouts[other].top(partner) - this.layouts[side].top(node);
    this.cameras[other] = { x, y: y + shift };
    return true;
  }

  /** Lines up the pair in view that is nearest to `y`, if there is one. */
  private lineUpNear(side: SideName, y: number): boolean {
    const layout = this.layouts[side];
    const distance = (node: number) => Math.abs(layout.top(node) - y);
    const reach = Math.min(this.span, this.size.height) / 2;
    const near = layout.between(y - reach, y + reach).filter((node) => distance(node) <= reach);
    return near.sort((a, b) => distance(a) - distance(b)).some((node) => this.lineUp(side, node));
  }

  private defaultPivot(): number {
    const { side, node } = this.session;
    return this.isInView(side, node) ? this.middleOnScreen(side, node) : this.size.height / 2;
  }

  private lastY(side: SideName): number {
    return Math.max(0, this.layouts[side].height - this.span);
  }

  private fittingZoom(): number {
    const { width, height } = this.size;
    const layouts = Object.values(this.layouts);
    return Math.min(...layouts.map((one) => Math.min(height / one.height, width / one.width(0))));
  }
}
