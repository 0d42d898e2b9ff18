import { counted } from "../../shared/format";

export type DiffSubject = "step" | "capture" | "kernels";

const SUBJECTS: Record<DiffSubject, string> = {
  step: "A step takes",
  capture: "The whole capture takes",
  kernels: "The kernels take",
};

export const DIFF = {
  compare: "Compare",
  /** The keys are values in the address, which bookmarks rely on. */
  modes: { baseline: "With the baseline", cards: "Two ranks" },
  against: "against",
  sides: (after: string, before: string) => `${after} against ${before}`,
  baseline: "Baseline",
  verdict(subject: DiffSubject, percent: number, after: string, before: string): string {
    const change = `${Math.abs(percent).toFixed(1)}% ${percent > 0 ? "longer" : "less"}`;
    return `${SUBJECTS[subject]} ${percent === 0 ? "as long as before" : change}: ${after}, from ${before}.`;
  },
  nothingInCommon: "The two have no times in common.",
  warnings: (count: number) => `Reading the two gave ${counted(count, "warning")}.`,
  isNew: "new",
  from: (before: string) => `from ${before}`,
  kernelTime: "Kernel time of a step",
  steps: "Steps",
  stepsHint: "The slowest rank's time, and what changed for the average rank.",
  unpaired: (count: number) =>
    `Not shown, but counted in the mean: ${counted(count, "step")} without a partner.`,
  wholeCapture: "all",
  noSteps: "One of the two has no steps. Profile with a schedule, and call step() in each.",
  operators: "Operator types",
  operatorsHint: "For one step of one rank, those that changed most first.",
  noOperators:
    "One of the two has no kernels or no types. The profiler records types from profiler_level=Level1 on.",
  columns: {
    step: "Step",
    type: "Type",
    before: "Before",
    after: "After",
    difference: "Difference",
    percent: "Change",
    calls: "Calls",
  },
  calls: (before: string, after: string) => (before === after ? after : `${before} → ${after}`),
};
