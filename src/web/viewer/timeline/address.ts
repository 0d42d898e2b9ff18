// Reads and writes the timeline's part of the address. A value that cannot be read is ignored.

import type { Observable } from "../../shared/observable";
import type { SliceRef, Span } from "../api/timeline";
import type { Session } from "../shell/session";
import { lengthOf } from "../shell/spans";
import { showInEventsView } from "./actions/lanes";
import type { Folds } from "./state/arrangement";
import { entryIdOfKey, packKeySet, packKeys, rankKey, unpackKeys } from "./state/node-keys";
import type { Timeline } from "./state/timeline";

const PREFIX = "t.";

/** "" leaves a key out. */
type Settings = Record<string, string>;
type SettingsOf = (timeline: Timeline) => Settings;
type Read = (key: string) => string;

const readerOf =
  (timeline: Timeline): Read =>
  (key) =>
    timeline.session.setting(PREFIX + key) ?? "";

/** Writes each part of the state to the address whenever it changes. */
export function keepAddress(timeline: Timeline): void {
  const { session } = timeline;
  const keep = (part: Observable, settingsOf: SettingsOf, target: Pick<Session, "set">) =>
    part.subscribe(() => {
      const entries = Object.entries(settingsOf(timeline));
      target.set(Object.fromEntries(entries.map(([key, text]) => [PREFIX + key, text || null])));
    });
  keep(timeline.arrangement, arrangementSettings, session);
  keep(timeline.offsets, offsetSettings, session);
  keep(timeline.flows, flowSettings, session);
  // These change with each frame of a drag, which must not render the whole page again.
  keep(timeline.range, viewSettings, session.address);
  keep(timeline.panes.main, viewSettings, session.address);
  keep(timeline.selector, selectionSettings, session.address);
}

/** Restores everything except the selection, which needs requests. */
export function restoreView(timeline: Timeline): void {
  const read = readerOf(timeline);
  const { arrangement } = timeline;
  timeline.server.hidesPython = read("python") === "hidden";
  arrangement.rankFilter = new Set(
    unpackKeys(read("cards"))
      .map(entryIdOfKey)
      .filter((entryId) => timeline.session.rank(entryId)),
  );
  arrangement.unitFilter = new Set(linesOf(read("units")));
  arrangement.hidden = new Set(unpackKeys(read("hidden")));
  arrangement.pins = [...new Set(unpackKeys(read("pins")))];
  restoreFolds(arrangement.folds.main, read, "");
  restoreFolds(arrangement.folds.pinned, read, "pins.");
  timeline.offsets.set(read("aligned") !== "no", parseOffsets(read("offsets")));
  timeline.flows.setTypes(linesOf(read("flows")));
  timeline.range.set(parseSpan(read("view")));
  timeline.panes.main.wantedTop = read("top") || null;
}

export async function restoreSelection(timeline: Timeline): Promise<void> {
  const read = readerOf(timeline);
  const { selector } = timeline;
  const [span, lanes, marker] = [parseSpan(read("area")), read("lanes"), read("marker")];
  const isLatest = selector.beginChoice();
  const [base, slice, listed] = await Promise.all([
    findSlice(timeline, read("base")),
    findSlice(timeline, read("slice")),
    findNode(timeline, read("events")),
    timeline.markers.load(),
  ]);
  if (base) selector.setBase(base);
  if (listed && "entryId" in listed) showInEventsView(timeline, listed);
  if (!isLatest()) return;
  if (slice) await selector.selectSlice(slice);
  else if (span) selector.selectArea({ span, keys: new Set(unpackKeys(lanes)) });
  else if (marker) selector.selectMarker(Number(marker));
}

function viewSettings({ range, panes: { main } }: Timeline): Settings {
  const top = main.scrollTop > 0 ? main.rowAt(main.scrollTop)?.node.key : "";
  return { view: range.chosen ? formatSpan(range.chosen) : "", top: main.wantedTop ?? top ?? "" };
}

