// This file reads what a node's name says about it.

export type Kind = "m" | "g" | "a" | "c";

export interface ParsedName {
  /** The path is empty for an API or a collection. */
  path: string[];
  /** This is a module's class, or an API's own name such as "linear". */
  className: string;
  /** It is "forward", "backward" or "parameters_grad", or empty if the name has none of them. */
  direction: string;
  call: string;
}

const DIRECTIONS = ["forward", "backward", "parameters_grad"];

export function parseName(name: string, kind: Kind): ParsedName {
  const fields = name.split(".");
  if (kind === "a") {
    const [className = name, call = "", direction = ""] = fields.slice(-3);
    return { path: [], className, direction, call };
  }
  // Old dumps give parameter gradients no number.
  const at = fields.length - (fields.at(-1) === "parameters_grad" ? 1 : 2);
  const direction = fields[at] ?? "";
  if (kind === "c" || at < 2 || !DIRECTIONS.includes(direction)) {
    return { path: [], className: name, direction: "", call: "" };
  }
  const className = fields[at - 1] ?? "";
  return { path: fields.slice(1, at - 1), className, direction, call: fields[at + 1] ?? "" };
}

/** A label has parts, so that its start, which repeats the ancestors, can be shortened first. */
export interface Label {
  start: string;
  end: string;
  /** It is empty for a module's first call. */
  call: string;
}

/**
 * A module's label has the form of the vendor's layer-mapping guide:
 * `module.forward.module.GPTModel`.
 */
export function labelOf(name: string, kind: Kind): Label {
  const { path, className, direction, call } = parseName(name, kind);
  const [first, ...rest] = path;
  if (first === undefined) return { start: "", end: name, call: "" };
  const ownFields = /^\d+$/.test(rest.at(-1) ?? "") ? 2 : 1;
  const dotted = (fields: string[]) => fields.map((field) => `${field}.`).join("");
  const start = dotted([first, direction]);
  const end = dotted(rest.slice(-ownFields)) + className;
  const later = call === "0" ? "" : call;
  if (rest.length < ownFields) return { start: "", end: start + end, call: later };
  return { start: start + dotted(rest.slice(0, -ownFields)), end, call: later };
}
