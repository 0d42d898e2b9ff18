import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, hasCount, reloadWith, shows } from "./support/browser.mjs";
import { SLOW, simulate } from "./support/clusters.mjs";
import {
  assertFillsWindow,
  button,
  choose,
  field,
  grid,
  isOnTab,
  panel,
  printed,
  showTab,
} from "./support/tabs.mjs";
import { csv, stamp, Trace, writeRank } from "./support/traces.mjs";
import { lazily, useViewer } from "./support/viewer.mjs";

const { folder, serve, open } = useViewer();

/** One step of 10 ms: the loader takes 5 ms, three products 0.7 ms each, and a slow one 2.8 ms. */
function writeSlowStep(path) {
  const trace = new Trace();
  const host = trace.process("Python").thread("Thread 1");
  const stream = trace.process("Ascend Hardware", { device: 0 }).thread("Stream 2");
  host.slice("ProfilerStep#1", 0, 10_000, { cat: "cpu_op" });
  host.slice("<b>train.py(88): main", 1, 9000, { cat: "python_function" });
  host.slice("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 10, 5000, {
    cat: "cpu_op",
  });
  const kernels = [4096, 4096, 4096, 4097].map((size, place) => {
    const [start, dur] = [5100 + 700 * place, size === 4096 ? 700 : 2800];
    const operator = host.slice("aten::mm", 5050 + 10 * place, 5, { cat: "cpu_op" });
    trace.flow("async_npu", operator, stream.slice("MatMulV3", start, dur));
    return {
      Name: "MatMulV3",
      Type: "MatMulV3",
      "Accelerator Core": "AI_CORE",
      "Start Time(us)": stamp(start),
      "Duration(us)": dur,
      "Input Shapes": `4096,4096;${size},4096`,
      "Input Data Types": "FLOAT16;FLOAT16",
      "Output Shapes": `4096,${size}`,
      "Output Data Types": "FLOAT16",
    };
  });
  writeRank(path, 0, { "trace_view.json": trace, "kernel_details.csv": csv(kernels) });
  return path;
}

const profile = lazily(() => writeSlowStep(folder()));
const server = lazily(() => serve(profile()));
const items = (page) => panel(page, "What to change first").locator(":scope > ul > li");
const titles = async (page) =>
  (await items(page).locator("h3").allInnerTexts()).map((text) => text.trim());

function listsAs(page, { advice }) {
  const expected = advice.map(({ title, kind }) => `${title} ${kind}`);
  return eventually(async () => assert.deepEqual(await titles(page), expected));
}

test("a single rank opens on the list that advise prints", async () => {
  const page = await open(await server(), { viewport: { width: 1024, height: 620 } });
  await isOnTab(page, "Advice");
  await listsAs(page, printed("advise", profile()));
  await shows(
    items(page).first(),
    /^about 5\.00 ms 50\.0% of a step The device waits for the data loader .* Where: <b>train\.py\(88\): main Do: /,
  );
  await shows(
    panel(page, "Where the step's time goes").locator("table"),
    /^Computing matrix products 4\.90 ms 49\.0% Idle data loader 5\.00 ms 50\.0%/,
  );
  await assertFillsWindow(page);
});

test("a link without a tab still opens the timeline", async () => {
  await isOnTab(await open(await server(), { hash: "#panel=system" }), "Timeline");
});

test("an item leads to its time on the timeline, and to its kernels", async () => {
  const page = await open(await server());
  await button(items(page).first(), "Show in the timeline").click();
  await isOnTab(page, "Timeline");
  await page.getByRole("gridcell", { name: /enumerate\(DataLoader\)/ }).waitFor();
  await showTab(page, "Advice");
  await button(items(page).nth(1), "Show the kernels").click();
  await shows(
    grid(page, "Kernels").locator("tbody"),
    /^MatMulV3 (?!.*MatMulV3 .*MatMulV3).*2\.80 ms/,
  );
});

test("the roofline has a point for each shape, and takes another peak", async () => {
  const page = await open(await server());
  const roofline = panel(page, "Roofline");
  await hasCount(roofline.locator("circle"), 2);
  const [slow, good] = await roofline
    .locator("circle")
    .evaluateAll((all) => all.map((one) => one.cy.baseVal.value));
  assert.ok(slow > good);
  await hasCount(roofline.locator('polyline[data-roof="peak"]'), 0);
  await field(page, "Peak TFLOPS").fill("550");
  await reloadWith(page, /advice\.peak=550/);
  await hasCount(roofline.locator('polyline[data-roof="peak"]'), 1);
  await shows(page.locator(".figures"), "MFU 10.0%");
  await roofline.locator("circle").first().click();
  await isOnTab(page, "Operator");
});

test("a cluster opens on its summary, and its advice is for the slow rank or a chosen one", async () => {
  const page = await open(await serve(SLOW));
  await isOnTab(page, "Summary");
  await showTab(page, "Advice");
  await listsAs(page, printed("advise", SLOW));
  await choose(page, "Rank ID", "rank 0");
  await listsAs(page, printed("advise", SLOW, "--rank", "0"));
  await button(page, "Show the busiest rank").click();
  await listsAs(page, printed("advise", SLOW));
});

test("among many ranks, those that the advice needs are parsed", async () => {
  const path = simulate(folder(), "--ranks", "24");
  const page = await open(await serve(path), { hash: "#tab=advice" });
  await listsAs(page, printed("advise", path));
});
