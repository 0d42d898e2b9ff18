import { counted, formatCount } from "../../shared/format";
import type { OperatorGrouping } from "../api/tables";

export const OPERATOR = {
  views: { operators: "Operators", statistics: "Profiler's statistics", diff: "Differences" },
  groupings: {
    kernel: "Kernel",
    type: "Type",
    shape: "Name and input shape",
    core: "Accelerator core",
    communication: "Communication operator",
    communication_type: "Communication type",
  } satisfies Record<OperatorGrouping, string>,
  top: "Top",
  topCount: (count: number) => (count === Infinity ? "All" : formatCount(count)),
  operators: "Operators by time",
  totals: "All operators",
  kernels: "Kernels",
  allKernels: "All of them. Choose a row above to see only its own.",
  showAll: "Show all",
  byType: "Time by type",
  byCore: "Time by accelerator core",
  moreShares: (count: number) => `and ${counted(count, "other")}`,
  unknown: "N/A",
  statistics: "The profiler's own statistics by type",
  noKernels: (rankName: string) => `The profile of ${rankName} has no kernels.`,
  howToRecord:
    "They come from kernel_details.csv or op_summary.csv. Profile with ProfilerActivity.NPU among the activities, or with --task-time=on in msprof.",
  noComputing: "This rank ran no computing kernels.",
  noCommunication:
    "This rank has no communication operators. They are recorded when a job runs on several ranks, from profiler_level=Level1 on.",
  noTypes: "The profiler records types, cores and shapes from profiler_level=Level1 on.",
  waitHint: "The gap since the task before",
  noSuchKernels: "This rank has no such kernels.",
  noStatistics: "The profiler writes op_statistic.csv from profiler_level=Level1 on.",
};
