// Writes the models of models.mjs as msprobe dumps, and runs the program on them.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BINARY } from "./browser.mjs";
import { completionOrder, flatten } from "./models.mjs";

function writeDump(folder, roots) {
  // Collections are the program's own, so a dump has their children at the top level.
  const flat = flatten(
    roots.flatMap((root) => (root.name.startsWith("Apis_") ? root.children : root)),
  );
  const completed = completionOrder(flat).map((at) => flat[at].node);
  const entryOf = ({ inputs, outputs }) => ({
    input_args: inputs,
    input_kwargs: {},
    output: outputs,
  });
  const data = Object.fromEntries(completed.map((node) => [node.name, entryOf(node)]));
  const stacks = completed.filter(({ stack }) => stack).map(({ name, stack }) => [[name], stack]);
  const files = {
    "dump.json": { task: "statistics", level: "mix", framework: "pytorch", data },
    "construct.json": Object.fromEntries(
      flat.map(({ node, parent }) => [node.name, flat[parent]?.node.name ?? null]),
    ),
    "stack.json": { ...stacks },
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, name), JSON.stringify(content));
  }
}

/** Each side is a model, or models by sub-folder. Returns what runs the program on those dumps. */
export function dumpsOf(scratch, target, golden) {
  const folder = mkdtempSync(join(scratch, "dumps-"));
  const sides = Object.entries({ "-tp": target, "-gp": golden }).filter(([, side]) => side);
  const paths = sides.flatMap(([flag, side]) => {
    const root = join(folder, flag.slice(1));
    const models = Array.isArray(side) ? { "": side } : side;
    for (const [path, model] of Object.entries(models)) writeDump(join(root, path), model);
    return [flag, root];
  });
  return (...options) => {
    const out = mkdtempSync(join(folder, "out-"));
    execFileSync(BINARY, ["graph-visualize", ...paths, "-o", out, ...options], { stdio: "pipe" });
    const { results } = JSON.parse(readFileSync(join(out, "graph.json"), "utf8"));
    return { page: join(out, "index.html"), results };
  };
}

/** Runs the program on two models, and returns the data of the page that it writes. */
export function pageDataOf(target, golden) {
  const scratch = mkdtempSync(join(tmpdir(), "ascendtool-dumps-"));
  try {
    const html = readFileSync(dumpsOf(scratch, target, golden)().page, "utf8");
    return JSON.parse(html.match(/>(\{"payloads":[^<]*)</)[1]);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
