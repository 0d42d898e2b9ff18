import assert from "node:assert/strict";
import { test } from "node:test";
import { addressHolds, eventually, reloadWith, shows } from "./support/browser.mjs";
import {
  ALL_REDUCE,
  stepTrace,
  writeCluster,
  writeNames,
  writeStep,
} from "./support/panel-profiles.mjs";
import { button, grid, rowWith } from "./support/tabs.mjs";
import { rawNs, stamp } from "./support/traces.mjs";
import { lazily, useViewer } from "./support/viewer.mjs";
import {
  block,
  clipboard,
  details,
  isOpen,
  lists,
  openView,
  panel,
  searchBox,
  selectByName,
  tab,
} from "./support/viewer-panels.mjs";
import { assertNear, openTimeline } from "./support/viewer-timeline.mjs";

const { folder, serve, open } = useViewer({ hash: "#tab=timeline" });
const step = lazily(() => serve(writeStep(folder())));

const PYTHON = "Python/Thread 1";
const STREAM = "Ascend Hardware/Stream 2";

/** A pixel is a microsecond. */
async function selectArea(view, lane, from, to) {
  await view.drag(await view.point(lane, from), await view.point(lane, to));
}

test("Slice Detail gives an operator's times and arguments", async () => {
  const view = await openTimeline(open, await step());
  const { page } = view;
  await shows(panel(page), /^Click a slice/);
  await view.click(PYTHON, 250, 1);
  await details(page, "aten::linear", "0.100 000");
  await shows(
    block(page, "Slice"),
    `Slice Start 0.100 000 ms Raw timestamp ${rawNs(100)} ns Wall duration 200.0 µs 200,000 ns ` +
      "Self time 150.0 µs 150,000 ns Lane rank 0 / Python / Thread 1 Category cpu_op",
  );
  await shows(
    block(page, "Arguments"),
    "Arguments Sequence number 7 Call stack model.py(3): forward; train.py(12): step",
  );
  await button(panel(page), "Fit to screen").click();
  await shows(view.span, /^2\d\d\.\d µs$/);
});

test("Slice Detail gives a kernel's tensors and metrics", async () => {
  const page = await open(await step());
  await selectByName(page, "MatMul_a");
  await lists(block(page, "Kernel").getByRole("table"), [
    "Input 0 | [32,64] | FLOAT16 | ND",
    "Input 1 | [64,8] | FLOAT16 | FRACTAL_NZ",
    "Output 0 | [32,8] | FLOAT16 | ND",
  ]);
  await shows(
    block(page, "Kernel"),
    /^Kernel MatMul · AI_CORE · 20 blocks .* aic_mac_ratio 0\.25$/,
  );
});

test("a flow leads to its other end, and back", async () => {
  const page = await open(await step());
  await selectByName(page, "MatMul_b");
  await shows(block(page, "Flows"), /from aten::linear async_npu, 50\.00 µs/);
  await button(block(page, "Flows"), "Node@launch").click();
  await details(page, "Node@launch", "0.410 000");
  await shows(block(page, "Flows"), "Flows to MatMul_b HostToDevice, 40.00 µs");
  await button(block(page, "Flows"), "MatMul_b").click();
  await details(page, "MatMul_b", "0.450 000");
});

test("a collective leads to the Communication tab", async () => {
  const page = await open(await serve(writeCluster(folder(), 2)));
  await selectByName(page, "MatMul_a");
  assert.equal(await button(page, "Show in Communication").count(), 0);
  await selectByName(page, ALL_REDUCE);
  await button(page, "Show in Communication").click();
  await isOpen(page, "Communication");
  await shows(
    page.getByRole("main").locator("tr[aria-selected=true]", { hasText: "hcom" }),
    new RegExp(ALL_REDUCE),
  );
});

test("a region marker in the list shows its duration", async () => {
  const view = await openTimeline(open, await serve(writeStep(folder())));
  const { page } = view;
  await selectArea(view, STREAM, 250, 500);
  await view.press("k");
  await isOpen(page, "Slice List");
  await view.button(/^Markers/).click();
  await view.popup.getByRole("button", { name: /Marker 1/ }).click();
  await isOpen(page, "Slice Detail");
  await shows(
    block(page, "Marker"),
    "Marker Start 0.250 000 ms End 0.500 000 ms Duration 250.0 µs 250,000 ns",
  );
});

