// Several of the Memory, Operator, Summary and Communication tabs share these words.

import { formatCount } from "../../shared/format";

export const TABS = {
  rankHeading: "Rank",
  rank: (rank: number) => `rank ${rank}`,
  cluster: "Cluster",
  clusterName: (label: string, ranks: number) => `${label} (${formatCount(ranks)} ranks)`,
  step: "Step",
  allSteps: "All steps",
  stepName: (step: string | null) => step || "unnamed",
  peakAllocated: "Peak allocated",
  peakReserved: "Peak reserved",
  groupBy: "Group by",
  resetZoom: "Reset zoom",
  zoomHint: "Drag to zoom",
  zoomKeys: "Ctrl+wheel or W and S zoom, Shift+wheel or A and D pan, and Esc shows all",
  suggestionsOf: (rankName: string) => `The profiler's suggestions for ${rankName}`,
  noSuggestions: "The profiler had nothing to suggest.",
  noTimeline: (rank: number) =>
    `Rank ${rank} has no timeline: its profile lacks a trace, such as trace_view.json.`,
  noProfile: (rank: number) =>
    `Rank ${rank} has no timeline: only the cluster's analysis is here, without the rank's own folder.`,
};
