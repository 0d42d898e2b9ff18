// Several steps and ranks, in one file or in many.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  addressHolds,
  hasCount,
  pageWith,
  reloadWith,
  shows,
  useBrowser,
} from "./support/browser.mjs";
import { areLevel, box, find, ready, selects } from "./support/graph-page.mjs";
import { faulty, graphOf, healthy, resultOf } from "./support/graphs.mjs";
import { allReduce, block, call, gelu, mlp, network } from "./support/models.mjs";
import { button, grid, region, rowsOf } from "./support/report-page.mjs";

const { scratch, openFile } = useBrowser();

/** Writes every file that `results` name, and opens index.html. */
function openRun(results, options) {
  const folder = mkdtempSync(join(scratch, "run-"));
  for (const file of new Set(["index.html", ...results.map(({ summary }) => summary.file)])) {
    writeFileSync(join(folder, file), pageWith("graph", graphOf(results, { file })));
  }
  return openFile(join(folder, "index.html"), options);
}

const headlined = (step, rank, file = "index.html") => ({
  step,
  rank,
  file,
  headline: `Step ${step} of rank ${rank}`,
});
const isAt = (page, step, rank) =>
  shows(page.getByRole("heading", { level: 1 }), `Step ${step} of rank ${rank}`);

const run = () => [
  healthy(headlined(0, 0)),
  faulty(headlined(0, 1, "step0 #1.html")),
  healthy(headlined(2, 0)),
  faulty(headlined(2, 1)),
];

test("it opens on the first diverging result that the file holds", async () => {
  await isAt(await openRun(run()), 2, 1);
});

test("choosing a step or rank keeps the selection, also in another file", async () => {
  const page = await ready(openRun(run()));
  await box(page, "Target", mlp(1)).click();
  await page.getByLabel("Rank", { exact: true }).selectOption({ label: "0" });
  await isAt(page, 2, 0);
  await page.getByLabel("Step", { exact: true }).selectOption({ label: "0" });
  await isAt(page, 0, 0);
  await page.getByLabel("Rank", { exact: true }).selectOption({ label: "1 · diverges" });
  await isAt(page, 0, 1);
  await selects(page, mlp(1));
  await addressHolds(page, /step0%20%231\.html#step=0&rank=1&node=/);
});

test("the table of results links to each, and Back returns", async () => {
  const page = await ready(openRun(run()));
  await button(page, "Results 4").click();
  await shows(
    rowsOf(grid(page, "Results")).nth(1),
    "step 0, rank 1 Divergence Step 0 of rank 1 1 1 0 step0 #1.html",
  );
  await page.getByRole("link", { name: "step 0, rank 0" }).click();
  await isAt(page, 0, 0);
  await hasCount(grid(page, "Results"), 0);
  await page.goBack();
  await isAt(page, 2, 1);
});

test("the URL holds the selection", async () => {
  const page = await ready(openRun(run()));
  await box(page, "Golden", block(0)).click();
  await selects(page, block(0));
  await reloadWith(page, /node=Module\.net\.layers\.0\.Block/);
  await selects(page, block(0));
});

test("a URL with an unknown node says so, and shows the first divergence", async () => {
  const page = await ready(openRun(run(), { hash: "#step=2&rank=1&node=gone" }));
  await shows(region(page, "Verdict").getByRole("status"), "This result has no gone.");
  await selects(page, gelu(1));
});

test("a file without a result of its own is a list of links", async () => {
  const page = await openRun([
    healthy(headlined(0, 0, "a.html")),
    faulty(headlined(0, 1, "b.html")),
  ]);
  await page.getByRole("link", { name: "step 0, rank 1" }).click();
  await isAt(page, 0, 1);
  await selects(page, gelu(1));
});

test("a communication node leads to its counterpart on another rank", async () => {
  const [send, receive] = ["Distributed.send.0.forward", "Distributed.recv.3.forward"];
  const rank = (number, file, ...calls) => {
    const model = [...network(), ...calls];
    return resultOf(model, model, headlined(0, number, file));
  };
  const page = await openRun([
    rank(0, "index.html", call(send, [], { exchange: "0 to 2", ranks: [2] })),
    rank(1, "index.html"),
    rank(2, "far.html", call(receive, [], { exchange: "0 to 2", ranks: [0] })),
    healthy(headlined(1, 2)),
  ]);
  const counterparts = page.getByRole("navigation", { name: "Counterparts" });
  await find(page, "Target", allReduce(1));
  await shows(counterparts, "Counterpart on rank 1 rank 2");
  await find(page, "Target", send);
  await shows(counterparts, "Counterpart on rank 2");
  await counterparts.getByRole("link").click();
  await isAt(page, 0, 2);
  await areLevel(page, receive);
  await box(page, "Golden", receive).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Counterpart on rank 0" }).click();
  await selects(page, send);
});
