// The differences on Operator and Summary, which must be those of profile-diff.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { reloadWith, shows } from "./support/browser.mjs";
import { HEALTHY, SLOW, writeFourRanks } from "./support/clusters.mjs";
import * as ui from "./support/tabs.mjs";
import { useViewer } from "./support/viewer.mjs";

const { folder, serve, open } = useViewer();

let server;
before(async () => {
  server = await serve(SLOW, "--baseline", HEALTHY);
});

const rankOf = (job, rank) => join(job, readdirSync(job).sort()[rank]);

function cellsOf({ before, after, percent }) {
  const difference = (after > before ? "+" : "") + ui.duration(after - before);
  return [
    ui.duration(before),
    ui.duration(after),
    difference,
    `${percent < 0 ? "" : "+"}${percent.toFixed(1)}%`,
  ];
}

function verdictOf({ slower_percent: percent, step_ns: { before, after } }) {
  const change = `${Math.abs(percent).toFixed(1)}% ${percent > 0 ? "longer" : "less"}`;
  return `A step takes ${percent ? change : "as long as before"}: ${ui.duration(after)}, from ${ui.duration(before)}.`;
}

async function assertShows(page, diff, sides = ["Before", "After"]) {
  const titles = [...sides, "Difference", "Change"];
  await shows(page.locator(".diff-verdict h2"), verdictOf(diff));
  await ui.hasRows(ui.grid(page, "Steps"), [
    ["Step", ...titles, "Computing"],
    ...diff.steps.map((step) => [
      step.after,
      ...cellsOf(step.step_ns),
      cellsOf(step.computing_ns)[2],
    ]),
  ]);
  await ui.hasRows(ui.grid(page, "Operator types"), [
    ["Type", ...titles],
    ...diff.operators.map(({ type, time_ns }) => [type, ...cellsOf(time_ns)]),
  ]);
  const [before, after] = cellsOf(diff.kernel_ns);
  await shows(page.locator(".figures"), new RegExp(`${after} from ${before} .*Peak allocated`));
  await ui.assertFillsWindow(page);
}

test("Summary begins with the verdict, which leads to the differences", async () => {
  const diff = ui.printed("profile-diff", HEALTHY, SLOW);
  const page = await open(server);
  await shows(ui.panel(page, "Findings"), /^Baseline A step takes 36.7% longer.*against healthy/);
  await ui.button(page, verdictOf(diff)).click();
  await assertShows(page, diff);
});

test("Operator opens on the differences, for a single rank too", async () => {
  const [before, after] = [rankOf(SLOW, 2), rankOf(HEALTHY, 2)];
  const page = await open(await serve(after, "--baseline", before), { hash: "#tab=operator" });
  await assertShows(page, ui.printed("profile-diff", before, after));
  await ui.showTab(page, "Operators");
  await ui.grid(page, "Operators by time").waitFor();
});

test("one rank is set against another, and a reload keeps the pair", async () => {
  const page = await open(server, { hash: "#tab=operator" });
  await ui.button(page, "Two ranks").click();
  await ui.choose(page, "Rank ID", "rank 2");
  await ui.choose(page.getByRole("group", { name: "against" }), "Rank ID", "rank 3");
  await ui.panel(page, "rank 2 against rank 3").waitFor();
  await reloadWith(page, /operator\.against=4/);
  const diff = ui.printed("profile-diff", rankOf(SLOW, 3), rankOf(SLOW, 2));
  await assertShows(page, diff, ["rank 3", "rank 2"]);
});

test("ranks are compared without a baseline, and missing kernels are explained", async () => {
  const page = await open(await serve(writeFourRanks(folder())));
  await ui.showTab(page, "Differences");
  assert.equal(await ui.button(page, "Two ranks").count(), 0);
  await ui.choose(page, "Rank ID", "rank 2");
  await shows(page.locator(".diff-verdict h2"), /^A step takes as long as before: 34.00 ms/);
  await ui.startsWithRows(ui.grid(page, "Steps"), [
    ["Step", "Computing", "Exposed communication"],
    ["1", "+6.00 ms", "-6.00 ms"],
  ]);
  await shows(ui.panel(page, "Operator types"), /no kernels or no types.*profiler_level=Level1/);
});

test("a rank's details lead to its own operators, and not to the differences", async () => {
  const page = await open(server, { hash: "#summary.rank=2" });
  await ui.button(page, "Operators").click();
  await ui.grid(page, "Operators by time").waitFor();
  await shows(page.getByLabel("Rank ID").locator("option:checked"), "rank 2");
});
