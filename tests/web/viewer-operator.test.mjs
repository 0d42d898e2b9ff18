// The Operator tab, on kernels whose times add up to round figures.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, test } from "node:test";
import { eventually, hasCount, reloadWith, shows } from "./support/browser.mjs";
import { SLOW } from "./support/clusters.mjs";
import * as ui from "./support/tabs.mjs";
import { csv, stamp, Trace, writeRank } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";

const { folder, serve, open } = useViewer();

/** Name, type, core, input shapes and microseconds. The computing ones take 1,000 together. */
const KERNELS = [
  ["aclnnMm", "MatMul", "AI_CORE", "8,8", 100],
  ["aclnnMm", "MatMul", "AI_CORE", "8,8", 200],
  ["aclnnMm", "MatMul", "AI_CORE", "16,16", 250],
  ["aclnnBmm", "MatMul", "AI_CORE", "4,8,8", 50],
  ["aclnnAdd", "Add", "AI_VECTOR_CORE", "8", 280],
  ["<b>cast</b>", "Cast", "AI_VECTOR_CORE", "8", 120],
  ["hcom_allReduce__1_0_1", "hcom_allReduce_", "HCCL", "", 700],
  ["hcom_allReduce__1_1_1", "hcom_allReduce_", "HCCL", "", 200],
  ["hcom_allGather__1_2_1", "hcom_allGather_", "HCCL", "", 100],
];

function filesOf(kernels) {
  const trace = new Trace();
  const stream = trace.process("Ascend Hardware", { device: 0 }).thread("Stream 2");
  const rows = kernels.map(([Name, Type, core, shapes, us], at) => {
    stream.slice(Name, 1000 * at, us);
    return {
      Name,
      Type,
      "Accelerator Core": core,
      "Start Time(us)": stamp(1000 * at),
      "Duration(us)": us,
      "Input Shapes": shapes,
      aic_mac_ratio: us / 1000,
    };
  });
  return { "kernel_details.csv": csv(rows), "trace_view.json": trace };
}

let server;
before(async () => {
  const path = folder();
  const statistics = [{ "OP Type": "MatMul", Count: 4, "Total Time(us)": 600, "Ratio(%)": 60 }];
  const many = Array.from({ length: 40 }, (_, at) => [
    `k${at}`,
    `Type${at}`,
    "AI_CORE",
    "",
    at + 1,
  ]);
  writeRank(path, 0, { ...filesOf(KERNELS), "op_statistic.csv": csv(statistics) });
  writeRank(path, 1, filesOf(many));
  writeRank(path, 2, {
    "trace_view.json": filesOf([])["trace_view.json"],
    "api_statistic.csv": "API Name\nx\n",
  });
  writeRank(path, 3, filesOf([["aclnnMm", "N/A", "N/A", "", 10]]));
  server = await serve(path);
});

async function openOperators(served = server) {
  const page = await open(served, { hash: "#tab=operator" });
  await ui.choose(page, "Group by", "Type");
  return page;
}

const groups = (page) => ui.grid(page, "Operators by time");
const kernels = (page) => ui.grid(page, "Kernels");
const bars = (page, title) => ui.panel(page, title).getByRole("list");

test("kernels are grouped in five ways", async () => {
  const page = await openOperators();
  await ui.hasRows(groups(page), [
    ["Type", "Count", "Total", "Share", "Average", "Max", "Min"],
    ["MatMul", "4", "600.0 µs", "60.0%", "150.0 µs", "250.0 µs", "50.00 µs"],
    ["Add", "1", "280.0 µs", "28.0%", "280.0 µs", "280.0 µs", "280.0 µs"],
    ["Cast", "1", "120.0 µs", "12.0%", "120.0 µs", "120.0 µs", "120.0 µs"],
  ]);
  await ui.assertFillsWindow(page);
  await ui.choose(page, "Group by", "Kernel");
  await ui.hasRows(groups(page), [
    ["Name", "Total"],
    ["aclnnMm", "550.0 µs"],
    ["aclnnAdd", "280.0 µs"],
    ["<b>cast</b>", "120.0 µs"],
    ["aclnnBmm", "50.00 µs"],
  ]);
  await ui.choose(page, "Group by", "Name and input shape");
  await ui.startsWithRows(groups(page), [
    ["Name", "Input shapes", "Total"],
    ["aclnnMm", "8,8", "300.0 µs"],
    ["aclnnAdd", "8", "280.0 µs"],
    ["aclnnMm", "16,16", "250.0 µs"],
  ]);
  await ui.choose(page, "Group by", "Communication operator");
  await ui.startsWithRows(groups(page), [
    ["Name", "Total"],
    ["hcom_allReduce__1_0_1", "700.0 µs"],
  ]);
  await ui.choose(page, "Group by", "Communication type");
  await ui.hasRows(groups(page), [
    ["Type", "Count", "Total"],
    ["hcom_allReduce_", "2", "900.0 µs"],
    ["hcom_allGather_", "1", "100.0 µs"],
  ]);
  await ui.rowWith(groups(page), "allReduce").click();
  await ui.hasRows(kernels(page), [["Duration"], ["700.0 µs"], ["200.0 µs"]]);
});

test("long names and shapes leave the figures in view", async () => {
  const path = folder();
  writeRank(path, 0, filesOf([["aclnn".repeat(30), "Add", "AI_CORE", "4096,".repeat(40), 10]]));
  const page = await open(await serve(path), { hash: "#tab=operator&operator.by=shape" });
  await ui.hasRows(groups(page), [["Min"], ["10.00 µs"]]);
  const scroller = ui.panel(page, "Operators by time").locator(".table");
  await eventually(async () =>
    assert.equal(await scroller.evaluate((one) => one.scrollWidth - one.clientWidth), 0),
  );
});

