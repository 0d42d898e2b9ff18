// Defines the colours of the canvas.

/**
 * The lightness of these twelve hues keeps every pair apart with protanopia, deuteranopia and
 * tritanopia too. They are the same in both themes.
 */
export const SLICE_COLOURS = [
  "#e1b4c2",
  "#964d2a",
  "#b9753e",
  "#a5b369",
  "#c5db9e",
  "#399c7b",
  "#2c746e",
  "#9dd8fd",
  "#72aded",
  "#857bc7",
  "#67569b",
  "#c08cb3",
];

const LABEL_COLOURS = ["#101317", "#ffffff"];

export interface PixelColour {
  /** The colour as ImageData holds it. */
  pixel: number;
  /** The colour for text on it. */
  label: string;
}

export type Palette = ReturnType<typeof paletteOf>;

/** `variable` gives the theme's colours as "#rrggbb". */
export function paletteOf(variable: (name: string) => string) {
  const faded = (colour: string, share: number) => mix(colour, variable("surface"), share);
  const communication = pixelColourOf(variable("communication"));
  return {
    slices: SLICE_COLOURS.map(pixelColourOf),
    overlap: new Map([
      ["Computing", pixelColourOf(variable("computing"))],
      ["Communication", communication],
      ["Communication(Not Overlapped)", communication],
      ["Free", pixelColourOf(variable("free"))],
    ]),
    hit: pixelColourOf(variable("warn-mark")),
    dimmed: { ...pixelColourOf(faded(variable("muted"), 0.86)), label: variable("muted") },
    preview: pixelColourOf(faded(variable("muted"), 0.5)),
    dimmedPreview: pixelColourOf(faded(variable("muted"), 0.72)),
    counter: pixelColourOf(faded(variable("series-1"), 0.3)),
    counterPeak: pixelColourOf(faded(variable("series-1"), 0.55)),
    computing: faded(variable("computing"), 0.25),
    communication: faded(variable("communication"), 0.25),
    surface: variable("surface"),
    grid: variable("grid"),
    text: variable("text"),
    muted: variable("muted"),
    accent: variable("accent"),
  };
}

/**
 * The colour depends only on the name, so it is the same across lanes, ranks and runs. Trailing
 * serial numbers are ignored, so all calls of one collective, and all steps, look alike.
 */
export function colourIndexOf(name: string): number {
  let end = name.length;
  while (end > 1 && "0123456789_#".includes(name.charAt(end - 1))) end--;
  let hash = 0x811c9dc5;
  for (let at = 0; at < end; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return ((hash ^ (hash >>> 15)) >>> 0) % SLICE_COLOURS.length;
}

function pixelColourOf(colour: string): PixelColour {
  const [pixel = 0] = new Uint32Array(Uint8Array.of(...channelsOf(colour), 255).buffer);
  const [label = ""] = [...LABEL_COLOURS].sort((a, b) => contrast(colour, b) - contrast(colour, a));
  return { pixel, label };
}

/** A minified style sheet may have "#fff". */
function channelsOf(colour: string): number[] {
  const digits = colour.length === 4 ? colour.replace(/\w/g, "$&$&") : colour;
  return [1, 3, 5].map((at) => Number.parseInt(digits.slice(at, at + 2), 16));
}

function mix(colour: string, other: string, shareOfOther: number): string {
  const others = channelsOf(other);
  const channels = channelsOf(colour).map((own, at) =>
    Math.round(own + ((others[at] ?? 0) - own) * shareOfOther),
  );
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** Returns the contrast ratio as WCAG defines it. */
function contrast(one: string, other: string): number {
  const [a, b] = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(a / b, b / a);
}

function luminance(colour: string): number {
  const [red = 0, green = 0, blue = 0] = channelsOf(colour)
    .map((channel) => channel / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
