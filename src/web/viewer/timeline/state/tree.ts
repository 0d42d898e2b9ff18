// The tree holds hosts, ranks, processes and lanes. A rank's lanes are loaded on first use.

import type { EntryId, Profile, RankInfo } from "../../api/profile";
import type { Counter, Lane, Outline, Process } from "../../api/timeline";
import { hostName, rankName } from "../../shell/rank-names";
import { TIMELINE } from "../../strings/timeline";
import type { Outlines } from "../requests/outlines";
import { entryIdOfKey, rankKey } from "./node-keys";

type Node<Kind, Parent, Facts> = { kind: Kind; key: string; name: string; parent: Parent } & Facts;

export type HostNode = Node<"host", null, { ranks: RankNode[] }>;
/** A host's own row holds those processes of its ranks that ran on its CPUs. */
export type HostSideNode = Node<"host-side", HostNode, unknown>;
export type RankNode = Node<"rank", HostNode | null, { entryId: EntryId; facts: RankInfo }>;
export type ProcessNode = Node<
  "process",
  RankNode | HostSideNode,
  { entryId: EntryId; process: Process; children: (ThreadNode | CounterNode)[] }
>;
export type ThreadNode = Node<"thread", ProcessNode, { entryId: EntryId; lane: Lane }>;
export type CounterNode = Node<"counter", ProcessNode, { entryId: EntryId; counter: Counter }>;
export type LaneNode = HostNode | HostSideNode | RankNode | ProcessNode | ThreadNode | CounterNode;

interface Branch {
  outline: Outline;
  processes: ProcessNode[];
  threads: Map<number, ThreadNode>;
}

export class Tree {
  readonly roots: (HostNode | RankNode)[] = [];
  /** The ranks in the order of the tree. */
  readonly ranks: RankNode[];
  private readonly tops = new Map<string, LaneNode>();
  private readonly branches = new Map<EntryId, Branch>();

  constructor(
    profile: Profile,
    private readonly outlines: Outlines,
  ) {
    const hosts = new Map<string, HostNode>();
    for (const facts of profile.cards) {
      if (facts.is_parsed && !facts.timeline) continue;
      const { card: entryId, host } = facts;
      const parent = host && (hosts.get(hostName(host)) ?? this.addHost(hostName(host), entryId));
      const name = rankName(facts);
      const node: RankNode = { kind: "rank", key: rankKey(entryId), name, parent, entryId, facts };
      if (parent) hosts.set(parent.name, parent);
      (parent?.ranks ?? this.roots).push(node);
      this.tops.set(node.key, node);
    }
    const numberOnHost = ({ facts }: RankNode) => facts.devices[0] ?? Number.MAX_SAFE_INTEGER;
    for (const host of hosts.values()) host.ranks.sort((a, b) => numberOnHost(a) - numberOnHost(b));
    this.ranks = this.roots.flatMap((root) => (root.kind === "host" ? root.ranks : [root]));
  }

  rank(entryId: EntryId): RankNode | undefined {
    const node = this.tops.get(rankKey(entryId));
    return node?.kind === "rank" ? node : undefined;
  }

  /** Also returns undefined while the rank's lanes are loading. */
  find(key: string): LaneNode | undefined {
    const [, process, child] = key.split(".").map(Number);
    if (process === undefined) return this.tops.get(key);
    const node = this.processesOf(entryIdOfKey(key))[process];
    const found = child === undefined ? node : node?.children[child];
    return found?.key === key ? found : undefined;
  }

  thread({ card: entryId, lane }: { card: EntryId; lane: number }): ThreadNode | undefined {
    return this.branchOf(entryId)?.threads.get(lane);
  }

  /** The result includes the processes that are listed under the host's own row. */
  processesOf(entryId: EntryId): ProcessNode[] {
    return this.branchOf(entryId)?.processes ?? [];
  }

  childrenOf(node: LaneNode, showsRank: (entryId: EntryId) => boolean): LaneNode[] {
    const shown = (host: HostNode) => host.ranks.filter(({ entryId }) => showsRank(entryId));
    const own = ({ entryId }: RankNode) =>
      this.processesOf(entryId).filter(({ parent }) => parent.key === node.key);
    switch (node.kind) {
      case "host":
        return shown(node).some(({ facts }) => facts.timeline)
          ? [hostSideOf(node), ...shown(node)]
          : shown(node);
      case "host-side":
        return shown(node.parent).flatMap(own);
      case "rank":
        return own(node);
      case "process":
        return node.children;
      default:
        return [];
    }
  }

  private addHost(name: string, firstRank: EntryId): HostNode {
    const host: HostNode = { kind: "host", key: `h${firstRank}`, name, parent: null, ranks: [] };
    this.roots.push(host);
    for (const node of [host, hostSideOf(host)]) this.tops.set(node.key, node);
    return host;
  }

  private branchOf(entryId: EntryId): Branch | undefined {
    const node = this.rank(entryId);
    const outline = node?.facts.timeline && this.outlines.peek(entryId);
    if (!outline) return undefined;
    if (this.branches.get(entryId)?.outline !== outline)
      this.branches.set(entryId, buildBranch(node, outline));
    return this.branches.get(entryId);
  }
}

export function selfAndAncestors(node: LaneNode): LaneNode[] {
  return node.parent ? [node, ...selfAndAncestors(node.parent)] : [node];
}

function hostSideOf(host: HostNode): HostSideNode {
  return { kind: "host-side", key: host.key.replace("h", "o"), name: TIMELINE.host, parent: host };
}

function buildBranch(rank: RankNode, outline: Outline): Branch {
  const processes = outline.processes.map((process, at) => processNode(rank, process, at));
  const threads = processes.flatMap(({ children }) => children).filter((n) => n.kind === "thread");
  return { outline, processes, threads: new Map(threads.map((node) => [node.lane.lane, node])) };
}

function processNode(owner: RankNode, process: Process, at: number): ProcessNode {
  const { entryId } = owner;
  const parent: ProcessNode = {
    kind: "process",
    key: `${owner.key}.${at}`,
    name: process.name,
    parent: owner.parent && process.device === null ? hostSideOf(owner.parent) : owner,
    entryId,
    process,
    children: [],
  };
  const { children } = parent;
  const next = (name: string) => ({
    key: `${parent.key}.${children.length}`,
    name,
    parent,
    entryId,
  });
  for (const lane of process.lanes) children.push({ kind: "thread", ...next(lane.name), lane });
  for (const counter of process.counters)
    children.push({ kind: "counter", ...next(counter.name), counter });
  return parent;
}
