import type { Card } from "../api/profile";
import { SHELL } from "../strings/shell";

/** "card 3", "card 3, capture 1", or without a rank the end of its path. */
export function cardName({ rank, capture, path }: Card): string {
  return rank === null ? pathEnd(path) : SHELL.card(rank, capture);
}

export const hostName = ({ name, uid }: { name: string; uid: string }): string => `${name} ${uid}`;

/** Traces of several models are all called trace_view.json, so a file keeps its folder. */
function pathEnd(path: string): string {
  const parts = path.split("/").filter(Boolean);
  return parts.slice(/\.(json|db|csv)$/.test(path) ? -2 : -1).join("/");
}
