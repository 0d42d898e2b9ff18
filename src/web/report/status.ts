// This file chooses the word and the colour for a result, or for one of its operators.

import type { Tone } from "../shared/controls";
import type { Result } from "./data";

export interface Status {
  word: string;
  tone: Tone;
}

type Outcome = Pick<Result, "verdict" | "inconclusive" | "gate" | "coverage">;

/** Only a run without any problem is green. */
export function verdictStatus({ verdict, inconclusive, gate, coverage }: Outcome): Status {
  if (verdict === "divergence") return { word: "Divergence", tone: "bad" };
  if (verdict === "inputs_differ") return { word: "Inputs differ", tone: "bad" };
  if (verdict === "accumulates") return { word: "Error accumulates", tone: "warn" };
  if (inconclusive) return { word: "Inconclusive", tone: "warn" };
  if (verdict === null) return { word: "Single comparison", tone: "neutral" };
  const spotless = gate?.passed !== false && coverage.unreadable.length === 0;
  return { word: "No divergence", tone: spotless ? "good" : "neutral" };
}

export function gateStatus({ gate, inconclusive }: Outcome): Status | null {
  if (!gate) return null;
  if (!gate.passed) return { word: "Gate failed", tone: "bad" };
  return { word: "Gate passed", tone: inconclusive ? "neutral" : "good" };
}

/** Returns the verdict's status, unless a failed gate is the worse news. */
export function overallStatus(outcome: Outcome): Status {
  const verdict = verdictStatus(outcome);
  const gate = gateStatus(outcome);
  return gate?.tone === "bad" && verdict.tone !== "bad" ? gate : verdict;
}

export function operatorStatus(
  { firstDivergence, suspects }: Pick<Result, "firstDivergence" | "suspects">,
  operator: number | null,
): Status | null {
  if (operator === null) return null;
  if (operator === firstDivergence) return { word: "first divergence", tone: "bad" };
  return suspects.includes(operator) ? { word: "suspect", tone: "warn" } : null;
}
