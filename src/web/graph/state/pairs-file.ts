// Pairs made by hand are saved as a JSON file. It uses names, so it also fits other steps, ranks
// and runs.

import type { Matching, NodePair } from "./matching";
import { type ModuleTree, NONE, type Sides } from "./module-tree";

interface NamedPair {
  target: string;
  /** It is null for a node that the user unmatched. */
  golden: string | null;
}

export function writePairs({ trees, edits }: Matching): string {
  const pairs = [...edits].map(
    ([target, { golden }]): NamedPair => ({
      target: trees.target.name(target),
      golden: golden === NONE ? null : trees.golden.name(golden),
    }),
  );
  return `${JSON.stringify({ pairs }, null, 2)}\n`;
}

/**
 * `missing` has one name of each pair that these trees lack. Throws if the text is not such a file.
 */
export function readPairs(text: string, trees: Sides<ModuleTree>) {
  const pairs: NodePair[] = [];
  const missing: string[] = [];
  for (const named of namedPairs(text)) {
    const target = trees.target.positionsByName().get(named.target);
    const golden = named.golden === null ? NONE : trees.golden.positionsByName().get(named.golden);
    if (target === undefined) missing.push(named.target);
    else if (golden === undefined) missing.push(named.golden ?? "");
    else pairs.push([target, golden]);
  }
  return { pairs, missing };
}

function namedPairs(text: string): NamedPair[] {
  const pairs: unknown = JSON.parse(text)?.pairs;
  if (Array.isArray(pairs) && pairs.every(isNamedPair)) return pairs;
  throw new Error('it has no list "pairs" of {"target": name, "golden": name or null}');
}

function isNamedPair(pair: Partial<NamedPair> | null): pair is NamedPair {
  return (
    typeof pair?.target === "string" && (pair.golden === null || typeof pair.golden === "string")
  );
}
