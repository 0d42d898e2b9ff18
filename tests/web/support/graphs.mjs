// The data of a graph page (src/web/graph/data.ts), from the models of models.mjs.

import { gzipSync } from "node:zlib";
import { pageDataOf } from "./dumps.mjs";
import { completionOrder, flatten, gelu, network, tensor } from "./models.mjs";

const DETAILS_PER_PART = 16;

const { rules } = pageDataOf(network());

/** Returns the bit of a reason, for the field `reasons` of a node. */
export const reasonBit = (name) => 1 << rules.reasons.findIndex((reason) => reason.name === name);

const pack = (value) => gzipSync(JSON.stringify(value), { level: 1 }).toString("base64");

function kindOf(name) {
  if (name.startsWith("Apis_")) return "c";
  if (!name.startsWith("Module.")) return "a";
  return name.includes(".parameters_grad") ? "g" : "m";
}

/** The position of `value` in `table`, to which it is added if need be. */
function intern(table, value) {
  const text = JSON.stringify(value);
  if (!table.has(text)) table.set(text, table.size);
  return table.get(text);
}

function itemOf(item, group, index, forms) {
  const kind = item === null ? "null" : item.dtype ? "tensor" : "scalar";
  const { type = "", dtype = type, shape, requires_grad: requiresGrad = null } = item ?? {};
  const shapeText = shape ? `[${shape.join(", ")}]` : "";
  const form = {
    kind,
    group,
    suffix: `.${group}.${index}`,
    type,
    dtype,
    plainDtype: dtype.replace("torch.", ""),
    isFloat: kind === "tensor" && dtype.includes("float"),
    saturation: "inf",
    shape: shapeText,
    requiresGrad,
  };
  const statistics = ["Max", "Min", "Mean", "Norm"].map((key) => item?.[key] ?? null);
  const text = kind === "scalar" ? String(item.value) : item?.md5;
  return [intern(forms, form), ...statistics, ...(text === undefined ? [] : [text])];
}

/** A node's status, reasons and metrics are put on its last item. */
function pairsOf({ status = "p", reasons = 0, metrics }, partner, count) {
  return Array.from({ length: count }, (_, at) =>
    at < count - 1
      ? [partner, at, "p", 0]
      : [partner, at, status, reasons, ...(metrics ? [metrics] : [])],
  );
}

function sideOf(flat, partners, statuses, isTarget) {
  const [forms, stacks] = [new Map(), new Map()];
  const details = flat.map(({ node }, position) => {
    const items = [
      ...node.inputs.map((item, at) => itemOf(item, "input", at, forms)),
      ...node.outputs.map((item, at) => itemOf(item, "output", at, forms)),
    ];
    const partner = isTarget ? partners[position] : -1;
    const pairs = partner < 0 ? undefined : pairsOf(node, partner, items.length);
    const stack = node.stack && intern(stacks, node.stack);
    return { items, pairs, error: node.error, stack, merges: node.merges };
  });
  const parts = Array.from({ length: Math.ceil(flat.length / DETAILS_PER_PART) }, (_, part) =>
    pack(details.slice(part * DETAILS_PER_PART, (part + 1) * DETAILS_PER_PART)),
  );
  const listed = (table) => pack([...table.keys()].map((text) => JSON.parse(text)));
  const tree = pack(treeOf(flat, partners, statuses));
  const detailsPerPart = DETAILS_PER_PART;
  return { tree, details: parts, detailsPerPart, forms: listed(forms), stacks: listed(stacks) };
}

function treeOf(flat, partners, statuses) {
  const microSteps = [];
  for (const { node, parent } of flat) microSteps.push(node.microStep ?? microSteps[parent] ?? 0);
  return {
    names: flat.map(({ node }) => node.name),
    parents: flat.map(({ parent }) => parent),
    kinds: flat.map(({ node }) => kindOf(node.name)).join(""),
    partners,
    statuses: statuses.join(""),
    overflows: flat.map(({ node }) => node.overflow ?? "-").join(""),
    microSteps,
    completion: completionOrder(flat),
    communications: flat.flatMap(({ node }, at) =>
      node.exchange ? [[at, node.exchange, node.ranks ?? null]] : [],
    ),
  };
}

