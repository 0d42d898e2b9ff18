// Gives each node a row below all its producers.

import { type Link, NO_GROUP, type Node } from "./grid";

interface Vertex {
  group: number;
  row: number;
  producers: Vertex[];
  consumers: Vertex[];
  /** It and all nodes above it have one consumer each, like a second input with its casts. */
  isSideBranch: boolean;
}

export function assignRows(nodes: Node[], links: Link[]): number[] {
  const vertices = nodes.map(
    ({ group }): Vertex => ({ group, row: 0, producers: [], consumers: [], isSideBranch: false }),
  );
  for (const { from, to } of links) {
    const [producer, consumer] = [vertices[from], vertices[to]];
    if (from >= to || !producer || !consumer) continue;
    producer.consumers.push(consumer);
    consumer.producers.push(producer);
  }
  for (const vertex of vertices) {
    vertex.row = vertex.producers.reduce((row, producer) => Math.max(row, producer.row + 1), 0);
    vertex.isSideBranch = vertex.producers.every(
      (producer) => producer.isSideBranch && producer.consumers.length === 1,
    );
  }
  for (const vertex of [...vertices].reverse()) {
    if (!belongsNearConsumers(vertex)) continue;
    vertex.row = vertex.consumers.reduce((row, { row: next }) => Math.min(row, next - 1), Infinity);
  }
  return vertices.map((vertex) => vertex.row);
}

/** Returns whether it belongs just above its consumers, rather than just below its producers. */
function belongsNearConsumers({ group, producers, consumers, isSideBranch }: Vertex): boolean {
  if (consumers.length === 0) return false;
  if (isSideBranch) return true;
  if (group === NO_GROUP) return consumers.length > producers.length;
  return consumers.some((consumer) => consumer.group === group);
}
