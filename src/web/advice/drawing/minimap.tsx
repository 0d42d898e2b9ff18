// The minimap shows the whole graph and frames the part in view. It is also the scroll bar.

import { useRef } from "preact/hooks";
import type { Size } from "../../shared/geometry";
import { followPointer } from "../../shared/hooks";
import { useSize } from "../../shared/use-size";
import type { Rectangle } from "../layout/layout";
import { Canvas } from "./canvas";
import { paintMap } from "./paint-map";
import type { Scene, Stage } from "./stage";

const LARGEST_SCALE = 0.12;
const INSET = 5;

export function Minimap({ stage, scene: { diagram, camera } }: { stage: Stage; scene: Scene }) {
  const element = useRef<HTMLDivElement>(null);
  const size = useSize(element);
  const { marks } = stage;
  const area = areaShown(diagram.layout.bounds, size);
  const [width, height] = [area.right - area.left, area.bottom - area.top];
  const { inView } = camera;
  const share = (part: number, whole: number) => `${Math.max(0, (100 * part) / whole)}%`;

  function onPointerDown(start: PointerEvent & { currentTarget: HTMLElement }): void {
    start.preventDefault();
    const box = start.currentTarget.getBoundingClientRect();
    const jump = ({ clientX, clientY }: PointerEvent) =>
      stage.move(() =>
        camera.moveTo({
          x: area.left + ((clientX - box.left) / box.width) * width,
          y: area.top + ((clientY - box.top) / box.height) * height,
        }),
      );
    jump(start);
    followPointer(jump);
  }

  return (
    <div
      class="minimap"
      ref={element}
      role="img"
      aria-label="Minimap"
      onPointerDown={onPointerDown}
    >
      <Canvas
        size={size}
        inputs={[marks]}
        paint={(context, palette) => paintMap(context, palette, { diagram, marks, area, size })}
      />
      <div
        class="minimap-view"
        style={{
          left: share(inView.left - area.left, width),
          right: share(area.right - inView.right, width),
          top: share(inView.top - area.top, height),
          bottom: share(area.bottom - inView.bottom, height),
        }}
      />
    </div>
  );
}

/** Each direction has its own scale, because networks are far taller than wide. */
function areaShown({ left, top, right, bottom }: Rectangle, { width, height }: Size): Rectangle {
  const scaleFor = (room: number, length: number) =>
    Math.min(LARGEST_SCALE, Math.max(1, room - 2 * INSET) / Math.max(1, length));
  const [scaleX, scaleY] = [scaleFor(width, right - left), scaleFor(height, bottom - top)];
  const [middle, first] = [(left + right) / 2, top - INSET / scaleY];
  const half = width / scaleX / 2;
  return { left: middle - half, right: middle + half, top: first, bottom: first + height / scaleY };
}
