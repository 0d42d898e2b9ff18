// Builds diagrams of a few operators with their neighbours, before and after fusion.

import { formatCount } from "../../shared/format";
import { NO_GROUP } from "../layout/grid";
import type { Item } from "./advice";
import { BOX_WIDTH, type Box, boxOf, Diagram, wiresOf } from "./diagram";
import type { Network } from "./network";

/** Each side shows at most this many boxes. Further neighbours share one box. */
const MAX_NEIGHBOURS = 4;
const KERNEL_WIDTH = 200;
const LONGEST_DETOUR = 8;

/** Pairs a box with the operators that it stands for. */
interface Part {
  box: Box;
  operators: number[];
}

export function diagramBefore(item: Item): Diagram {
  const { network, operators } = item;
  const detour = item.list === "Blocked" && item.category === "cycle" ? findDetour(item) : [];
  const core = [...operators, ...detour].map((operator) => partOf(network, operator));
  if (item.list === "Groups") for (const { box } of core) box.group = item.position;
  const { producers, consumers } = neighboursOf(network, operators, detour);
  // Sorting by index puts producers first. A shared box goes where it makes no loop edges.
  const placeOf = ({ operators: [first = 0, ...more] }: Part, ifSeveral: number) =>
    more.length > 0 ? ifSeveral : first;
  const placed = [
    ...[...producers, ...core].map((part) => ({ part, place: placeOf(part, -1) })),
    ...consumers.map((part) => ({ part, place: placeOf(part, network.size) })),
  ];
  const parts = placed.sort((a, b) => a.place - b.place).map(({ part }) => part);
  return diagramOf(network, parts, [...operators, ...detour]);
}

export function diagramAfter({ network, operators, position }: Item): Diagram {
  const title = operators.map((operator) => network.typeOf(operator)).join("+");
  const box: Box = {
    ...summaryBox(title, `${operators.length} operators, one kernel`),
    width: KERNEL_WIDTH,
    family: "kernel",
    group: position,
  };
  const { producers, consumers } = neighboursOf(network, operators, []);
  return diagramOf(network, [...producers, { box, operators }, ...consumers], operators);
}

function diagramOf(network: Network, parts: Part[], core: number[]): Diagram {
  const nodes = new Map(parts.flatMap((part, node) => part.operators.map((o) => [o, node])));
  const single = new Set(parts.flatMap(({ box }) => box.operator ?? []));
  const inCore = new Set(core);
  const edges = [...nodes.keys()]
    .flatMap((operator) => network.edgesInto(operator))
    .filter(
      ([from, , to]) => inCore.has(from) || inCore.has(to) || (single.has(from) && single.has(to)),
    );
  const boxes = parts.map(({ box }) => box);
  return new Diagram(boxes, wiresOf(network, edges, nodes));
}

function neighboursOf(network: Network, operators: number[], drawnAlready: number[]) {
  const taken = new Set([...operators, ...drawnAlready]);
  function take(candidates: number[]): Part[] {
    const fresh = [...new Set(candidates)].filter((o) => !taken.has(o) && !network.isConstant(o));
    for (const operator of fresh) taken.add(operator);
    return partsOf(
      network,
      fresh.sort((a, b) => a - b),
    );
  }
  const producers = take(operators.flatMap((o) => network.edgesInto(o).map(([from]) => from)));
  const consumers = take(operators.flatMap((o) => network.edgesFrom(o).map(([, , to]) => to)));
  return { producers, consumers };
}

function partsOf(network: Network, operators: number[]): Part[] {
  const count = operators.length > MAX_NEIGHBOURS ? MAX_NEIGHBOURS - 1 : operators.length;
  const parts = operators.slice(0, count).map((operator) => partOf(network, operator));
  const rest = operators.slice(count);
  if (rest.length === 0) return parts;
  const types = [...new Set(rest.map((operator) => network.typeOf(operator)))].join(", ");
  return [
    ...parts,
    { box: summaryBox(`${formatCount(rest.length)} more`, types), operators: rest },
  ];
}

function partOf(network: Network, operator: number): Part {
  return { box: { ...boxOf(network, operator), group: NO_GROUP }, operators: [operator] };
}

function summaryBox(title: string, name: string): Box {
  const marks = { group: NO_GROUP, fused: false, flagged: false };
  return { ...marks, width: BOX_WIDTH, operator: null, title, name, family: "plain" };
}

/** Finds the shortest other path from a blocked edge's producer to its consumer, if it is short. */
function findDetour({ network, operators: [producer = 0, consumer = 0] }: Item): number[] {
  const ways = new Map<number, number[]>([[producer, []]]);
  for (const [operator, way] of ways) {
    for (const [, , next] of network.edgesFrom(operator)) {
      if (next === consumer && way.length > 0) return way;
      if (next < consumer && !ways.has(next) && way.length < LONGEST_DETOUR) {
        ways.set(next, [...way, next]);
      }
    }
  }
  return [];
}
