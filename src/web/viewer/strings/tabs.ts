// Several of the Memory, Operator, Summary and Communication tabs share these words.

import { formatCount } from "../../shared/format";

export const TABS = {
  card: "Card",
  rank: (rank: number) => `card ${rank}`,
  cluster: "Cluster",
  clusterName: (label: string, ranks: number) => `${label} (${formatCount(ranks)} cards)`,
  step: "Step",
  allSteps: "All steps",
  stepName: (step: string | null) => step || "unnamed",
  peakAllocated: "Peak allocated",
  peakReserved: "Peak reserved",
  groupBy: "Group by",
  resetZoom: "Reset zoom",
  zoomHint: "Drag to zoom",
  zoomKeys: "Ctrl+wheel or W and S zoom, Shift+wheel or A and D pan, and Esc shows all",
  suggestionsOf: (card: string) => `The profiler's suggestions for ${card}`,
  noSuggestions: "The profiler had nothing to suggest.",
  noTimeline: (rank: number) =>
    `Card ${rank} has no timeline: its profile lacks a trace, such as trace_view.json.`,
  noProfile: (rank: number) =>
    `Card ${rank} has no timeline: only the cluster's analysis is here, without the card's own folder.`,
};
