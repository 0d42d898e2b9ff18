// A change to the markers is plain data. So the page can show it before the server has it, and can
// leave it in the browser for the page that follows a restart of the server.

import type { Marker } from "../../api/profile";

export type MarkerEdits = Partial<Pick<Marker, "name" | "colour">>;

export type MarkerChange =
  | { kind: "add"; marker: Marker }
  | { kind: "edit"; id: number; edits: MarkerEdits }
  | { kind: "delete"; ids: number[] };

/** A new marker has a negative id until the server gives it one. No two pages choose the same. */
export const temporaryId = (): number => -1 - Math.floor(Math.random() * 2 ** 48);

/** `idOf` turns a temporary id into the server's, once that is known. */
export function withIds(change: MarkerChange, idOf: (id: number) => number): MarkerChange {
  switch (change.kind) {
    case "add":
      return { ...change, marker: { ...change.marker, marker: idOf(change.marker.marker) } };
    case "edit":
      return { ...change, id: idOf(change.id) };
    case "delete":
      return { ...change, ids: change.ids.map(idOf) };
  }
}

const byTime = (a: Marker, b: Marker) => Number(BigInt(a.start_ns) - BigInt(b.start_ns));

export function afterChange(markers: Marker[], change: MarkerChange): Marker[] {
  switch (change.kind) {
    case "add": {
      const others = markers.filter(({ marker }) => marker !== change.marker.marker);
      return [...others, change.marker].sort(byTime);
    }
    case "edit":
      return markers.map((one) => (one.marker === change.id ? { ...one, ...change.edits } : one));
    case "delete":
      return markers.filter(({ marker }) => !change.ids.includes(marker));
  }
}

const storageKey = (storeKey: string) => `ascendtool-marker-changes-${storeKey}`;

/** Returns the changes that an earlier page has left for this store, and forgets them. */
export function takeLeftChanges(storeKey: string): MarkerChange[] {
  try {
    const changes = JSON.parse(localStorage.getItem(storageKey(storeKey)) ?? "[]");
    localStorage.removeItem(storageKey(storeKey));
    return changes;
  } catch {
    return [];
  }
}

/** Returns false if the browser does not let the page store anything. */
export function leaveChange(storeKey: string, change: MarkerChange): boolean {
  try {
    const changes = [...takeLeftChanges(storeKey), change];
    localStorage.setItem(storageKey(storeKey), JSON.stringify(changes));
    return true;
  } catch {
    return false;
  }
}
