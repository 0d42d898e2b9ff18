// This file turns pairs made by hand into mapping rules. It tries each rule by matching as `-lm`
// does, so a run with the file gives what the page says it will.

import { grouped } from "../../shared/grouped";
import type { Matching, NodePair } from "./matching";
import { bySide, NONE, type Sides } from "./module-tree";
import { type Rule, Rules } from "./rules";
import { descend, fieldsOf, type Level, levelsUnder, Scopes } from "./scopes";

export interface MappingDraft {
  yaml: string;
  added: Rule[];
  /** The file cannot express these changes. */
  leftOut: { target: number; why: string }[];
  /**
   * These count the other target nodes that gain a partner, and those that change or lose their
   * partner.
   */
  gained: number;
  changed: number;
}

export function draftMapping(matching: Matching, inEffect: Rule[]): MappingDraft {
  const writer = new RuleWriter(matching, inEffect);
  const pairs = [...matching.edits].map(([target, { golden }]): NodePair => [target, golden]);
  // A module's rule often settles its descendants.
  pairs.sort(([a], [b]) => writer.depthOf(a) - writer.depthOf(b) || a - b);
  const added = pairs.flatMap((pair) => writer.express(pair) ?? []);
  const leftOut = pairs
    .filter(([target, golden]) => writer.partnerByRules(target) !== golden)
    .map((pair) => ({ target: pair[0], why: writer.obstacle(pair) ?? CONFLICT }));
  return { yaml: writer.rules.toYaml(), added, leftOut, ...writer.sideEffects() };
}

const CONFLICT = "every rule for it would undo another pair";

class RuleWriter {
  readonly rules: Rules;
  private readonly scopes: Sides<Scopes>;
  private readonly levelsOfClass: Map<string, Level[]>;

  constructor(
    private readonly matching: Matching,
    inEffect: Rule[],
  ) {
    this.rules = new Rules(inEffect);
    this.scopes = bySide((side) => new Scopes(matching.trees[side]));
    this.levelsOfClass = grouped(levelsUnder(this.scopes.target.top), (level) => level.className);
  }

  depthOf = (node: number): number => this.scopes.target.keys.get(node)?.level.depth ?? 0;

  partnerByRules(node: number): number {
    const key = this.scopes.target.keys.get(node);
    const { target, golden } = this.matching.trees;
    if (!key) return golden.positionsByName().get(target.name(node)) ?? NONE;
    return this.translated(key.level)?.calls.get(key.direction)?.[key.index] ?? NONE;
  }

  /** Says why no rule at all can give this pair. */
  obstacle([target, golden]: NodePair): string | null {
    if (golden === NONE) return "a rule can give a node another partner, but not take one away";
    const targetKey = this.scopes.target.keys.get(target);
    const goldenKey = this.scopes.golden.keys.get(golden);
    if (!targetKey || !goldenKey) return "collections are matched by name";
    if (targetKey.direction !== goldenKey.direction)
      return "rules pair only nodes of one direction";
    if (targetKey.index === goldenKey.index) return null;
    return `rules pair calls in order, but these are calls ${targetKey.index + 1} and ${goldenKey.index + 1}`;
  }

  /** Adds the most general rule that gives `pair` and breaks no other pair, if a rule is needed. */
  express(pair: NodePair): Rule | null {
    const [target, golden] = pair;
    const from = this.scopes.target.keys.get(target)?.level;
    const to = this.scopes.golden.keys.get(golden)?.level;
    if (!from || !to || this.obstacle(pair) || this.translated(from) === to) return null;
    // Its other calls and its descendants have to go with it, unless they were paired by hand.
    const carried = new Set(levelsUnder(from));
    for (const rule of this.candidates(from, to)) {
      const settled = this.settledUnder(rule, carried);
      const takeBack = this.rules.add(rule);
      const holds = ([level, partner]: [Level, Level]) => this.translated(level) === partner;
      if (holds([from, to]) && settled.every(holds)) return rule;
      takeBack();
    }
    return null;
  }

  sideEffects(): { gained: number; changed: number } {
    const effects = { gained: 0, changed: 0 };
    for (const level of levelsUnder(this.scopes.target.top)) {
      for (const [node, partner] of pairsBetween(level, this.translated(level))) {
        const now = this.matching.partner("target", node);
        if (partner === now || this.matching.edits.has(node)) continue;
        effects[now === NONE ? "gained" : "changed"]++;
      }
    }
    return effects;
  }

  private translated(level: Level): Level | undefined {
    return descend(this.scopes.golden.top, this.rules.translate(level).fields);
  }

  /** Yields the rules under the innermost class first, and among those the shortest key first. */
  private *candidates(from: Level, to: Level): Generator<Rule> {
    const [fromFields, toFields] = [fieldsOf(from), fieldsOf(to)];
    const { fields, stops } = this.rules.translate(from);
    const agreed = commonStart(fields, toFields);
    const sameEnd = commonStart([...fromFields].reverse(), [...toFields].reverse());
    for (const stop of stops.reverse()) {
      if (stop.written > agreed || stop.written >= toFields.length) continue;
      const [key, value] = [fromFields.slice(stop.consumed), toFields.slice(stop.written)];
      for (let cut = Math.min(sameEnd, key.length - 1, value.length - 1); cut >= 0; cut--) {
        const shortened = (path: string[]) => path.slice(0, path.length - cut).join(".");
        yield { class: stop.class, key: shortened(key), value: shortened(value) };
      }
    }
  }

  /**
   * Returns the levels that `rule` applies to and that now give a wanted pair, each with its
   * translation.
   */
  private settledUnder(rule: Rule, carried: Set<Level>): [Level, Level][] {
    const starts = this.levelsOfClass.get(rule.class) ?? [];
    const reached = starts.flatMap((level) => descend(level, rule.key.split(".")) ?? []);
    return [...new Set(reached.flatMap(levelsUnder))].flatMap((level): [Level, Level][] => {
      const partner = this.translated(level);
      const wanted = ([node, golden]: NodePair) =>
        golden !== NONE &&
        golden === this.matching.partner("target", node) &&
        (this.matching.edits.has(node) || !carried.has(level));
      return partner && pairsBetween(level, partner).some(wanted) ? [[level, partner]] : [];
    });
  }
}

function pairsBetween(level: Level, partner: Level | undefined): NodePair[] {
  return [...level.calls].flatMap(([direction, nodes]) =>
    nodes.map((node, index): NodePair => [node, partner?.calls.get(direction)?.[index] ?? NONE]),
  );
}

function commonStart(a: string[], b: string[]): number {
  const differing = a.findIndex((field, at) => field !== b[at]);
  return differing < 0 ? a.length : differing;
}