test("Slice List sums an area by name, and is copied as a table", async () => {
  const view = await openTimeline(open, await step());
  const { page } = view;
  await selectArea(view, PYTHON, 50, 550);
  const totals = grid(page, "Slices by name");
  await lists(totals, ["Name | Wall duration | Self time | Average | Max | Min | Count"], "thead");
  await lists(totals, [
    /^ProfilerStep#1 \| 1\.00 ms \| /,
    "aten::linear | 300.0 µs | 250.0 µs | 150.0 µs | 200.0 µs | 100.0 µs | 2",
    "aten::matmul | 50.00 µs | 50.00 µs | 50.00 µs | 50.00 µs | 50.00 µs | 1",
  ]);
  await lists(totals, [/^Total \| 1\.35 ms \| .* \| 4$/], "tfoot");

  await button(totals, "Count").click();
  await shows(totals.locator("tbody td").first(), "aten::linear");
  await button(page, "Copy").click();
  await shows(panel(page).getByRole("status"), "Copied 3 rows");
  assert.deepEqual((await clipboard(page)).split("\n").slice(0, 2), [
    "Name\tWall duration (ns)\tSelf time (ns)\tAverage (ns)\tMax (ns)\tMin (ns)\tCount",
    "aten::linear\t300000\t250000\t150000\t200000\t100000\t2",
  ]);
});

test("a name opens its occurrences, which jump to the timeline and stay listed", async () => {
  const view = await openTimeline(open, await step());
  const { page } = view;
  await selectArea(view, PYTHON, 50, 550);
  await rowWith(grid(page, "Slices by name"), "aten::linear").click();
  const occurrences = grid(page, "Occurrences");
  const expected = [/^0\.100 000 ms \| 200\.0 µs/, /^0\.400 000 ms \| 100\.0 µs/];
  await lists(occurrences, expected);
  await rowWith(occurrences, "0.400").click();
  await addressHolds(page, /t\.slice=/);
  await lists(occurrences, expected);
  await tab(page, "Slice Detail").click();
  await details(page, "aten::linear", "0.400 000");
});

test("System View is limited to a range on request, which follows the rank's offset", async () => {
  const view = await openTimeline(open, await step());
  const { page } = view;
  await selectArea(view, STREAM, 420, 540);
  const tasks = await openView(page, "Hardware tasks");
  await button(page, "Limit to selection").click();
  await lists(tasks, [/^MatMul_b/, /^Index_c/]);
  await lists(await openView(page, "Kernel details"), [/^MatMul_b/, /^Index_c/]);
  await shows(rowWith(await openView(page, "Overall time"), "Computing"), /90\.00 µs/);
  await openView(page, "Communication");
  await shows(panel(page).locator(".empty"), /none of this within the chosen time range/);

  const kernels = await openView(page, "Kernel details");
  await view.setOffset("rank 0", -225_000);
  await lists(kernels, [/^MatMul_a \| MatMul \| AI_CORE \| 0\.425 000 ms/]);
  await reloadWith(page, /225000/);
  await lists(kernels, [/^MatMul_a/]);
  await button(page, "Use the whole trace").click();
  await shows(panel(page).getByRole("status"), "6 rows");
});

test("System View follows the offset of the process that a view is about", async () => {
  const view = await openTimeline(open, await step());
  const { page } = view;
  await view.setOffset("Ascend Hardware", -225_000);
  await addressHolds(page, /225000/);
  await page.goto(`${page.url()}&panel=system&panel_view=kernels&panel_range=420000_540000`);
  await lists(grid(page, "Kernel details"), [/^MatMul_a \| MatMul \| AI_CORE \| 0\.425 000 ms/]);
  await lists(await openView(page, "Hardware tasks"), [/^MatMul_a/]);
  await lists(await openView(page, "CANN API"), [/^Node@launch \| 100% \| 30\.00 µs/]);
});

