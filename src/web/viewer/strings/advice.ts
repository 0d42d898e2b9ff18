// The server words the advice itself. These are the words around it.

import { counted, formatShare } from "../../shared/format";
import type { Activity } from "../api/advice";
import { formatDuration } from "./units";

export const ADVICE = {
  list: "What to change first",
  step: (ns: number, steps: number) =>
    steps > 0 ? `A step takes ${formatDuration(ns)}` : `The capture takes ${formatDuration(ns)}`,
  busiestRank: "Show the busiest rank",
  noWork: "The profile has no steps and no single kernels, so it cannot show why a step is slow.",
  nothing: "No rule found a change that would save 1% of a step.",
  saving: (ns: number, isUpperBound: boolean) =>
    `${isUpperBound ? "up to" : "about"} ${formatDuration(ns)}`,
  share: (ns: number, stepNs: number) => `${formatShare(ns, stepNs)} of a step`,
  noEstimate: "no estimate",
  where: "Where",
  remedy: "Do",
  inTimeline: "Show in the timeline",
  inKernels: "Show the kernels",
  inCommunication: "Show the communication",
  inSummary: "Show the ranks",
  small: (count: number, ns: number) =>
    `${counted(count, "item")} under 1% would save ${formatDuration(ns)} in all`,
  note: (message: string) => `Note: ${message}.`,

  split: "Where the step's time goes",
  activities: {
    computing: "Computing",
    communication: "Exposed communication",
    copy: "Copies",
    idle: "Idle",
    other: "Other",
  } satisfies Record<Activity, string>,

  roofline: "Roofline",
  rooflineHint:
    "Each circle is a product, convolution or attention of one shape, and its area is its time. Click one for its kernels.",
  noRoofline: "No kernel has shapes that show its FLOPs.",
  intensity: "FLOPs per byte",
  tflops: "TFLOPS",
  peakRoof: "the chip's peak",
  reachedRoof: "this run's good kernels",
  peak: "Peak TFLOPS",
  peakHint: (basis: string | null) => `The peak for 16-bit floats${basis ? `: ${basis}` : ""}`,
  mfu: "MFU",
  mfuText: (mfu: number, isWhole: boolean) => `${isWhole ? "" : "at least "}${formatShare(mfu, 1)}`,
  point: (label: string, tflops: string, ns: number, limit: string | null) =>
    `${label}: ${tflops} TFLOPS, ${formatDuration(ns)} in a step${limit ? `. Limit: ${limit}` : ""}`,

  kernels: "The longest kernels",
  columns: {
    kernel: "Kernel",
    time: "Time",
    tflops: "TFLOPS",
    bandwidth: "GB/s",
    limit: "Limit",
  },
};
