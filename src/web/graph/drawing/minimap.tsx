// The minimap shows a whole side, with a frame around the visible part. It is also the pane's
// scroll bar.

import { followPointer } from "../../shared/hooks";
import { BOX_HEIGHT } from "./layout";
import { MapCanvas } from "./map-canvas";
import { SIDE_TITLES } from "./pane";
import type { SideOfStage } from "./stage";

const LARGEST_SCALE = 0.2;

export function Minimap({ stage, side }: SideOfStage) {
  const layout = stage.layouts[side];
  const scale = Math.min(LARGEST_SCALE, stage.size.height / layout.height);
  const { y } = stage.cameras[side];
  const [top, bottom] = [Math.max(0, y), Math.min(layout.height, y + stage.span)];
  const selected = stage.session.selection[side];
  const pixels = (length: number) => `${Math.round(length * scale)}px`;

  function onPointerDown(start: PointerEvent & { currentTarget: HTMLElement }): void {
    start.preventDefault();
    const origin = start.currentTarget.getBoundingClientRect().top;
    const jump = ({ clientY }: PointerEvent) => stage.centreOn(side, (clientY - origin) / scale);
    jump(start);
    followPointer(jump);
  }

  return (
    <div class="minimap" data-side={side}>
      <div role="img" aria-label={`${SIDE_TITLES[side]} minimap`} onPointerDown={onPointerDown}>
        {scale > 0 && <MapCanvas stage={stage} side={side} from={0} scale={scale} />}
        <div class="minimap-view" style={{ top: pixels(top), height: pixels(bottom - top) }} />
        {layout.has(selected) && (
          <div
            class="minimap-selection"
            style={{ top: pixels(layout.top(selected) + BOX_HEIGHT / 2) }}
          />
        )}
      </div>
    </div>
  );
}
