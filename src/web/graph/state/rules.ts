// A layer mapping translates a target scope into a golden one, and can be written as YAML.

import { type Level, levelsTo, TOP_CLASS } from "./scopes";

export interface Rule {
  class: string;
  key: string;
  value: string;
}

/** A stop is a point in a translation at which the rules of `class` were consulted. */
export interface Stop {
  class: string;
  /** These two count fields. */
  consumed: number;
  written: number;
}

export class Rules {
  private readonly byClass = new Map<string, Map<string, string>>();
  /**
   * This counts fields. It bounds the search for a key, because a scope may have thousands of
   * fields.
   */
  private longestKey = 1;

  constructor(rules: Rule[]) {
    for (const rule of rules) this.add(rule);
  }

  /** Replaces a rule of the same class and key. Returns a function that undoes the change. */
  add(rule: Rule): () => void {
    const className = rule.class === "Cell" ? TOP_CLASS : rule.class;
    const values = this.byClass.get(className) ?? new Map<string, string>();
    const before = values.get(rule.key);
    this.byClass.set(className, values.set(rule.key, rule.value));
    this.longestKey = Math.max(this.longestKey, rule.key.split(".").length);
    return () =>
      void (before === undefined ? values.delete(rule.key) : values.set(rule.key, before));
  }

  translate(level: Level): { fields: string[]; stops: Stop[] } {
    const levels = levelsTo(level);
    const fields: string[] = [];
    const stops: Stop[] = [];
    for (let consumed = 0; consumed < levels.length; ) {
      const className = levels[consumed - 1]?.className ?? TOP_CLASS;
      stops.push({ class: className, consumed, written: fields.length });
      const rest = levels.slice(consumed, consumed + this.longestKey).map(({ field }) => field);
      const { taken, value } = this.longestMatch(className, rest);
      fields.push(...value);
      consumed += taken;
    }
    return { fields, stops };
  }

  /** Every scalar that YAML could take for anything but text is quoted. */
  toYaml(): string {
    const blocks = [...this.byClass]
      .filter(([, values]) => values.size > 0)
      .map(([className, values]) => {
        const lines = [...values].map(([key, value]) => `  ${scalar(key)}: ${scalar(value)}\n`);
        return `${scalar(className)}:\n${lines.join("")}`;
      });
    return blocks.join("\n");
  }

  private longestMatch(className: string, rest: string[]): { taken: number; value: string[] } {
    const values = this.byClass.get(className);
    for (let taken = values ? rest.length : 0; taken > 0; taken--) {
      const value = values?.get(rest.slice(0, taken).join("."));
      if (value !== undefined) return { taken, value: value.replace(/\(.*/s, "").split(".") };
    }
    return { taken: 1, value: rest.slice(0, 1) };
  }
}

function scalar(text: string): string {
  const plain =
    /^[A-Za-z_][\w.]*$/.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return plain ? text : JSON.stringify(text);
}
