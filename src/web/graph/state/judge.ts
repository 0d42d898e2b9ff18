// This file gives a hand-made pair its status. It follows src/accuracy/compare/modules/status.cpp,
// whose constants come with the page, and tests/web/graph-judge.test.mjs runs each case through
// both. A page holds no tensors, so a tensor dump is judged by its statistics too.

import type { Dtypes, Mode, ReasonName, Rules } from "../data";
import {
  type Comparison,
  hasNonFiniteExtreme,
  type ItemRow,
  isResult,
  largest,
  normError,
  outputError,
  pairValues,
  tensorError,
} from "./comparison";
import { type NodeData, STATISTICS, type Value } from "./details";
import { worst } from "./status";

export interface Context {
  mode: Mode;
  rules: Rules;
  /** This is the target's name as an API. It is empty for a module. */
  api: string;
  intendedDtypes: Dtypes | null;
}

type Faults = Partial<Record<ReasonName, boolean>>;

const isOutput = (row: ItemRow) => row.target?.group === "output";
const isOfFloats = (row: ItemRow) => row.target?.isFloat && row.golden?.isFloat;

export function judge(target: NodeData, golden: NodeData, context: Context): Comparison {
  const { mode, rules, api } = context;
  const rows = pairValues(target.values, golden.values);
  if (rules.alwaysPassing.includes(api)) return { status: "p", error: null, rows };
  const fillsBuffers = rules.bufferApis.includes(api);
  const judged = judgedRows(rows, context);
  // A parallel merge combines the statistics of shards, but keeps one shard's shape.
  const judgesShapes = target.merges.length + golden.merges.length === 0;
  for (const row of judged) {
    mark(
      row,
      { ...itemFaults(row, context, judgesShapes), noValues: lacksValues(row, mode) },
      rules,
    );
  }

  // Only a run in another precision has limits. There, rounding alone would break the norm rules.
  const limit = target.jumpLimit;
  const jumps = limit === null || (outputError(judged.filter(isOfFloats)) ?? 0) > limit;
  if (mode !== "md5" && !fillsBuffers && jumps && judged.some(isOutput)) judgeNorms(rows, rules);
  const error =
    mode === "md5" ? null : outputError(judged.filter((row) => !lacksValues(row, mode)));
  return { status: worst(rows.map((row) => row.status)), error, rows };
}

/** Leaves out the items that may hold anything, as ignored_items.cpp does. */
function judgedRows(rows: ItemRow[], { mode, rules, api }: Context): ItemRow[] {
  if (rules.bufferApis.includes(api)) return rows.filter(isOutput);
  const first = rows[0];
  if (!first || !rules.copyingApis.includes(api)) return rows;
  const copiesAnything =
    first.target?.group === "input" &&
    (mode === "md5"
      ? first.golden !== null && first.target.text !== first.golden.text
      : (tensorError(first) ?? 0) > rules.maxCopiedError);
  return rows.filter((row) =>
    isResult(row) ? !copiesAnything : row !== first && row.target?.kind === "tensor",
  );
}

function lacksValues(row: ItemRow, mode: Mode): boolean {
  const { target, golden } = row;
  if (!isResult(row) || target?.kind !== "tensor" || golden?.kind !== "tensor") return false;
  const isEmpty = ({ shape }: Value) => /\b0\b/.test(shape);
  // A pair made by hand has no files to go by, but a rerun of a tensor dump has.
  if (mode === "tensor" || (isEmpty(target) && isEmpty(golden))) return false;
  return mode === "md5" ? !target.text || !golden.text : target.max === null || golden.max === null;
}

function mark(row: ItemRow, faults: Faults, rules: Rules): void {
  for (const { name, status, text } of rules.reasons) {
    if (!faults[name]) continue;
    row.status = worst([row.status, status]);
    row.reasons.push(text);
  }
}

function itemFaults({ target, golden }: ItemRow, context: Context, judgesShapes: boolean): Faults {
  if (!target || !golden) return { noPartner: target?.kind !== "null" };
  if ((target.kind === "null") !== (golden.kind === "null")) return { oneIsNull: true };
  if (target.kind === "other" && golden.kind === "other") return {};
  if (target.type === "torch.device" && golden.type === "torch.device") return {};
  const intended = context.intendedDtypes;
  if (context.mode !== "md5") return descriptionFaults(target, golden, intended, judgesShapes);
  if (target.kind === "tensor") return { checksum: target.text !== golden.text };
  return { value: !sameValue(target, golden, intended) };
}

function descriptionFaults(
  target: Value,
  golden: Value,
  intended: Dtypes | null,
  judgesShapes: boolean,
): Faults {
  const both = (kind: Value["kind"]) => target.kind === kind && golden.kind === kind;
  const flags = [target.requiresGrad, golden.requiresGrad];
  const isArgument = both("scalar") && target.group === "input" && target.type !== "slice";
  // In a split model, the sizes that are passed to view() and its like differ as the shapes do.
  const isSize = !judgesShapes && (target.dtype === "int" || target.dtype === "list");
  return {
    notFinite: hasNonFiniteExtreme(target) && !hasNonFiniteExtreme(golden),
    dtype:
      target.kind !== golden.kind || !sameDtype(target.plainDtype, golden.plainDtype, intended),
    shape: judgesShapes && both("tensor") && target.shape !== golden.shape,
    requiresGrad: flags.includes(true) && flags.includes(false),
    value: isArgument && !isSize && !sameValue(target, golden, intended),
  };
}

function sameDtype(target: string, golden: string, intended: Dtypes | null): boolean {
  return target === golden || (target === intended?.target && golden === intended.golden);
}

function sameValue(target: Value, golden: Value, intended: Dtypes | null): boolean {
  if (target.text === golden.text) return true;
  // Two integers are compared as text, since a double cannot hold large ones. But 1 equals 1.0.
  if (target.max !== null && (target.dtype !== "int" || golden.dtype !== "int")) {
    return STATISTICS.every((statistic) => target[statistic] === golden[statistic]);
  }
  const plain = (dtype: string) => dtype.toLowerCase().replace(/^(torch|mindspore)\./, "");
  return (
    target.type.endsWith(".dtype") && sameDtype(plain(target.text), plain(golden.text), intended)
  );
}

/** Marks the outputs of a node that amplifies the error of its inputs. */
function judgeNorms(rows: ItemRow[], rules: Rules): void {
  const { goodInput, badOutput, growth, noise, afterExact } = rules.normLimits;
  const outputs = rows.filter((row) => isOutput(row) && row.golden);
  const before = largest(rows.filter((row) => !isOutput(row)).map(normError));
  const after = largest(outputs.map(normError));
  const grows = before === 0 ? after > afterExact : after > growth * before && after > noise;
  for (const row of outputs) {
    const normJumps = before < goodInput && normError(row) > badOutput;
    mark(row, { normJumps, normGrows: grows && row === outputs[0] }, rules);
  }
}
