// This canvas handles the pointer: it has a tooltip, clicks, and a box that can be dragged out.

import type { ComponentChild } from "preact";
import { useRef, useState } from "preact/hooks";
import { Tooltip } from "../../../shared/chart/plot";
import { MIN_DRAG } from "../../../shared/chart/plot-options";
import type { Point, Size } from "../../../shared/geometry";
import { clamp } from "../../../shared/numbers";
import { type Brush, Canvas } from "./canvas";

export interface DrawingProps extends Size {
  /** Describes the drawing for screen readers. */
  label: string;
  paint: (brush: Brush) => void;
  tooltip: (at: Point) => ComponentChild;
  onPick?: (at: Point) => void;
  onDoubleClick?: (at: Point) => void;
  /** Gets the top left and the bottom right corner. */
  onDrag?: (first: Point, last: Point) => void;
  /** If set, a drag selects the whole height, and a vertical line follows the pointer. */
  isSideways?: boolean;
  onWheel?: (event: WheelEvent, at: Point) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

type Pointer = Point & { clientX: number; clientY: number };

export function Drawing(props: DrawingProps) {
  const { width, height, isSideways } = props;
  const element = useRef<HTMLDivElement>(null);
  const [pointer, setPointer] = useState<Pointer | null>(null);
  const [pressed, setPressed] = useState<Point | null>(null);

  function pointerOf({ clientX, clientY }: MouseEvent): Pointer {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    const [x, y] = [clamp(clientX - left, 0, width), clamp(clientY - top, 0, height)];
    return { x, y, clientX, clientY };
  }

  function isDrag(from: Point, to: Point): boolean {
    const distance = Math.hypot(to.x - from.x, isSideways ? 0 : to.y - from.y);
    return Boolean(props.onDrag) && distance >= MIN_DRAG;
  }

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    element.current?.setPointerCapture(event.pointerId);
    setPressed(pointerOf(event));
  }

  function onPointerUp(event: PointerEvent): void {
    if (!pressed) return;
    const released = pointerOf(event);
    setPressed(null);
    if (isDrag(pressed, released)) props.onDrag?.(...corners(pressed, released));
    else props.onPick?.(released);
  }

  const tip = pointer && !pressed && props.tooltip(pointer);
  return (
    <div
      ref={element}
      class="drawing"
      role="img"
      aria-label={props.label}
      tabIndex={props.onKeyDown && 0}
      onPointerDown={onPointerDown}
      onPointerUp={onPointerUp}
      onPointerCancel={() => setPressed(null)}
      onPointerMove={(event) => setPointer(pointerOf(event))}
      onPointerLeave={() => setPointer(null)}
      onDblClick={(event) => props.onDoubleClick?.(pointerOf(event))}
      onWheel={(event) => props.onWheel?.(event, pointerOf(event))}
      onKeyDown={props.onKeyDown}
    >
      <Canvas width={width} height={height} paint={props.paint} />
      {pointer && pressed && isDrag(pressed, pointer) && (
        <DragBox corners={corners(pressed, pointer)} isSideways={isSideways} />
      )}
      {tip && isSideways && <div class="drawing-rule" style={{ left: `${pointer.x}px` }} />}
      {tip && <Tooltip hover={pointer}>{tip}</Tooltip>}
    </div>
  );
}

function corners(a: Point, b: Point): [first: Point, last: Point] {
  return [
    { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y) },
    { x: Math.max(a.x, b.x), y: Math.max(a.y, b.y) },
  ];
}

function DragBox(props: { corners: [Point, Point]; isSideways?: boolean }) {
  const [first, last] = props.corners;
  const across = { left: `${first.x}px`, width: `${last.x - first.x}px` };
  const down = props.isSideways
    ? { top: "0", bottom: "0" }
    : { top: `${first.y}px`, height: `${last.y - first.y}px` };
  return <div class="drawing-drag" style={{ ...across, ...down }} />;
}
