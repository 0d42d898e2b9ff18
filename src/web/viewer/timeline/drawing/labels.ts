// Paints text within boxes.

const ELLIPSIS = "…";
/** A label with fewer letters than this is left out. */
const MIN_LETTERS = 2;

export interface Label {
  text: string;
  colour: string;
  /** The edges of the visible part of its box. */
  left: number;
  right: number;
  middle: number;
}

/** Widths are cached by font and letter, because measuring a label takes longer than drawing it. */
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

/** Returns all of `text`, or its start with an ellipsis, or "". */
export function fit(text: string, room: number, widthOf: (letter: string) => number): string {
  const roomBeforeEllipsis = room - widthOf(ELLIPSIS);
  let width = 0;
  let end = 0;
  for (const letter of text) {
    width += widthOf(letter);
    if (width > room) return end < MIN_LETTERS ? "" : text.slice(0, end) + ELLIPSIS;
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