test("without a selection the range is what is in view", async () => {
  const view = await openTimeline(open, await step());
  await view.zoomTo(150, 350);
  const tasks = await openView(view.page, "Hardware tasks");
  await button(view.page, "Limit to view").click();
  await lists(tasks, [/^MatMul_a/]);
});

test("Events View lists one lane, which the address keeps", async () => {
  const view = await openTimeline(open, await step());
  const { page } = view;
  await view.choose("Show in Events View", STREAM);
  const events = grid(page, "Events");
  await lists(events, [
    "MatMul_a | 0.200 000 ms | 100.0 µs",
    /^MatMul_b/,
    /^Index_c/,
    /^Cast_d/,
    /^LayerNorm_e/,
    /^Cast_f/,
  ]);
  await reloadWith(page, /t\.events=/);
  await rowWith(events, "Index_c").click();
  await tab(page, "Slice Detail").click();
  await details(page, "Index_c", "0.510 000");
});

test("Find lists the hits, and stays open while they are stepped through", async () => {
  const page = await open(await step());
  await tab(page, "Find").click();
  await shows(panel(page), /^Type a name/);
  await searchBox(page).fill("matmul");
  const hits = grid(page, "Hits");
  await lists(hits, [
    "aten::matmul | 0.120 000 ms | 50.00 µs | Python | Thread 1",
    /^MatMul_a/,
    /^MatMul_b/,
  ]);
  await searchBox(page).press("Shift+Enter");
  await shows(hits.locator("[aria-selected=true]"), /^MatMul_b/);
  await rowWith(hits, "MatMul_a").click();
  await tab(page, "Slice Detail").click();
  await details(page, "MatMul_a", "0.200 000");
  await tab(page, "Find").click();
  await searchBox(page).fill("conv");
  await shows(panel(page).locator(".empty"), "No slice of this rank matches “conv”.");
});

test("Find scrolls to the current hit", async () => {
  const names = Array.from({ length: 1000 }, (_, at) => `add_${at + 1}`);
  const page = await open(await serve(writeNames(folder(), names)), { hash: "#panel=find&q=add" });
  const number = page.getByRole("textbox", { name: "Go to hit" });
  await number.fill("777");
  await number.press("Enter");
  await shows(grid(page, "Hits").locator("[aria-selected=true]"), /^add_777 1\.552 000 ms/);
});

test("hidden Python calls leave the search and the tables too", async () => {
  const trace = stepTrace();
  const { pid, tid } = trace.events.find(({ ph }) => ph === "X");
  const call = { name: "linear.py(9): forward", cat: "python_function", ts: stamp(90), dur: 220 };
  trace.events.push({ ph: "X", pid, tid, ...call });
  const view = await openTimeline(
    open,
    await serve(writeStep(folder(), { "trace_view.json": trace })),
  );
  const { page } = view;
  await tab(page, "Find").click();
  await searchBox(page).fill("linear");
  await shows(panel(page).getByRole("status"), "4 rows");
  await view.choose("Hide Python call stacks", PYTHON);
  await shows(panel(page).getByRole("status"), "3 rows");
  await shows(page.getByRole("search").getByRole("status"), "/ 3");
  await rowWith(grid(page, "Hits"), "0.100 000").click();
  await tab(page, "Slice Detail").click();
  await details(page, "aten::linear", "0.100 000");
});

test("the panel takes three tenths, is resized by its edge, and is folded by Q", async () => {
  const page = await open(await step());
  const dock = page.getByRole("region", { name: "Bottom panel" });
  const startsAt = (top) => eventually(async () => assertNear((await dock.boundingBox()).y, top));
  await startsAt(720 - 0.3 * 682);
  await page.getByRole("separator", { name: "Height of the panel" }).hover();
  await page.mouse.down();
  await page.mouse.move(640, 300);
  await page.mouse.up();
  await startsAt(300);
  await page.getByRole("separator", { name: "Height of the panel" }).press("ArrowDown");
  await startsAt(334);

  await page.keyboard.press("q");
  await startsAt(692);
  await searchBox(page).press("q");
  await reloadWith(page, /folded=1.*q=q/);
  await startsAt(692);
  await tab(page, "System View").click();
  await grid(page, "Overall time").waitFor();
});
