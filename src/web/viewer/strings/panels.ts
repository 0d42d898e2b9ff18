import { counted, formatCount } from "../../shared/format";
import type { KernelFacts } from "../api/timeline";

export const PANELS = {
  label: "Bottom panel",
  titles: {
    detail: "Slice Detail",
    list: "Slice List",
    system: "System View",
    events: "Events View",
    find: "Find",
  },
  fold: "Fold the panel (Q)",
  unfold: "Unfold the panel (Q)",
  resize: "Height of the panel",
  close: "Close",
  row: "Row",
};

export const DETAIL = {
  empty: "Click a slice to see its details, or drag over an area to list its slices.",
  fit: "Fit to screen",
  collective: "Show in Communication",
  slice: "Slice",
  area: "Area",
  marker: "Marker",
  start: "Start",
  end: "End",
  time: "Time",
  duration: "Duration",
  rawStart: "Raw timestamp",
  rawNs: (ns: string) => `${ns} ns`,
  exactNs: (ns: number) => `${formatCount(ns)} ns`,
  wall: "Wall duration",
  self: "Self time",
  lane: "Lane",
  category: "Category",
  args: "Arguments",
  kernel: "Kernel",
  kernelSummary: ({ type, core, blocks }: KernelFacts) =>
    [type, core, blocks && counted(blocks, "block")].filter(Boolean).join(" · "),
  launchedBy: { operator: "Operator", module: "Module", source: "Source line", launch: "Launch" },
  tensors: "Shapes, types and formats",
  noTensors:
    "No shapes were recorded. They need profiler_level Level1 or higher, or record_shapes on a GPU.",
  input: (index: number) => `Input ${index}`,
  output: (index: number) => `Output ${index}`,
  flows: "Flows",
  flowTo: "to",
  flowFrom: "from",
  flow: (type: string, delay: string, isOfBatch: boolean) =>
    `${type}, ${delay}${isOfBatch ? " to the first of its batch" : ""}`,
};

export const LIST = {
  label: "Slices by name",
  noArea: "Drag over an area of the timeline to list its slices by name.",
  empty: "No slice touches this area.",
  wall: "Wall duration",
  span: (duration: string, start: string) => `${duration} from ${start}`,
  occurrences: "Occurrences",
};

export const EVENTS = {
  label: "Events",
  noLane: "Right-click a lane and choose Show in Events View to list its slices here.",
  empty: "This lane has no slices to list.",
};

export const FIND = {
  label: "Hits",
  noSearch: "Type a name into the search box ( / ) to list its hits here.",
  empty: (text: string) => `No slice of this rank matches “${text}”.`,
};

const NEEDS_NPU =
  "Profile with ProfilerActivity.NPU among the activities, or with msprof --task-time=on.";
const NEEDS_LEVEL_1 = "Profile with profiler_level Level1 or higher";
const ONLY_OFFLINE = "msprof writes it for a whole model, not for single operators.";

export const SYSTEM = {
  list: "Views",
  groups: {
    stats: "Stats System View",

    files: "Profiler's files",
  },
  limitToView: "Limit to view",
  limitToSelection: "Limit to selection",
  limitHint: "Count only the selected area or region marker, or else the time that is in view",
  unlimit: "Use the whole trace",
  range: (from: string, to: string) => `${from} to ${to}`,
  emptyRange: "There is none of this within the chosen time range.",

  parts: {
    computing: "Computing",
    exposed: "Exposed communication",
    free: "Free",
    end_to_end: "End to end",
  },
  cudaTitle: "CUDA API",
  views: {
    overall: {
      title: "Overall time",
      empty: `This rank has no Overlap Analysis, which is made from the device's tasks. ${NEEDS_NPU}`,
    },
    python: {
      title: "Python API",
      empty:
        "This rank has no framework calls. Profile with ProfilerActivity.CPU among the activities.",
    },
    cann: {
      title: "CANN API",
      empty: `This rank has no CANN calls. ${NEEDS_LEVEL_1}, or with msprof --ascendcl=on --runtime-api=on.`,
    },
    hardware: { title: "Hardware tasks", empty: `This rank has no device tasks. ${NEEDS_NPU}` },
    communication: {
      title: "Communication",
      empty: `This rank has no communication operators. They are recorded from profiler_level Level1 on, and by msprof --hccl=on.`,
    },
    overlap: {
      title: "Overlap",
      empty: `This rank has no Overlap Analysis, which is made from the device's tasks. ${NEEDS_NPU}`,
    },
    kernels: {
      title: "Kernel details",
      empty: `This rank has no kernel_details.csv or op_summary. ${NEEDS_NPU}`,
    },
    suggestion: {
      title: "msprof's suggestions",
      empty:
        "msprof suggests nothing for this rank: its prof_rule file, which msprof --export=on writes, is empty or missing.",
    },
    api_statistic: {
      title: "API statistics",
      empty: `This rank has no api_statistic.csv. ${NEEDS_LEVEL_1}, or with msprof --ascendcl=on.`,
    },
    operator_detail: {
      title: "Operator details",
      empty:
        "This rank has no operator_details.csv. PyTorch's profiler writes it with ProfilerActivity.CPU.",
    },
    fusion_op: {
      title: "Fused operators",
      empty: `This rank has no fusion_op file. ${ONLY_OFFLINE}`,
    },
    task_time: {
      title: "Task times",
      empty: "This rank has no task_time file. Profile with msprof --task-time=on.",
    },
    step_trace: { title: "Iterations", empty: `This rank has no step_trace file. ${ONLY_OFFLINE}` },
  },
};
