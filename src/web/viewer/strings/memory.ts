import type { MemoryCurve, MemoryGrouping } from "../api/memory";

const MEASURES = { allocated: "allocated", reserved: "reserved", active: "active" };

/** A single pool holds all the operators' memory, so it needs no name of its own. */
function ownerOf({ component, stream }: MemoryCurve, by: MemoryGrouping, pools: number): string {
  if (by === "static") return `Graph ${component}`;
  if (component === "APP") return "Process";
  if (by === "stream") return pools > 1 ? `${component} stream ${stream}` : `Stream ${stream}`;
  return by === "overall" && pools === 1 ? "Operators" : component;
}

export const MEMORY = {
  groupings: {
    overall: "Overall",
    stream: "Stream",
    component: "Component",
    static: "Static graph",
  } satisfies Record<MemoryGrouping, string>,
  curves: "Memory over time",
  staticCurves: "Memory over the graph's nodes",
  curveName(curve: MemoryCurve, by: MemoryGrouping, pools: number): string {
    const device = curve.device === null ? "" : `, device ${curve.device}`;
    return `${ownerOf(curve, by, pools)} ${MEASURES[curve.measure]}${device}`;
  },
  curve: "Curve",
  peak: "Peak",
  peakAt: (place: string) => `At ${place}. Click to zoom in on it`,
  node: (index: string) => `node ${index}`,
  range: (least: string, most: string) => `${least} to ${most}`,
  staticAllocations: "Static allocations",
  name: "Filter by name",
  leastSize: "Size from",
  mostSize: "to",
  mostSizeLabel: "Size up to",
  sizeExample: "e.g. 4 MiB",
  sizeHint: "A number of bytes, or with a unit: 512 KiB, 1.5 MiB, 2 GiB",
  onlyZoomed: "Only the zoomed range",
  onlyZoomedHint: "List only what is alive in the part of the curve that is in view",
  views: { allocations: "Allocations", peaks: "Peak per component" },
  graphEnd: "end",
  columns: {
    start_ns: { title: "Allocated at" },
    release_ns: { title: "Released at", hint: "Empty for what outlives the capture" },
    dur_ns: { title: "Lifetime" },
    peak_bytes: { title: "Reserved" },
    ts_ns: { title: "At" },
    of: { title: "Kind", hint: "A pool is from memory_record, and a module from npu_module_mem" },
  },
  howToRecord:
    "Profile with profile_memory=True in PyTorch or MindSpore, or with --task-memory=on in msprof.",
  noMemory: (rankName: string) => `The profile of ${rankName} has no memory data.`,
  noCurves: "There are no records of memory over time: memory_record.csv is missing or empty.",
  noAllocations:
    "There are no allocations: operator_memory.csv is missing or empty. Profile with profile_memory=True, or with --task-memory=on in msprof.",
  noMatches: "No allocation passes the filters.",
  noPeaks: "No component has a record. Profile with profile_memory=True.",
};
