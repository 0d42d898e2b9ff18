// The camera decides which part of a layout is in view.

import type { Point, Size } from "../../shared/geometry";
import { clamp } from "../../shared/numbers";
import type { Rectangle } from "../layout/layout";

/** Below this zoom the boxes are too small and too many, so a map is painted instead. */
export const MIN_ZOOM_FOR_BOXES = 0.2;
export const MIN_ZOOM_FOR_TEXT = 0.45;
const MAX_ZOOM = 2.5;
/** This many pixels stay free around the drawing and around a revealed area. */
const MARGIN = 24;

export class Camera {
  /** The point of the layout that is in the middle of the view. */
  centre: Point;
  zoom = 1;
  size: Size = { width: 0, height: 0 };

  constructor(private readonly bounds: Rectangle) {
    this.centre = { x: (bounds.left + bounds.right) / 2, y: 0 };
  }

  /** A map is narrowed only until it fits. Otherwise a deep network would be a thin line. */
  get zoomX(): number {
    return Math.max(this.zoom, Math.min(MIN_ZOOM_FOR_BOXES, this.zoomsFor(this.bounds).x));
  }

  get inView(): Rectangle {
    const { x: left, y: top } = this.pointAt({ x: 0, y: 0 });
    const { x: right, y: bottom } = this.pointAt({ x: this.size.width, y: this.size.height });
    return { left, top, right, bottom };
  }

  /** Returns the point of the layout under a pixel of the view. */
  pointAt({ x, y }: Point): Point {
    return {
      x: this.centre.x + (x - this.size.width / 2) / this.zoomX,
      y: this.centre.y + (y - this.size.height / 2) / this.zoom,
    };
  }

  /** Moves as near to the point as it can without leaving the drawing. */
  moveTo({ x, y }: Point): void {
    const { left, top, right, bottom } = this.bounds;
    const within = (value: number, from: number, to: number, half: number) =>
      to - from < 2 * half ? (from + to) / 2 : clamp(value, from + half, to - half);
    this.centre = {
      x: within(x, left, right, (this.size.width / 2 - MARGIN) / this.zoomX),
      y: within(y, top, bottom, (this.size.height / 2 - MARGIN) / this.zoom),
    };
  }

  /** The distances are in pixels. */
  pan(right: number, down: number): void {
    this.moveTo({ x: this.centre.x + right / this.zoomX, y: this.centre.y + down / this.zoom });
  }

  /** Keeps what is under the pixel `pivot` in place. */
  zoomTo(zoom: number, pivot = { x: this.size.width / 2, y: this.size.height / 2 }): void {
    const before = this.pointAt(pivot);
    this.zoom = clamp(zoom, Math.min(this.zoomFor(this.bounds), 0.5), MAX_ZOOM);
    const after = this.pointAt(pivot);
    this.moveTo({ x: this.centre.x + before.x - after.x, y: this.centre.y + before.y - after.y });
  }

  fit(): void {
    this.zoomTo(Math.min(1, this.zoomFor(this.bounds)));
  }

  /** Centres `area`, or `core` if that is too large, at a zoom at which text can be read. */
  reveal(area: Rectangle, core = area): void {
    if (this.zoom < MIN_ZOOM_FOR_TEXT) this.zoom = 1;
    const { left, top, right, bottom } = this.zoomFor(area) >= this.zoom ? area : core;
    this.moveTo({ x: (left + right) / 2, y: (top + bottom) / 2 });
  }

  private zoomFor(area: Rectangle): number {
    const { x, y } = this.zoomsFor(area);
    return Math.min(x, y);
  }

  private zoomsFor({ left, top, right, bottom }: Rectangle): Point {
    const room = (length: number) => Math.max(1, length - 2 * MARGIN);
    return {
      x: room(this.size.width) / Math.max(1, right - left),
      y: room(this.size.height) / Math.max(1, bottom - top),
    };
  }
}
