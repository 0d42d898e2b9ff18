// A layer mapping matches nodes by a key: their scope, their direction, and which call they are.

import { positions } from "../../shared/numbers";
import { type ModuleTree, NONE } from "./module-tree";

/** A level is one field of a scope. Scopes share their beginnings, so the levels form a tree. */
export interface Level {
  field: string;
  parent: Level | null;
  depth: number;
  children: Map<string, Level>;
  /**
   * This is the class of the module at this level, or the level's own name if there is no module.
   */
  className: string;
  /** The keys are directions, and the nodes are in call order. */
  calls: Map<string, number[]>;
}

export interface ScopeKey {
  level: Level;
  direction: string;
  index: number;
}

export const TOP_CLASS = "TopLayer";

export class Scopes {
  readonly top = newLevel(TOP_CLASS, null);
  /** The keys are nodes. A collection has no entry. */
  readonly keys = new Map<number, ScopeKey>();

  constructor(private readonly tree: ModuleTree) {
    const levels = this.placeNodes();
    for (const level of levelsUnder(this.top)) {
      if (level.className === "ParallelTransformer") renumber(level.children.get("layers"));
    }
    for (const node of new Set([...tree.columns.completion, ...positions(tree.size)])) {
      const level = levels.get(node);
      if (!level) continue;
      const { direction } = tree.parsed(node);
      const calls = level.calls.get(direction) ?? [];
      level.calls.set(direction, calls);
      this.keys.set(node, { level, direction, index: calls.push(node) - 1 });
    }
  }

  private placeNodes(): Map<number, Level> {
    const levels = new Map<number, Level>();
    for (let node = 0; node < this.tree.size; node++) {
      const kind = this.tree.kind(node);
      if (kind === "c") continue;
      const { path, className } = this.tree.parsed(node);
      const scope = kind === "a" ? [...this.pathAround(node), className] : path;
      const level = scope.reduce(childOf, this.top);
      const named = level === this.top || level.className !== level.field;
      if (kind !== "a" && !named) level.className = className;
      levels.set(node, level);
    }
    return levels;
  }

  /** A backward API is where its forward twin is. */
  private pathAround(api: number): string[] {
    const forward = this.tree.name(api).replace(/\.backward$/, ".forward");
    const parent = this.tree.parent(this.tree.positionsByName().get(forward) ?? api);
    return parent === NONE ? [] : this.tree.parsed(parent).path;
  }
}

function newLevel(field: string, parent: Level | null): Level {
  const depth = parent ? parent.depth + 1 : 0;
  return { field, parent, depth, children: new Map(), className: field, calls: new Map() };
}

function childOf(parent: Level, field: string): Level {
  const child = parent.children.get(field) ?? newLevel(field, parent);
  parent.children.set(field, child);
  return child;
}

/** A pipeline stage numbers its layers as in the whole model, but scopes count them from 0. */
function renumber(layers: Level | undefined): void {
  if (!layers) return;
  const children = [...layers.children.values()];
  const numbered = children.filter((child) => /^\d+$/.test(child.field));
  const first = numbered.reduce((least, child) => Math.min(least, Number(child.field)), Infinity);
  for (const child of numbered) child.field = String(Number(child.field) - first);
  layers.children = new Map(children.map((child) => [child.field, child]));
}

/** The list includes `level` itself. */
export function levelsUnder(level: Level): Level[] {
  const levels = [level];
  for (const { children } of levels) for (const child of children.values()) levels.push(child);
  return levels;
}

/** Returns the levels from the first field to `level`. */
export function levelsTo(level: Level): Level[] {
  const levels = [];
  for (let at = level; at.parent; at = at.parent) levels.push(at);
  return levels.reverse();
}

export const fieldsOf = (level: Level): string[] => levelsTo(level).map(({ field }) => field);

export function descend(from: Level, fields: string[]): Level | undefined {
  return fields.reduce<Level | undefined>((level, field) => level?.children.get(field), from);
}
