// A sketch is a small SVG diagram. Unlike a canvas, it can be read aloud, copied and printed.

import { NO_GROUP } from "../layout/grid";
import { BOX_HEIGHT, type Layout } from "../layout/layout";
import type { Diagram, PlacedBox, PlacedWire } from "../state/diagram";
import { FUSED_TAG, LABEL_HEIGHT, labelsOf, shapeLabels, TEXT_INSET, tooltipOf } from "./labels";
import { ALL_ROWS, BAND_WIDTH, BOX_RADIUS, frameShape, HEAD_HEIGHT, wireShape } from "./shapes";

const MARGIN = 14;

interface Props {
  label: string;
  diagram: Diagram;
  /** Pixels for each unit of the layout. */
  scale: number;
  /** The operators that the sketch is about. */
  subjects: number[];
  onPick: (operator: number) => void;
}

/** Returns the size at a scale of 1. */
export function sketchSize({ layout: { bounds } }: Diagram) {
  return {
    width: bounds.right - bounds.left + 2 * MARGIN,
    height: bounds.bottom - bounds.top + 2 * MARGIN,
  };
}

export function Sketch({ label, diagram, scale, subjects, onPick }: Props) {
  const { layout, boxes, wires } = diagram;
  const { width, height } = sketchSize(diagram);
  const { area, bands } = frameShape(layout, boxes, wires, ALL_ROWS);
  const isSubject = ({ operator }: PlacedBox) =>
    area === "" && operator !== null && subjects.includes(operator);
  return (
    <svg
      class="sketch"
      width={Math.floor(width * scale)}
      height={Math.floor(height * scale)}
      viewBox={`${layout.bounds.left - MARGIN} ${layout.bounds.top - MARGIN} ${width} ${height}`}
      aria-label={label}
    >
      <path class="frame-line" d={area} stroke-width={3} />
      <path class="frame-line" d={bands} stroke-width={BAND_WIDTH + 3} />
      <path class="frame-area" d={area} />
      <path class="frame-band" d={bands} stroke-width={BAND_WIDTH} />
      {wires.map((wire, at) => (
        <WireView key={at} layout={layout} wire={wire} />
      ))}
      {shapeLabels(layout, wires).map(({ text, x, y, width, group }, at) => (
        <g key={at} transform={`translate(${x} ${y})`}>
          <rect
            class={group === NO_GROUP ? "blank" : "frame-area"}
            x={-width / 2}
            y={-LABEL_HEIGHT / 2}
            width={width}
            height={LABEL_HEIGHT}
          />
          <text class="shape" y={3} text-anchor="middle">
            {text}
          </text>
        </g>
      ))}
      {boxes.map((box, at) => (
        <BoxView key={at} layout={layout} box={box} ringed={isSubject(box)} onPick={onPick} />
      ))}
    </svg>
  );
}

function WireView({ layout, wire }: { layout: Layout; wire: PlacedWire }) {
  const { line, arrow, mark } = wireShape(layout, wire, ALL_ROWS);
  const isControl = wire.tensors.length === 0;
  return (
    <g class="wire" data-kind={wire.blocked ? "blocked" : isControl ? "control" : "data"}>
      <title>{isControl ? "Control edge" : [...new Set(wire.tensors)].join("\n")}</title>
      <path d={line} fill="none" />
      <path d={arrow} stroke="none" />
      {wire.blocked && (
        <g transform={`translate(${mark.x} ${mark.y})`} stroke="none">
          <circle r={5.5} />
          <rect class="blank" x={-3.5} y={-1} width={7} height={2} />
        </g>
      )}
    </g>
  );
}

interface BoxProps {
  layout: Layout;
  box: PlacedBox;
  ringed: boolean;
  onPick: (operator: number) => void;
}

function BoxView({ layout, box, ringed, onPick }: BoxProps) {
  const { width, operator, cell } = box;
  const { title, name } = labelsOf(box);
  const pick = () => operator !== null && onPick(operator);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the role is there, but chosen at run time
    <g
      class="box"
      data-family={box.family}
      transform={`translate(${cell.x - width / 2} ${layout.top(cell.row)})`}
      role={operator === null ? "img" : "button"}
      tabindex={operator === null ? undefined : 0}
      onClick={pick}
      onKeyDown={({ key }) => key === "Enter" && pick()}
    >
      <title>{tooltipOf(box)}</title>
      {ringed && (
        <rect class="ring" x={-2} y={-2} width={width + 4} height={BOX_HEIGHT + 4} rx={6} />
      )}
      <rect class="head" width={width} height={BOX_HEIGHT} rx={BOX_RADIUS} />
      <path
        class="blank"
        d={`M1 ${HEAD_HEIGHT}H${width - 1}V${BOX_HEIGHT - 4}q0 3 -3 3H4q-3 0 -3 -3z`}
      />
      <text class="title" x={TEXT_INSET} y={12.5}>
        {title}
      </text>
      {box.fused && (
        <text class="tag" x={width - TEXT_INSET} y={12} text-anchor="end">
          {FUSED_TAG}
        </text>
      )}
      <text class="name" x={TEXT_INSET} y={28.5}>
        {name}
      </text>
      {box.flagged && <circle class="flag" r={5.75} />}
    </g>
  );
}
