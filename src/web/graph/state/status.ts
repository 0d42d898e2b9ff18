import type { Tone } from "../../shared/controls";
import type { Page, Summary } from "../data";
import type { Overflow } from "./module-tree";

/** The status is "-" where there is no golden side. */
export type Status = "p" | "w" | "e" | "u" | "-";

export interface Wording {
  word: string;
  tone: Tone;
}

export const STATUSES: Record<Status, Wording> = {
  e: { word: "error", tone: "bad" },
  w: { word: "warning", tone: "warn" },
  p: { word: "pass", tone: "good" },
  u: { word: "unmatched", tone: "neutral" },
  "-": { word: "", tone: "neutral" },
};

export const OVERFLOWS: Record<Overflow, Wording & { hint: string }> = {
  c: { word: "critical", tone: "bad", hint: "Normal inputs, but NaN or Inf in the outputs" },
  h: {
    word: "high",
    tone: "warn",
    hint: "NaN or Inf in inputs and outputs, or a norm that grows more than a hundredfold",
  },
  m: { word: "medium", tone: "neutral", hint: "NaN or Inf in the inputs only" },
  "-": { word: "", tone: "neutral", hint: "" },
};

/** Unmatched counts as pass. */
export function worst(statuses: Status[]): Status {
  return statuses.includes("e") ? "e" : statuses.includes("w") ? "w" : "p";
}

/**
 * A verdict is green only if the run is complete, and no node is in error.
 */
export function verdictOf(result: Summary, { golden, mode }: Page): Wording {
  if (golden === "" && !result.isReplayed) return { word: "Not compared", tone: "neutral" };
  if (result.verdict === "inputs_differ") return { word: "Inputs differ", tone: "bad" };
  if (result.verdict === "divergence") return { word: "Divergence", tone: "bad" };
  if (result.verdict === "accumulates") return { word: "Error accumulates", tone: "warn" };
  if (result.tooFewMatches) return { word: "Too few matches", tone: "warn" };
  if (result.unreadable > 0) return { word: "Files unreadable", tone: "warn" };
  if (result.inconclusive) return { word: "Inconclusive", tone: "warn" };
  if (mode === "structure") return { word: "Structure only", tone: "neutral" };
  if (result.counts.error > 0) return { word: "Nodes in error", tone: "warn" };
  return { word: golden === "" ? "No wrong kernel" : "No divergence", tone: "good" };
}