/** Nodes of equal name whose parents are partners, or that name their `partner`. */
function match(target, golden) {
  const positions = new Map(golden.map(({ node }, at) => [node.name, at]));
  const partners = [];
  const back = golden.map(() => -1);
  for (const { node, parent } of target) {
    const found = positions.get(node.partner ?? node.name) ?? -1;
    const fits = node.partner || golden[found]?.parent === (partners[parent] ?? -1);
    if (fits) back[found] = partners.length;
    partners.push(fits ? found : -1);
  }
  return { partners, back };
}

/** One step and rank. `suspects` are names; with `diverges` the first is the first divergence. */
export function resultOf(targetRoots, goldenRoots, { suspects = [], diverges, ...fields } = {}) {
  const [target, golden] = [flatten(targetRoots), flatten(goldenRoots ?? [])];
  const { partners, back } = match(target, golden);
  const statuses = target.map(({ node }, at) =>
    !goldenRoots ? "-" : partners[at] < 0 ? "u" : (node.status ?? "p"),
  );
  const count = (letter) => statuses.filter((status) => status === letter).length;
  const jumps = suspects.map((name) => {
    const node = target.findIndex((entry) => entry.node.name === name);
    return { node, name, error: target[node].node.error ?? 1, earlier: 0.001 };
  });
  const summary = {
    step: null,
    rank: null,
    file: "index.html",
    counts: { pass: count("p"), warning: count("w"), error: count("e"), unmatched: count("u") },
    compared: target.length - count("u"),
    notCompared: count("u"),
    tooFewMatches: 2 * count("u") > target.length,
    inconclusive: !diverges && 2 * count("u") > target.length,
    unreadable: 0,
    verdict: diverges ? "divergence" : "none",
    headline: diverges ? `The first divergence is ${suspects[0]}.` : "Nothing diverges.",
    explanation: "",
    source: "",
    notes: [],
    isReplayed: false,
    floor: 2 ** -7,
    firstDivergence: diverges ? jumps[0] : null,
    suspects: jumps,
    ...fields,
  };
  const goldenStatuses = back.map((at) => statuses[at] ?? "u");
  const payload = {
    intendedDtypes: null,
    target: sideOf(target, partners, statuses, true),
    golden: goldenRoots ? sideOf(golden, back, goldenStatuses, false) : null,
  };
  return { summary, payload };
}

/** The page in `file`, which holds those of `results` that name it. */
export function graphOf(results, { file = "index.html", ...fields } = {}) {
  const held = [...results.entries()].filter(([, { summary }]) => summary.file === file);
  return {
    payloads: Object.fromEntries(held.map(([at, { payload }]) => [at, payload])),
    results: results.map(({ summary }) => summary),
    version: "1.2.3",
    mode: "statistics",
    target: "dumps/npu",
    golden: results[0].payload.golden ? "dumps/gpu" : "",
    overflowCheck: false,
    mapping: null,
    rules,
    warnings: [],
    ...fields,
  };
}

export const healthy = (fields) => resultOf(network(), network(), fields);

/** The second block's GELU is wrong, and the third's is suspect. */
export function faulty(fields, { blocks = 3, changes = {} } = {}) {
  const faults = {
    [gelu(1)]: { status: "e", reasons: reasonBit("normJumps"), error: 0.6, outputs: [tensor(32)] },
    [gelu(2)]: { status: "w", reasons: reasonBit("normGrows"), error: 0.9, outputs: [tensor(38)] },
  };
  const target = network({ blocks, changes: { ...faults, ...changes } });
  const suspects = [gelu(1), gelu(2)];
  return resultOf(target, network({ blocks }), { diverges: true, suspects, ...fields });
}

/** The MLPs' layers are "up" and "down" in the target, but "fc1" and "fc2" in the golden. */
export function renamed(changes) {
  return resultOf(network({ changes }), network({ linears: ["fc1", "fc2"] }));
}
