// The tree holds hosts, ranks, processes and lanes. A rank's lanes are loaded on first use.

import type { Card, CardId, Profile } from "../../api/profile";
import type { Counter, Lane, Outline, Process } from "../../api/timeline";
import { cardName, hostName } from "../../shell/card-names";
import { TIMELINE } from "../../strings/timeline";
import type { Outlines } from "../requests/outlines";
import { cardKey, cardOfKey } from "./node-keys";

type Node<Kind, Parent, Facts> = { kind: Kind; key: string; name: string; parent: Parent } & Facts;

export type HostNode = Node<"host", null, { cards: CardNode[] }>;
/** A host's own row holds those processes of its ranks that ran on its CPUs. */
export type HostSideNode = Node<"host-side", HostNode, unknown>;
export type CardNode = Node<"card", HostNode | null, { card: CardId; facts: Card }>;
export type ProcessNode = Node<
  "process",
  CardNode | HostSideNode,
  { card: CardId; process: Process; children: (ThreadNode | CounterNode)[] }
>;
export type ThreadNode = Node<"thread", ProcessNode, { card: CardId; lane: Lane }>;
export type CounterNode = Node<"counter", ProcessNode, { card: CardId; counter: Counter }>;
export type LaneNode = HostNode | HostSideNode | CardNode | ProcessNode | ThreadNode | CounterNode;

interface Branch {
  outline: Outline;
  processes: ProcessNode[];
  threads: Map<number, ThreadNode>;
}

export class Tree {
  readonly roots: (HostNode | CardNode)[] = [];
  /** The ranks in the order of the tree. */
  readonly cards: CardNode[];
  private readonly tops = new Map<string, LaneNode>();
  private readonly branches = new Map<CardId, Branch>();

  constructor(
    profile: Profile,
    private readonly outlines: Outlines,
  ) {
    const hosts = new Map<string, HostNode>();
    for (const facts of profile.cards) {
      if (facts.is_parsed && !facts.timeline) continue;
      const { card, host } = facts;
      const parent = host && (hosts.get(hostName(host)) ?? this.addHost(hostName(host), card));
      const name = cardName(facts);
      const node: CardNode = { kind: "card", key: cardKey(card), name, parent, card, facts };
      if (parent) hosts.set(parent.name, parent);
      (parent?.cards ?? this.roots).push(node);
      this.tops.set(node.key, node);
    }
    const numberOnHost = ({ facts }: CardNode) => facts.devices[0] ?? Number.MAX_SAFE_INTEGER;
    for (const host of hosts.values()) host.cards.sort((a, b) => numberOnHost(a) - numberOnHost(b));
    this.cards = this.roots.flatMap((root) => (root.kind === "host" ? root.cards : [root]));
  }

  card(card: CardId): CardNode | undefined {
    const node = this.tops.get(cardKey(card));
    return node?.kind === "card" ? node : undefined;
  }

  /** Also returns undefined while the rank's lanes are loading. */
  find(key: string): LaneNode | undefined {
    const [, process, child] = key.split(".").map(Number);
    if (process === undefined) return this.tops.get(key);
    const node = this.processesOf(cardOfKey(key))[process];
    const found = child === undefined ? node : node?.children[child];
    return found?.key === key ? found : undefined;
  }

  thread({ card, lane }: { card: CardId; lane: number }): ThreadNode | undefined {
    return this.branchOf(card)?.threads.get(lane);
  }

  /** The result includes the processes that are listed under the host's own row. */
  processesOf(card: CardId): ProcessNode[] {
    return this.branchOf(card)?.processes ?? [];
  }

  childrenOf(node: LaneNode, showsCard: (card: CardId) => boolean): LaneNode[] {
    const shown = (host: HostNode) => host.cards.filter(({ card }) => showsCard(card));
    const own = ({ card }: CardNode) =>
      this.processesOf(card).filter(({ parent }) => parent.key === node.key);
    switch (node.kind) {
      case "host":
        return shown(node).some(({ facts }) => facts.timeline)
          ? [hostSideOf(node), ...shown(node)]
          : shown(node);
      case "host-side":
        return shown(node.parent).flatMap(own);
      case "card":
        return own(node);
      case "process":
        return node.children;
      default:
        return [];
    }
  }

  private addHost(name: string, firstCard: CardId): HostNode {
    const host: HostNode = { kind: "host", key: `h${firstCard}`, name, parent: null, cards: [] };
    this.roots.push(host);
    for (const node of [host, hostSideOf(host)]) this.tops.set(node.key, node);
    return host;
  }

  private branchOf(card: CardId): Branch | undefined {
    const node = this.card(card);
    const outline = node?.facts.timeline && this.outlines.peek(card);
    if (!outline) return undefined;
    if (this.branches.get(card)?.outline !== outline) this.branches.set(card, grow(node, outline));
    return this.branches.get(card);
  }
}

export function lineOf(node: LaneNode): LaneNode[] {
  return node.parent ? [node, ...lineOf(node.parent)] : [node];
}

function hostSideOf(host: HostNode): HostSideNode {
  return { kind: "host-side", key: host.key.replace("h", "o"), name: TIMELINE.host, parent: host };
}

function grow(card: CardNode, outline: Outline): Branch {
  const processes = outline.processes.map((process, at) => processNode(card, process, at));
  const threads = processes.flatMap(({ children }) => children).filter((n) => n.kind === "thread");
  return { outline, processes, threads: new Map(threads.map((node) => [node.lane.lane, node])) };
}

function processNode(owner: CardNode, process: Process, at: number): ProcessNode {
  const { card } = owner;
  const parent: ProcessNode = {
    kind: "process",
    key: `${owner.key}.${at}`,
    name: process.name,
    parent: owner.parent && process.device === null ? hostSideOf(owner.parent) : owner,
    card,
    process,
    children: [],
  };
  const { children } = parent;
  const next = (name: string) => ({ key: `${parent.key}.${children.length}`, name, parent, card });
  for (const lane of process.lanes) children.push({ kind: "thread", ...next(lane.name), lane });
  for (const counter of process.counters)
    children.push({ kind: "counter", ...next(counter.name), counter });
  return parent;
}
