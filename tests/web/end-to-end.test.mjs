// The page as the program writes it, from the dumps in examples/faulty-network.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, ROOT, shows, useBrowser } from "./support/browser.mjs";
import {
  button,
  errorChart,
  filterBox,
  grid,
  hoverItem,
  matchCount,
  region,
  rowsOf,
  selectedTensor,
  startsWith,
} from "./support/report-page.mjs";

const { scratch, openFile } = useBrowser();

const example = (...path) => join(ROOT, "examples/faulty-network", ...path);
const network = (target = example("npu")) => [
  "-m",
  target,
  "-g",
  example("golden"),
  "-f",
  example("model.json"),
];

function compare(args, expectedStatus = 0) {
  const out = mkdtempSync(join(scratch, "run-"));
  const report = join(out, "r.html");
  const run = spawnSync(BINARY, ["compare", ...args, "-out", out, "--report", report]);
  assert.ifError(run.error);
  assert.equal(run.status, expectedStatus, String(run.stderr));
  return openFile(report);
}

test("the example's report leads from the verdict to the faulty channels", async () => {
  const page = await compare(network());
  await shows(
    region(page, "Verdict"),
    /^Divergence .* First divergence layer2\.0\.conv2 Type Conv2D/,
  );
  await shows(region(page, "Verdict"), /layer2\.0\.bn2 .* Error 0\.0907 .* within the floor/);
  await shows(region(page, "Coverage"), /^Compared 52 of 53 tensors/);
  await shows(await hoverItem(errorChart(page), 11, 25), /^layer2\.0\.conv2 .* first divergence/);
  await startsWith(grid(page, "Operators"), ["layer2.0.conv2"]);
  await shows(selectedTensor(page), "layer2.0.conv2:output:0");
  await shows(region(page, "Absolute errors"), /1,200 elements/);
  await shows(region(page, "Error per channel"), /axis C, worst at 21, 38, 7$/);
  await shows(rowsOf(grid(page, "Worst elements")).first(), /^\[0,38,1,1\] 2\.0000 3\.2432 1\.24 /);
  await filterBox(page).fill("output error>0.09");
  await startsWith(grid(page, "Tensors"), ["layer2.0.conv2:output:0"]);
});

test("a failed gate is reported with the rows that the same filter finds", async () => {
  const page = await compare([...network(), "--fail-if", "CosineSimilarity<0.999"], 1);
  await shows(region(page, "Verdict"), /^Divergence Gate failed/);
  await filterBox(page).fill("cos<0.999");
  await shows(matchCount(page), /^(?!53|0)\d+ of 53$/);
  const filtered = await matchCount(page).innerText();
  await button(region(page, "Gate"), /^Show/).click();
  await shows(region(page, "Tensors").getByRole("button", { pressed: true }), /^Gate: Cosine/);
  await shows(matchCount(page), filtered);
});

test("one operator gives a page of its tensor alone", async () => {
  const page = await compare([...network(), "-op", "layer2.0.conv2"]);
  await shows(region(page, "Verdict"), /^Single comparison/);
  await shows(region(page, "Error per channel"), /worst at 21, 38, 7$/);
  assert.equal(await errorChart(page).count(), 0);
});

test("two equal files have no element that differs", async () => {
  const file = example("golden", "fc.0.1700000000000000.npy");
  const page = await compare(["-m", file, "-g", file]);
  await shows(region(page, "Absolute errors"), /100% exact/);
  await shows(region(page, "Worst elements"), /No element differs\./);
});

test("markup and Chinese in a path stay text", async () => {
  const name = `<!--<script>"转储"&`;
  symlinkSync(example("npu"), join(scratch, name));
  const page = await compare(network(join(scratch, name)));
  await shows(page.getByRole("banner").getByRole("definition").first(), join(scratch, name));
});
