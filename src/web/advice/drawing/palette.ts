// Reads the colours of the theme and of drawing.css for use on a canvas.

const NAMES = [
  "surface",
  "text",
  "muted",
  "accent",
  "accent-tint",
  "bad",
  "warn-mark",
  "edge",
  "edge-faint",
  "group",
  "group-tint",
  "hit",
  "cube",
  "vector",
  "other",
  "aicpu",
  "plain",
  "kernel",
  "on-head",
] as const;

export type Palette = Record<(typeof NAMES)[number], string>;

export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const entries = NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return Object.fromEntries(entries);
}
