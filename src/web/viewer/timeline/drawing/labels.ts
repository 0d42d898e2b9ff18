// Text within boxes.

const ELLIPSIS = "…";
/** Fewer letters than this say nothing. */
const LEAST_LETTERS = 2;

export interface Label {
  text: string;
  colour: string;
  /** Of the part of its box that is in view. */
  left: number;
  right: number;
  middle: number;
}

/** By font and letter: measuring each label would take longer than drawing it. */
const letterWidths = new Map<string, Map<string, number>>();

export function paintLabels(context: CanvasRenderingContext2D, labels: Label[], padding: number) {
  const widthOf = measurer(context);
  let colourSet = "";
  for (const { text, colour, left, right, middle } of labels) {
    const fitted = fit(text, right - left - 2 * padding, widthOf);
    if (fitted === "") continue;
    if (colour !== colourSet) context.fillStyle = colour;
    colourSet = colour;
    context.fillText(fitted, Math.round(left + padding), middle);
  }
}

/** All of `text`, or its start and an ellipsis, or nothing. */
export function fit(text: string, room: number, widthOf: (letter: string) => number): string {
  const roomBeforeEllipsis = room - widthOf(ELLIPSIS);
  let width = 0;
  let end = 0;
  for (const letter of text) {
    width += widthOf(letter);
    if (width > room) return end < LEAST_LETTERS ? "" : text.slice(0, end) + ELLIPSIS;
    if (width <= roomBeforeEllipsis) end += letter.length;
  }
  return text;
}

function measurer(context: CanvasRenderingContext2D): (letter: string) => number {
  const widths = letterWidths.get(context.font) ?? new Map<string, number>();
  letterWidths.set(context.font, widths);
  return (letter) => {
    const known = widths.get(letter);
    if (known !== undefined) return known;
    const { width } = context.measureText(letter);
    widths.set(letter, width);
    return width;
  };
}
