import { counted, formatCount } from "../../shared/format";
import { formatDuration } from "./units";

export const TIMELINE = {
  label: "Timeline",
  host: "Host",
  empty: "No rank has a timeline. It comes from trace_view.json, msprof_*.json or a profiler DB.",

  toolbar: {
    rankFilter: "Rank Filter",
    unitFilter: "Units Filter",
    flows: "Flows",
    markers: "Markers",
    more: "More",
    alignClocks: "Align clocks",
    alignClocksHint: "Set each rank's offset from the ends of the collectives that the ranks share",
    zoomIn: "Zoom in (W)",
    zoomOut: "Zoom out (S)",
    span: (key: string) => `The time in view. Click to show all of it (${key})`,
    nameColumn: "Width of the names",
  },

  chooser: {
    find: "Type to find",
    tickAll: (count: number) => `Tick these ${formatCount(count)}`,
    untickAll: "Untick all",
    more: (count: number) => `${formatCount(count)} more: type to narrow the list`,
    noMatch: "Nothing matches.",
    noFlows: "No flows were collected. They need profiler level 1 or higher, or CPU activity.",
    noUnits: "No rank is parsed yet.",
  },

  lanes: {
    pinned: "Pinned lanes",
    main: "Lanes",
    hidden: (count: number) => `${formatCount(count)} hidden`,
    showHidden: "Show them again",
    devices: (devices: number[], isGpu: boolean) =>
      devices.length > 0 ? `${isGpu ? "GPU" : "NPU"} ${devices.join(", ")}` : "",
    pin: "Pin",
    unpin: "Unpin",
    drag: "Drag to reorder",
    offset: "Offset",
    range: (least: string, greatest: string) =>
      least === greatest ? least : `${least} to ${greatest}`,
  },

  parsing: {
    parse: "Parse",
    retry: "Retry",
    unparsed: "not parsed",
    waiting: "waiting",
    progress: "Parsing",
    all: "Start Global Analysis",
    count: (parsed: number, ranks: number) =>
      `${formatCount(parsed)} of ${counted(ranks, "rank")} parsed.`,
    hint: "Parse the ones you need, or all of them.",
  },

  offset: {
    field: "Timestamp Offset(ns)",
    toStart: "Align to Start",
    hint: "Enter applies it. Positive moves left.",
    invalid: "Type a whole number of nanoseconds.",
  },

  markers: {
    numbered: (number: number) => `Marker ${number}`,
    lane: "Click to set a marker",
    hint: (name: string) => `${name}. Double-click or Enter edits it.`,
    saveArea: "Save as a region marker (K)",
    editor: "Marker",
    name: "Name",
    colour: "Colour",
    goTo: "Go to",
    delete: "Delete",
    clear: "Clear",
    confirmClear: (count: number) => `Delete ${counted(count, "marker")}?`,
    deleteAll: "Delete all",
    cancel: "Cancel",
    restore: (count: number) => `Restore ${counted(count, "deleted marker")}`,
    waiting:
      "Your changes to the markers are not saved yet, so keep this page open. If profile-view has stopped, start it on the same port.",
    left: "Your changes to the markers are not saved yet. To save them, open the server's new address for this profile in this browser.",
    lost: "Your change to the markers was not saved. Open the server's new address, and make it again.",
    none: "No markers yet. Press K, or click the lane below the ruler.",
    unsaved: "The store is read-only, so markers last until the server stops.",
  },

  overview: { label: "Overview", hint: "Drag the window to pan, or drag out another to zoom" },

  tooltip: {
    run: (count: number, longest: string) => `${formatCount(count)} slices, the longest ${longest}`,
  },

  base: "base",

  commands: {
    undo: "Undo zoom",
    reset: "Reset zoom",
    zoomToSelection: "Zoom into selection",
    fitSlice: "Fit to screen",
    centre: "Centre the selection, then fit it",
    selectRange: "Select its range",
    previous: "Previous slice of the lane",
    next: "Next slice of the lane",
    flowStart: "Go to the start of the flow",
    flowEnd: "Go to the end of the flow",
    mark: "Add a marker",
    alignLeft: "Align left with base slice",
    alignRight: "Align right with base slice",
    clear: "Clear the selection",
  },

  gestures: {
    zoom: "Zoom in, out",
    pan: "Pan",
    scroll: "Scroll the lanes",
    wheel: { key: "Ctrl+wheel", label: "Zoom at the pointer" },
    drag: { key: "Ctrl+drag, Shift+drag", label: "Pan by hand" },
    zoomDrag: { key: "Alt+drag", label: "Zoom to a range" },
    select: { key: "drag", label: "Select an area" },
    menu: "Menu of the lane or slice",
  },

  menu: {
    label: "Timeline actions",
    setBase: "Set base slice",
    clearBase: "Clear base slice",
    recover: "Recover ranks default offset",
    alignStarts: "Align other ranks on its start",
    alignEnds: "Align other ranks on its end",
    flowFrom: (name: string) => `Go to flow start: ${name}`,
    flowTo: (name: string) => `Go to flow end: ${name}`,
    copyName: "Copy name",
    pinGroup: (group: string) => `Pin (Same Group ${group})`,
    unpinGroup: (group: string) => `Unpin (Same Group ${group})`,
    pinName: (name: string) => `Pin (Same Name ${name})`,
    unpinAll: "Unpin (all)",
    moveUp: "Move up",
    moveDown: "Move down",
    parseGroup: "Parse Ranks of Related Group",
    parsedGroup: "Parsed All Ranks of Related Group",
    unknownGroup: "The profile's metadata does not list the members of this group",
    events: "Show in Events View",
    hide: "Hide",
    hideSelected: "Hide selected lanes",
    showHidden: "Show all hidden lanes",
    expandAll: "Expand all",
    collapseAll: "Collapse all",
    hidePython: "Hide Python call stacks",
    showPython: "Show Python call stacks",
  },

  notices: {
    noTimeline: "That rank has no timeline.",
    needsBase: "Set a base slice from its menu, then select the slice to move.",
    sameProcess: "Select a slice in another process than the base slice's.",
    alignedOn: (ranks: number, name: string) =>
      ranks === 0 ? `No other rank has ${name}.` : `Aligned ${counted(ranks, "rank")} on ${name}.`,
    alignedClocks: (ranks: number, largest_ns: number) =>
      ranks === 0
        ? "The parsed ranks share no collective, so their clocks cannot be compared."
        : `Aligned ${counted(ranks, "rank")}. Clocks differed by up to ${formatDuration(largest_ns)}.`,
  },
};
