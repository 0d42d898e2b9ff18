import type { RankInfo } from "../api/profile";
import { SHELL } from "../strings/shell";

/** Gives "rank 3" or "rank 3, capture 1", or the end of the path if the rank is unknown. */
export function rankName({ rank, capture, path }: RankInfo): string {
  return rank === null ? pathEnd(path) : SHELL.rank(rank, capture);
}

export const hostName = ({ name, uid }: { name: string; uid: string }): string => `${name} ${uid}`;

/** Traces of several models are all called trace_view.json, so a file keeps its folder. */
function pathEnd(path: string): string {
  const parts = path.split("/").filter(Boolean);
  return parts.slice(/\.(json|db|csv)$/.test(path) ? -2 : -1).join("/");
}
