// Defines the heatmap's colours, and the legend that explains them.

import { positions } from "../../../shared/numbers";
import { COMMUNICATION } from "../../strings/communication";
import { Swatch } from "../parts/controls";
import { type Link, type Measure, QUANTITY_TEXT } from "./links";

export interface HeatScale {
  measure: Measure;
  /** The scale starts at 0, so that links which differ by little look alike. */
  most: number;
  transports: string[];
}

const SHADES = 9;
const CATEGORIES = 8;

export function heatScale(links: Link[], measure: Measure): HeatScale {
  const value = (link: Link) => (measure === "transport" ? 0 : link[measure]);
  return {
    measure,
    most: links.reduce((most, link) => Math.max(most, value(link)), 0),
    transports: [...new Set(links.map((link) => link.transport))].sort(),
  };
}

const transportColour = (index: number) => `curve-${(index % CATEGORIES) + 1}`;

/** Returns the names of the CSS variables for the cell and for its text. */
export function heatColours({ measure, most, transports }: HeatScale, link: Link) {
  if (measure === "transport")
    return { fill: transportColour(transports.indexOf(link.transport)), ink: "surface" };
  const shade = Math.min(SHADES - 1, Math.floor((SHADES * link[measure]) / (most || 1)));
  return { fill: `heat-${shade}`, ink: shade > SHADES / 2 ? "surface" : "text" };
}

export function HeatLegend({ scale, hasSlow }: { scale: HeatScale; hasSlow: boolean }) {
  const { measure, most, transports } = scale;
  return (
    <ul class="legend" aria-label={COMMUNICATION.measures[measure]}>
      {measure === "transport" ? (
        transports.map((transport, index) => (
          <li key={transport}>
            <Swatch colour={`var(--${transportColour(index)})`} /> {transport}
          </li>
        ))
      ) : (
        <li>
          0
          <span class="heat-ramp">
            {positions(SHADES).map((shade) => (
              <Swatch key={shade} colour={`var(--heat-${shade})`} />
            ))}
          </span>
          {QUANTITY_TEXT[measure](most)}
        </li>
      )}
      {hasSlow && (
        <li>
          <span class="colour-swatch slow-swatch" /> {COMMUNICATION.slowLink}
        </li>
      )}
    </ul>
  );
}