function arrangementSettings({ arrangement, hidesPython }: Timeline): Settings {
  return {
    cards: packKeySet([...arrangement.rankFilter].map(rankKey)),
    units: [...arrangement.unitFilter].join("\n"),
    hidden: packKeySet(arrangement.hidden),
    pins: packKeys(arrangement.pins),
    python: hidesPython ? "hidden" : "",
    ...foldSettings(arrangement.folds.main, ""),
    ...foldSettings(arrangement.folds.pinned, "pins."),
  };
}

function foldSettings({ all, choices }: Folds, prefix: string): Settings {
  const keysThatAre = (wanted: boolean) =>
    packKeySet([...choices].filter(([, isOpen]) => isOpen === wanted).map(([key]) => key));
  return {
    [`${prefix}all`]: all === null ? "" : all ? "open" : "shut",
    [`${prefix}open`]: keysThatAre(true),
    [`${prefix}shut`]: keysThatAre(false),
  };
}

function restoreFolds(folds: Folds, read: Read, prefix: string): void {
  const all = read(`${prefix}all`);
  folds.all = all === "" ? null : all === "open";
  for (const key of unpackKeys(read(`${prefix}open`))) folds.choices.set(key, true);
  for (const key of unpackKeys(read(`${prefix}shut`))) folds.choices.set(key, false);
}

function offsetSettings({ offsets }: Timeline): Settings {
  return {
    aligned: offsets.isAutomatic ? "" : "no",
    offsets: [...offsets.manual].map(([key, amount]) => `${key}*${amount}`).join(" "),
  };
}

function parseOffsets(text: string): Map<string, bigint> {
  const pairs = text.split(" ").map((pair) => /^(\d+(?:\.\d+)?)\*(-?\d{1,19})$/.exec(pair));
  return new Map(pairs.flatMap((pair) => (pair ? [[pair[1] ?? "", BigInt(pair[2] ?? 0)]] : [])));
}

const flowSettings = ({ flows }: Timeline): Settings => ({ flows: flows.types.join("\n") });

function selectionSettings({ selector }: Timeline): Settings {
  const { slice, base, area, marker, eventLanes } = selector;
  return {
    slice: slice && !area ? formatRef(slice) : "",
    base: base ? formatRef(base) : "",
    area: area ? formatSpan(area.span) : "",
    lanes: area ? packKeySet(area.keys) : "",
    marker: marker === null ? "" : String(marker),
    events: eventLanes?.key ?? "",
  };
}

const formatRef = ({ card: entryId, lane, depth, start_ns }: SliceRef): string =>
  [entryId, lane, depth, start_ns].join(".");

async function findSlice({ server, session }: Timeline, text: string) {
  if (!/^\d+(\.\d+){3}$/.test(text)) return null;
  const [entryId = 0, lane = 0, depth = 0, start_ns = 0] = text.split(".").map(Number);
  if (!session.rank(entryId)?.timeline) return null;
  return (await server.ask("slice", { card: entryId, lane, depth, start_ns }))?.slice ?? null;
}

async function findNode({ tree, outlines }: Timeline, key: string) {
  const entryId = entryIdOfKey(key);
  if (tree.rank(entryId)?.facts.timeline) await outlines.load([entryId]);
  return tree.find(key);
}

/** Fractions of a nanosecond are kept only where they are wider than a pixel. */
function formatSpan(span: Span): string {
  const digits = lengthOf(span) < 10_000 ? 4 : 0;
  return [span.from_ns, span.to_ns].map((time) => Number(time.toFixed(digits))).join("_");
}

function parseSpan(text: string): Span | null {
  const [from_ns = Number.NaN, to_ns = Number.NaN] = text.split("_").map(Number);
  const isSane = from_ns < to_ns && Math.max(-from_ns, to_ns) < 2 ** 62;
  return isSane ? { from_ns, to_ns } : null;
}

const linesOf = (text: string): string[] => text.split("\n").filter(Boolean);