test("one name on two cores is told apart, and the totals are whole, in a small window", async () => {
  const path = folder();
  const on = (core, us) => ["aclnnMm", "MatMul", core, "", us];
  writeRank(path, 0, filesOf([on("AI_CORE", 88_880), on("MIX_AIC", 44_440)]));
  const page = await open(await serve(path), { hash: "#tab=operator" });
  await ui.hasRows(groups(page), [["Core"], ["AI_CORE"], ["MIX_AIC"]]);
  const totals = groups(page).locator("tfoot td");
  await shows(totals.first(), "All operators");
  await eventually(async () =>
    assert.ok(
      await totals.evaluateAll((all) => all.every((td) => td.scrollWidth <= td.clientWidth)),
    ),
  );
});

test("the top types are those of profile-import", async () => {
  const { top } = ui.printed("profile-import", SLOW, "-o", folder("store")).ranks[0].kernels;
  const page = await openOperators(await serve(SLOW));
  await ui.startsWithRows(groups(page), [
    ["Type", "Count", "Total"],
    ...top.map(({ type, count, total_ns }) => [type, String(count), ui.duration(total_ns)]),
  ]);
});

test("15 are shown at first, and sorting keeps the same 15", async () => {
  const page = await openOperators();
  const count = ui.panel(page, "Operators by time").getByRole("status");
  await ui.choose(page, "Rank ID", "rank 1");
  await shows(count, "15 rows");
  await ui.sortBy(groups(page), "Total");
  await ui.startsWithRows(groups(page), [["Type"], ["Type25"]]);
  await ui.choose(page, "Top", "All");
  await shows(count, "40 rows");
  await reloadWith(page, /operator\.top=Infinity/);
  await ui.startsWithRows(groups(page), [["Type"], ["Type0"]]);
});

test("a row opens its kernels with their metrics, and those lead to the timeline", async () => {
  const page = await openOperators();
  await ui.choose(page, "Group by", "Name and input shape");
  await ui.rowWith(groups(page), "300.0 µs").click();
  const expected = [
    ["Name", "Duration", "aic_mac_ratio"],
    ["aclnnMm", "200.0 µs", "0.2000"],
    ["aclnnMm", "100.0 µs", "0.1000"],
  ];
  await ui.hasRows(kernels(page), expected);
  await reloadWith(page, /operator\.group=/);
  await ui.hasRows(kernels(page), expected);
  await shows(ui.chosenRow(groups(page)), /^aclnnMm .*8,8/);
  await ui.rowWith(kernels(page), "200.0 µs").click();
  await ui.isOnTab(page, "Timeline");
  await shows(page.getByRole("main"), /Slice Detail.*aclnnMm.*200.0 µs/);
});

test("shares by type and by core are sorted bars, which open their kernels", async () => {
  const page = await openOperators();
  await shows(
    bars(page, "Time by type"),
    "MatMul 60.0% 600.0 µs Add 28.0% 280.0 µs Cast 12.0% 120.0 µs",
  );
  const cores = bars(page, "Time by accelerator core");
  await shows(cores, "AI_CORE 60.0% 600.0 µs AI_VECTOR_CORE 40.0% 400.0 µs");
  const [first, second] = await cores
    .locator(".share-bar")
    .evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().width));
  assert.ok(Math.abs(second / first - 40 / 60) < 0.01);
  await cores.getByText("AI_VECTOR_CORE").click();
  await ui.hasRows(kernels(page), [["Name"], ["aclnnAdd"], ["<b>cast</b>"]]);
  await ui.button(page, "Show all").click();
  await hasCount(kernels(page).locator("tbody tr"), 6);
});

test("the groups are exported as CSV", async () => {
  const page = await openOperators();
  const saved = page.waitForEvent("download");
  await ui.button(ui.panel(page, "Operators by time"), "Export CSV").click();
  const lines = readFileSync(await (await saved).path(), "utf8")
    .trim()
    .split(/\r?\n/);
  assert.equal(lines.length, 4);
  assert.match(lines[1], /^MatMul,(AI_CORE,)?4,600000,0.6,150000/);
});

test("op_statistic has a view of its own, on the ranks that have one", async () => {
  const page = await openOperators();
  await ui.showTab(page, "Profiler's statistics");
  await ui.hasRows(ui.grid(page, "The profiler's own statistics by type"), [
    ["Type", "Count", "Total", "Share (%)"],
    ["MatMul", "4", "600.0 µs", "60"],
  ]);
  await ui.choose(page, "Rank ID", "rank 1");
  await page.getByText(/op_statistic.csv from profiler_level=Level1/).waitFor();
});

test("what is missing is named, with the option that records it", async () => {
  const page = await openOperators();
  await ui.choose(page, "Rank ID", "rank 2");
  await shows(page.locator(".missing"), /rank 2 has no kernels.*ProfilerActivity.NPU/);
  await ui.choose(page, "Rank ID", "rank 3");
  await shows(bars(page, "Time by type"), /^aclnnMm 100%/);
  await shows(bars(page, "Time by accelerator core"), /N\/A 100%.*profiler_level=Level1/);
  await ui.choose(page, "Group by", "Communication type");
  await shows(ui.panel(page, "Operators by time"), /no communication operators.*Level1/);
});

test("an unparsed rank offers to be parsed", async () => {
  const path = folder();
  for (let rank = 0; rank < 17; rank++) writeRank(path, rank, filesOf(KERNELS));
  const page = await openOperators(await serve(path));
  await ui.choose(page, "Rank ID", "rank 16 (not parsed)");
  await ui.button(page, "Parse rank 16").click();
  await ui.startsWithRows(groups(page), [
    ["Type", "Total"],
    ["MatMul", "600.0 µs"],
  ]);
});
