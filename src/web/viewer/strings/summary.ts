import { counted, formatCount } from "../../shared/format";

type Cause = "compute" | "host";

const CAUSES: Record<Cause, string> = {
  compute: "compute",
  host: "host: the device is left idle",
};

export const SUMMARY = {
  /** The keys are values in the address, which bookmarks rely on. */
  views: { cards: "Ranks", diff: "Differences", suggestions: "Suggestions" },
  facts: { ranks: "Ranks", stages: "Stages", steps: "Steps", duration: "Duration", data: "Data" },
  durationHint: "The sum of the steps, each as long as its slowest rank",
  dataHint: "The size of the imported store",

  findings: "Findings",
  kinds: { rank: "Slow rank", link: "Slow link", stage: "Imbalance" },
  slowRank: (rank: number, ratio: number, delay: string) =>
    `Rank ${rank} works ${ratio.toFixed(2)} times as long as its peers, which wait ${delay} for it`,
  slowLink: (source: number, target: number, transport: string, speed: string, typical: string) =>
    `The ${transport} link from rank ${source} to rank ${target} runs at ${speed} GB/s, where such links have ${typical}`,
  heavyStage: (count: number, ranks: string, ratio: number) =>
    `The stage of rank${count === 1 ? "" : "s"} ${ranks} works ${ratio.toFixed(2)} times as long as the lighter stages, which wait for it`,
  because: (cause: Cause, steps: string) => `${CAUSES[cause]}; ${steps}`,
  someSteps: (count: number, judged: number, names: string) =>
    `${count} of ${counted(judged, "step")}${count === judged ? "" : `: ${names}`}`,
  moreFindings: {
    rank: (count: number) => `Show ${counted(count, "more slow rank")}`,
    link: (count: number) => `Show ${counted(count, "more slow link")}`,
    stage: (count: number) => `Show ${counted(count, "more stage")}`,
  },
  healthy: "OK",
  noSlowRank: "No rank is slower than its peers.",
  unjudged: "Not judged",
  noStepTimes: "There are no step times to judge the ranks by.",
  howToRecordSteps:
    "They come from step_trace_time.csv or analysis.db. Profile with ProfilerActivity.NPU among the activities.",

  times: "Time per rank",
  meanOfSteps: "Mean of all steps",
  parts: {
    preparing_ns: "Preparing",
    pure_computing_ns: "Computing",
    overlapped_ns: "Overlapped",
    exposed_ns: "Exposed communication",
    free_ns: "Free",
  },
  partHints: {
    preparing_ns: "Idle at the start of the step, such as while data is loaded",
    pure_computing_ns: "Computing, while nothing is communicated",
    overlapped_ns: "Computing and communicating at once",
    exposed_ns: "Communicating or waiting for other ranks, while nothing is computed",
    free_ns: "Neither computing nor communicating",
  },
  exposed: "Exposed",
  stage: "Stage",
  total: "Total",
  marks: { rank: "slow", stage: "heavier" },
  markHints: { rank: "Slower than its peers", stage: "Its stage has more work than the others" },
  overview: "All ranks in order",
  busiestOf: (count: number) => `Of the ${formatCount(count)} here, it communicates least`,

  stepMeans: "Steps",
  stepMeansHint: "Means over the ranks. Choose a rank for its own.",
  longest: "Longest",
  longestHint: "The time of the rank that took longest",
  withOverlap: "Including what is overlapped",
  details: (rank: number) => `Rank ${rank}`,
  rankSteps: "Its steps",
  close: "Close",
  openTab: { operator: "Operators", memory: "Memory" },
  lateCalls: "Collectives it reaches late",
  lateColumns: {
    name: { title: "Collective" },
    late_ns: {
      title: "Others waited",
      hint: "The longest time of any rank in it, less this rank's",
    },
    elapsed_ns: { title: "Own time" },
  },
  leadsToTimeline: "A row opens that moment in the timeline, beside the ranks that wait.",
  leadsToCommunication: "A row opens the collective on the Communication tab instead.",
  noLateCalls:
    "No other rank waited for this one in a collective. Collectives are recorded from profiler_level=Level1 on.",
};
