// Shows the whole graph as boxes or as a map, and handles the pointer, wheel and arrow keys.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "../../shared/geometry";
import { followDrag, followWheel } from "../../shared/gestures";
import { useWatched } from "../../shared/hooks";
import { useSize } from "../../shared/use-size";
import type { PlacedBox } from "../state/diagram";
import { MIN_ZOOM_FOR_BOXES, MIN_ZOOM_FOR_TEXT } from "./camera";
import { Canvas } from "./canvas";
import { tooltipOf } from "./labels";
import { Minimap } from "./minimap";
import { paintBoxes } from "./paint-boxes";
import { paintMap } from "./paint-map";
import { FRAME_PADDING } from "./shapes";
import type { Scene, Stage } from "./stage";

type ViewEvent<Kind> = Kind & { currentTarget: HTMLElement };

const KEY_PIXELS = 60;
/** A click counts within this distance of a box, or anywhere within the box's frame. */
const REACH_PIXELS = 4;

export function ModelView({ stage }: { stage: Stage }) {
  useWatched(stage);
  const element = useRef<HTMLDivElement>(null);
  const dragged = useRef(false);
  const size = useSize(element);
  useLayoutEffect(() => stage.resize(size), [stage, size]);
  const { scene, marks, session } = stage;
  if (!scene) return null;
  const { diagram, camera } = scene;
  const pan = (right: number, down: number) => stage.move(() => camera.pan(right, down));

  function onClick(event: ViewEvent<MouseEvent>): void {
    const operator = scene && boxUnder(scene, event)?.operator;
    if (dragged.current || typeof operator !== "number") return;
    session.pick(diagram.network, operator, { inPlace: camera.zoom >= MIN_ZOOM_FOR_TEXT });
  }

  function onPointerMove(event: ViewEvent<PointerEvent>): void {
    const box = scene && event.buttons === 0 ? boxUnder(scene, event) : undefined;
    event.currentTarget.title = box ? tooltipOf(box) : "";
  }

  function onWheel(event: ViewEvent<WheelEvent>): void {
    followWheel(event, pan, (factor) =>
      stage.move(() => camera.zoomTo(camera.zoom * factor, pixelOf(event))),
    );
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move = keyMove(event.key, size.height);
    if (!move || event.altKey) return;
    event.preventDefault();
    pan(...move);
  }

  return (
    <div class="drawing">
      <div
        class="model-view"
        ref={element}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is panned with the arrow keys
        tabIndex={0}
        aria-label="Drawing of the graph"
        onClick={onClick}
        onPointerDown={(event) => followDrag(event, dragged, pan)}
        onPointerMove={onPointerMove}
        onWheel={onWheel}
        onKeyDown={onKeyDown}
      >
        <Canvas
          size={size}
          inputs={[marks, camera.centre, camera.zoom]}
          paint={(context, palette) =>
            camera.zoom < MIN_ZOOM_FOR_BOXES
              ? paintMap(context, palette, { diagram, marks, area: camera.inView, size })
              : paintBoxes(context, palette, scene, marks)
          }
        />
        {diagram.boxes.length === 0 && <p class="empty">This graph has nothing but constants.</p>}
      </div>
      <Minimap stage={stage} scene={scene} />
    </div>
  );
}

function pixelOf({ clientX, clientY, currentTarget }: ViewEvent<MouseEvent>): Point {
  const { left, top } = currentTarget.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

function boxUnder({ diagram, camera }: Scene, event: ViewEvent<MouseEvent>): PlacedBox | undefined {
  const { x, y } = camera.pointAt(pixelOf(event));
  const reachAt = (zoom: number) => Math.max(FRAME_PADDING, REACH_PIXELS / zoom);
  const node = diagram.layout.nodeAt(x, y, { x: reachAt(camera.zoomX), y: reachAt(camera.zoom) });
  return diagram.boxes[node ?? -1];
}

function keyMove(key: string, pageHeight: number): [right: number, down: number] | undefined {
  const moves: Record<string, [number, number]> = {
    ArrowLeft: [-KEY_PIXELS, 0],
    ArrowRight: [KEY_PIXELS, 0],
    ArrowUp: [0, -KEY_PIXELS],
    ArrowDown: [0, KEY_PIXELS],
    PageUp: [0, KEY_PIXELS - pageHeight],
    PageDown: [0, pageHeight - KEY_PIXELS],
    Home: [0, -Infinity],
    End: [0, Infinity],
  };
  return moves[key];
}
