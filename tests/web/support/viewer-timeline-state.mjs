// The timeline's state in Node, with a server that has the same lanes on every rank.

import { compile } from "./compile.mjs";

export const parts = await compile("viewer", [
  "api/client",
  "timeline/slice-search",
  "shell/session",
  "shell/ticks",
  "timeline/open-timeline",
  "timeline/actions/alignment",
  "timeline/actions/lanes",
  "timeline/actions/marking",
  "timeline/actions/menu",
  "timeline/drawing/labels",
  "timeline/drawing/palette",
  "timeline/state/arrows",
  "timeline/state/node-keys",
  "timeline/state/strips",
]);

export const ORIGIN = 1_736_412_474_000_000_000n;

/** Lets everything that is not waiting for a timer finish. */
export const idle = () => new Promise((wake) => setImmediate(wake));

/** An answer that comes when the test says so. */
export function pending() {
  let ends;
  const promise = new Promise((resolve, reject) => {
    ends = { resolve, reject };
  });
  return { promise, ...ends };
}

/** It lasts 1,000 ns from `start`, a BigInt. Without one it is unparsed. */
export function rankOf(rank, start) {
  const timeline =
    start === undefined
      ? null
      : { origin_ns: String(ORIGIN + start), last_ns: 1000, slices: 3, flows: {} };
  const facts = { rank, capture: 0, path: `/run/${rank}`, host: null, devices: [] };
  return { card: rank, ...facts, is_parsed: timeline !== null, timeline };
}

export function profileOf(ranks, revision = 1) {
  const origins = ranks.flatMap(({ timeline }) => timeline?.origin_ns ?? []).sort();
  return { name: "run", revision, tabs: ["timeline"], origin_ns: origins[0] ?? null, cards: ranks };
}

function outlineOf(rank) {
  const process = (name, role, device, lane, depths) => {
    const lanes = [{ lane, name: `Lane ${lane}`, depths, first_ns: 10, last_ns: 900, group: null }];
    return { pid: name, name, label: "", device, role, lanes, counters: [] };
  };
  const processes = [
    process("Python", "python", null, 0, 500),
    process("Ascend Hardware", "hardware", 0, 1, 1),
    process("Communication", "communication", 0, 2, 1),
    process("Ascend Hardware", "hardware", 1, 3, 1),
  ];
  return { card: rank, processes, has_python_stacks: false };
}

/** `answers` are functions by route. `asked(route)` gives the requests so far. */
export async function timelineOf(ranks, { hash = "", answers = {} } = {}) {
  const requests = [];
  const routes = {
    markers: () => [],
    outlines: (request) => request.cards.map(outlineOf),
    slice: (slice) => ({ slice: { dur_ns: 1, name: "", ...slice }, flows: [] }),
    ...answers,
  };
  async function ask(route, request) {
    requests.push({ route, request });
    return routes[route](request);
  }
  const session = new parts.Session({ ask }, profileOf(ranks), hash);
  const timeline = parts.openTimeline(session);
  timeline.panes.main.setHeight(360);
  await idle();
  const asked = (route) => requests.filter((r) => r.route === route).map(({ request }) => request);
  return { timeline, session, asked };
}
