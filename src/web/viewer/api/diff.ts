// These types describe what `profile-diff --json` prints. docs/profile.md defines the figures.

export interface Change {
  before: number | null;
  after: number | null;
  /** Null unless both are known, and `before` is above 0. */
  percent: number | null;
}

export interface Diff {
  /** The change of `kernel_ns` if the measure is "kernels", and else of `step_ns`. */
  slower_percent: number | null;
  measure: "step" | "capture" | "kernels";
  /** The mean over all steps of each side. */
  step_ns: Change;
  /** The mean for one step of one rank. */
  kernel_ns: Change;
  peak_allocated_bytes: Change;
  peak_reserved_bytes: Change;
  steps: StepChange[];
  /** These count in `step_ns`, but are not in `steps`. */
  unpaired_steps: number;
  /** The largest change of time comes first. Empty unless both sides have kernels and types. */
  operators: OperatorChange[];
  warnings: { code: string; path: string | null; message: string }[];
}

export interface StepChange {
  /** The step's name on each side. */
  before: string | null;
  after: string | null;
  /** The time of the slowest rank. The other times are means over the ranks. */
  step_ns: Change;
  computing_ns: Change;
  exposed_ns: Change;
  free_ns: Change;
  preparing_ns: Change;
}

/** The figures are means for one step of one rank. A type that one side lacks is 0 there. */
export interface OperatorChange {
  type: string;
  time_ns: Change;
  calls: { before: number; after: number };
}
