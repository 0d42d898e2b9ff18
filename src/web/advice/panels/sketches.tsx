// Draws the selection with its neighbours. A group is drawn both before and after fusion.

import { useMemo, useRef } from "preact/hooks";
import { clamp } from "../../shared/numbers";
import { useSize } from "../../shared/use-size";
import { Sketch, sketchSize } from "../drawing/sketch";
import type { Item } from "../state/advice";
import { diagramAfter, diagramBefore } from "../state/neighbourhood";
import type { Session } from "../state/session";

/** Below this scale, the sketches wrap or scroll instead. */
const MIN_SCALE = 0.66;
/** Each figure has this many pixels of padding. */
const PADDING = 10;

export function Sketches({ session, item }: { session: Session; item: Item }) {
  const element = useRef<HTMLDivElement>(null);
  const room = useSize(element).width;
  const figures = useMemo(() => figuresOf(item), [item]);
  const widths = figures.map(({ diagram }) => sketchSize(diagram).width);
  const sideBySide = (room - PADDING * figures.length) / widths.reduce((a, b) => a + b);
  const stacked = (room - PADDING) / Math.max(...widths);
  // Both use one scale, so that the same operator looks the same.
  const scale = clamp(sideBySide >= MIN_SCALE ? sideBySide : stacked, MIN_SCALE, 1);
  return (
    <div class="sketches" ref={element}>
      {figures.map(({ caption, diagram }) => (
        <figure key={caption}>
          <figcaption>{caption}</figcaption>
          <div>
            <Sketch
              label={caption}
              diagram={diagram}
              scale={scale}
              subjects={item.operators}
              onPick={(operator) => session.pick(item.network, operator)}
            />
          </div>
        </figure>
      ))}
    </div>
  );
}

function figuresOf(item: Item) {
  const before = diagramBefore(item);
  if (item.list !== "Groups") return [{ caption: "With its neighbours", diagram: before }];
  return [
    { caption: "Before fusion", diagram: before },
    { caption: "After fusion", diagram: diagramAfter(item) },
  ];
}
