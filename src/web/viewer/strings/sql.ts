import { counted } from "../../shared/format";

export const SQL = {
  editor: "SQL query",
  placeholder: "SELECT name, start_ns, dur_ns, entry FROM slice ORDER BY dur_ns DESC LIMIT 100",
  run: "Run",
  runKey: "Ctrl+Enter",
  result: "Result",
  exportName: "query",
  empty: "The query gave no rows.",
  idle: "Write one statement of SQLite's SQL, or start from an example. It can only read.",
  linking: "A row links to the timeline if it has start_ns, ts_ns or from_ns, and entry or rank.",
  inShell: "The same SQL runs in a shell:",
  command: "ascendtool profile-query STORE 'SQL'",
  unparsed: (count: number) =>
    `Slices, kernels and memory leave out ${counted(count, "rank")} not parsed yet.`,
  examplesTitle: "Examples",
  tablesTitle: "Tables",
  insert: (name: string) => `Insert ${name}`,
  firstRows: "Show its first rows",
  examples: {
    types: "Operator types by time",
    aiCpu: "Kernels on the AI CPU",
    idleCube: "Slow kernels with an idle Cube",
    python: "What Python spends time on",
    free: "Longest idle times of a device",
    launches: "The operator behind each task",
    reserved: "Peak reserved memory",
    allocations: "Largest allocations",
    steps: "Steps of each rank",
    spread: "Collectives with most waiting",
    links: "Slowest links",
  },
};
