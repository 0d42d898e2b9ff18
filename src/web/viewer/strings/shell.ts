// This folder holds every word that the viewer shows, so that it can be translated in one place.

import { counted, formatCount } from "../../shared/format";
import type { TabName } from "../api/profile";

export const SHELL = {
  rank: (rank: number, capture: number) => `rank ${rank}${capture ? `, capture ${capture}` : ""}`,
  title: (name: string) => `${name} · ascendtool`,
  baseline: (name: string) => `against ${name}`,
  tabs: {
    summary: "Summary",
    advice: "Advice",
    timeline: "Timeline",
    operator: "Operator",
    memory: "Memory",
    communication: "Communication",
    sql: "SQL",
  } satisfies Record<TabName, string>,
  theme: { light: "Light theme", dark: "Dark theme" },
  opening: "Opening the profile…",
  lost: "The server does not answer. Check that profile-view and any ssh tunnel still run; this page goes on when they do.",
  refused:
    "The server refuses the token in this address. It makes a new one each time it starts: open the address that it printed last.",
};

export const RANKS = {
  host: "Host Name",
  rank: "Rank ID",
  noHost: "no host",
  narrow: "Find a rank",
  unparsedChoice: (name: string) => `${name} (not parsed)`,
  unparsed: (name: string) => `The data of ${name} is not parsed yet.`,
  parse: (name: string) => `Parse ${name}`,
  waiting: (name: string) => `Waiting to parse ${name}…`,
  parsing: (name: string) => `Parsing ${name}…`,
  parsingSome: (count: number) => `Parsing ${counted(count, "rank")}`,
};

export const PROBLEMS = {
  label: (count: number) => counted(count, "problem"),
  loss: "Data lost",
  note: "Note",
  failed: "Not parsed",
  more: (count: number) => `And ${formatCount(count)} more. In SQL: SELECT * FROM warning`,
};

export const KEYS = {
  label: "Keys",
  version: (version: string) => `ascendtool ${version}`,
  timeline: "Timeline",
  groups: [
    {
      title: "Search",
      keys: [
        { key: "/", label: "Go to the search box" },
        { key: "Enter", label: "Next hit" },
        { key: "Shift+Enter", label: "Previous hit" },
        { key: "Esc", label: "Leave the box" },
      ],
    },
    {
      title: "Panels and tables",
      keys: [
        { key: "Q", label: "Fold or unfold the bottom panel" },
        { key: "↑ ↓ PgUp PgDn Home End", label: "Move in a table" },
        { key: "Enter", label: "Open the row" },
        { key: "Ctrl+Enter", label: "Run the SQL query" },
        { key: "?", label: "Show these keys" },
      ],
    },
  ],
};

export const SEARCH = {
  label: "Search slices",
  placeholder: "Search slices ( / )",
  matchCase: "Match case",
  matchCaseSymbol: "Aa",
  wholeWord: "Whole word",
  wholeWordSymbol: "ab",
  previous: "Previous hit (Shift+Enter)",
  next: "Next hit (Enter)",
  position: "Go to hit",
  total: (count: number) => (count === 0 ? "No hits" : `/ ${formatCount(count)}`),
  positionHint: "Type the number of a hit and press Enter",
  failed: "Failed",
  noTimeline: "No timeline to search",
  unparsed: (count: number) => `Not searched: ${counted(count, "rank")} not parsed yet`,
};
