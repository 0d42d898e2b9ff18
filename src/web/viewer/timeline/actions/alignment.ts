// These are all the actions that change offsets.

import type { Slice } from "../../api/timeline";
import { TIMELINE } from "../../strings/timeline";
import { rankKey } from "../state/node-keys";
import { refOf } from "../state/selector";
import type { Timeline } from "../state/timeline";
import type { ProcessNode, RankNode } from "../state/tree";

export type Movable = RankNode | ProcessNode;
export type Edge = "start" | "end";

export function offsetOf({ offsets }: Timeline, node: Movable): bigint {
  return node.kind === "rank" ? offsets.ofRank(node.entryId) : offsets.of(node.key);
}

export function setOffset(timeline: Timeline, node: Movable, offset: bigint): void {
  moveLeft(timeline, [[node.key, offset - offsetOf(timeline, node)]]);
}

/** Returns the offset that puts the earliest slice of the rank or process at 0. */
export async function offsetToStart(timeline: Timeline, node: Movable): Promise<bigint> {
  const { offsets } = timeline;
  await timeline.outlines.load([node.entryId]);
  const processes = node.kind === "rank" ? timeline.tree.processesOf(node.entryId) : [node];
  const starts = processes.flatMap(({ key, process }) =>
    process.lanes
      .filter(({ depths }) => depths > 0)
      .map(({ first_ns }) => BigInt(Math.round(first_ns)) - offsets.of(key)),
  );
  const [first = -offsets.of(node.key)] = starts.sort((a, b) => Number(a - b));
  return (
    offsetOf(timeline, node) + first + offsets.startOf(node.entryId) - offsets.ofRank(node.entryId)
  );
}

export function recoverDefaultOffsets({ offsets, selector, range }: Timeline): void {
  offsets.set(false, new Map());
  selector.setBase(null);
  range.reset();
}

/** Moves the selected slice's process, and the others of its device, until the edges meet. */
export function alignWithBase(timeline: Timeline, edge: Edge): void {
  const { tree, selector, notice } = timeline;
  const { slice, base } = selector;
  const [own, fixed] = [slice, base].map((each) => each && tree.thread(each)?.parent);
  if (!slice || !base || !own || !fixed || own.key === fixed.key) {
    notice.show(slice && base ? TIMELINE.notices.sameProcess : TIMELINE.notices.needsBase);
    return;
  }

  const { device } = own.process;
  const amount = drawnEdge(timeline, slice, edge) - drawnEdge(timeline, base, edge);
  const moving = tree
    .processesOf(slice.card)
    .filter(({ key, process }) => key === own.key || (device !== null && process.device === device))
    .filter(({ key }) => key !== fixed.key);
  moveLeft(
    timeline,
    moving.map(({ key }) => [key, amount]),
  );
}

/** Moves each other rank until its call of the selected operator starts or ends with this one. */
export async function alignRanksOn(timeline: Timeline, slice: Slice, edge: Edge): Promise<void> {
  const { server, offsets, notice } = timeline;
  const others = await server.ask("slice/counterparts", refOf(slice));
  if (!others) return;
  const entryIds = others.map((other) => other.card);
  await timeline.outlines.load(entryIds.filter((entryId) => offsets.hasMovedProcesses(entryId)));
  const target = drawnEdge(timeline, slice, edge);
  moveLeft(
    timeline,
    others.map((other) => [rankKey(other.card), drawnEdge(timeline, other, edge) - target]),
  );
  notice.show(TIMELINE.notices.alignedOn(others.length, slice.name));
}

/** Sets each rank's offset by how far its clock is ahead, judged from the ends of collectives. */
export async function alignClocks(timeline: Timeline): Promise<void> {
  const { server, offsets, notice } = timeline;
  const estimates = await server.ask("clocks", {});
  if (!estimates) return;
  offsets.add(
    estimates.map(({ card: entryId, reference, lead_ns }) => [
      rankKey(entryId),
      offsets.ofRank(reference) + BigInt(lead_ns) - offsets.ofRank(entryId),
    ]),
  );
  const leads = estimates.map(({ lead_ns }) => Math.abs(Number(lead_ns)));
  notice.show(TIMELINE.notices.alignedClocks(estimates.length, Math.max(0, ...leads)));
}

/** The view stays as it is, so that the user sees the lanes move. */
function moveLeft({ range, offsets }: Timeline, amounts: [string, bigint][]): void {
  range.set(range.span);
  offsets.add(amounts);
}

function drawnEdge({ offsets, tree }: Timeline, slice: Slice, edge: Edge): bigint {
  const { card: entryId, start_ns, dur_ns } = slice;
  const process = offsets.hasMovedProcesses(entryId) ? tree.thread(slice)?.parent.key : undefined;
  const own = BigInt(Math.round(edge === "start" ? start_ns : start_ns + dur_ns));
  return own + offsets.startOf(entryId) - offsets.ofRank(entryId) - offsets.of(process ?? "");
}
