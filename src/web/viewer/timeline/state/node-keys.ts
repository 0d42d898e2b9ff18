// A lane's key is its path: "3" is the rank with that entry id, "3.2" its third process and "3.2.0"
// the first lane of that. A host is "h" and its own row "o", with the entry id of its first rank.

import { clamp } from "../../../shared/numbers";
import type { EntryId } from "../../api/profile";

export const rankKey = (entryId: EntryId): string => String(entryId);

/** Returns NaN for a host. */
export const entryIdOfKey = (key: string): EntryId => Number.parseInt(key, 10);

/** No real address has this many keys, and a damaged one must not hang the page. */
const MAX_KEYS = 200_000;

const pathInRank = (key: string): string => key.replace(/^\d+/, "");

/** Keeps the order. The same lane of the entries 0, 1, 2 and 7 is "0-2_7.3.1". */
export function packKeys(keys: string[]): string {
  const groups: { path: string; runs: { first: number; last: number }[] }[] = [];
  for (const key of keys) {
    const [entryId, path] = [entryIdOfKey(key), pathInRank(key)];
    const group = groups.at(-1);
    const run = group?.runs.at(-1);
    if (Number.isNaN(entryId)) groups.push({ path, runs: [] });
    else if (group?.path !== path) groups.push({ path, runs: [{ first: entryId, last: entryId }] });
    else if (run?.last === entryId - 1) run.last = entryId;
    else group.runs.push({ first: entryId, last: entryId });
  }
  return groups
    .map(({ path, runs }) => {
      const ids = runs.map(({ first, last }) => (first === last ? first : `${first}-${last}`));
      return ids.join("_") + path;
    })
    .join(" ");
}

/** Sorts the keys into the order that packs best. */
export function packKeySet(keys: Iterable<string>): string {
  const sorted = [...keys]
    .map((key) => ({ key, path: pathInRank(key), id: entryIdOfKey(key) }))
    .sort((a, b) => (a.path === b.path ? a.id - b.id : a.path < b.path ? -1 : 1));
  return packKeys(sorted.map(({ key }) => key));
}

export function unpackKeys(text: string): string[] {
  let room = MAX_KEYS;
  return text.split(" ").flatMap((group) => {
    const [, runs, path = ""] = /^(\d[\d_-]*)((?:\.\d+)*)$/.exec(group) ?? [];
    if (runs === undefined) return /^[ho]\d+$/.test(group) ? [group] : [];
    return runs.split("_").flatMap((run) => {
      const [first = 0, last = first] = run.split("-").map(Number);
      const length = clamp(last - first + 1 || 0, 0, room);
      room -= length;
      return Array.from({ length }, (_, at) => `${first + at}${path}`);
    });
  });
}
