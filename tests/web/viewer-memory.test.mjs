// The Memory tab, on records whose peaks and sizes are known.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, reloadWith, shows } from "./support/browser.mjs";
import { SLOW } from "./support/clusters.mjs";
import * as ui from "./support/tabs.mjs";
import { csv, stamp, Trace, writeRank } from "./support/traces.mjs";
import { FAILED_REQUEST, useViewer } from "./support/viewer.mjs";

const { folder, serve, open } = useViewer();
const CURVES = "Memory over time";
const MARKUP = "<img src=x>";

const record = (Component, ms, allocated, reserved, stream) => ({
  Component,
  "Timestamp(us)": stamp(ms * 1000),
  "Total Allocated(MB)": allocated,
  "Total Reserved(MB)": reserved,
  "Total Active(MB)": allocated && allocated + 10,
  "Stream Ptr": stream,
  "Device Type": "NPU:0",
});

const allocation = (Name, kib, from, to) => ({
  Name,
  "Size(KB)": kib,
  "Allocation Time(us)": stamp(from * 1000),
  "Release Time(us)": stamp(to * 1000),
  "Duration(us)": (to - from) * 1000,
  "Allocation Total Allocated(MB)": 100 + from,
  "Stream Ptr": 7,
});

const RECORDS = csv([
  record("PTA", 0, 100, 400, 7),
  record("PTA", 20, 300, 400, 7),
  record("PTA", 60, 200, 500, 8),
  record("PTA", 100, 100, 500, 8),
  record("APP", 0, null, 600),
  record("APP", 50, null, 700),
]);

const ALLOCATIONS = csv([
  allocation("aten::add", 512, 0, 10),
  allocation("aten::matmul", 8192, 20, 40),
  allocation("aten::addmm", 2048, 60, 95),
  allocation(MARKUP, 4, 90, 100),
]);

function trace() {
  const trace = new Trace();
  const thread = trace.process("Python").thread("Thread 1");
  thread.slice("step", 0, 100_000);
  thread.slice("aten::matmul", 19_000, 2000);
  return trace;
}

async function openRanks(...ranks) {
  const path = folder();
  for (const [rank, files] of ranks.entries()) writeRank(path, rank, files);
  return open(await serve(path), { hash: "#tab=memory" });
}

let server;
before(async () => {
  const path = folder();
  const files = { "memory_record.csv": RECORDS, "operator_memory.csv": ALLOCATIONS };
  writeRank(path, 0, { ...files, "trace_view.json": trace() });
  writeRank(path, 1, { "trace_view.json": trace() });
  writeRank(path, 2, { "memory_record.csv": RECORDS });
  writeRank(path, 3, { "operator_memory.csv": ALLOCATIONS });
  server = await serve(path);
});

const openMemory = (options) => open(server, { hash: "#tab=memory", ...options });
const legend = (page) => page.locator(".curve-legend ul");
const groupBy = (page, name) =>
  ui.button(page.getByRole("group", { name: "Group by" }), name).click();
const hasNames = (page, ...names) =>
  ui.hasRows(ui.grid(page, "Allocations"), [["Name"], ...names.map((name) => [name])]);

/** Gives the page's x of a moment in milliseconds, while all 100 are in view. */
async function timeScale(page) {
  const { left, right, top } = await ui.whenPainted(ui.drawing(page, CURVES), "hairline");
  return (ms) => [left + ((right - left) * ms) / 100, top - 60];
}

test("the curves come with their peaks, overall, by stream and by component", async () => {
  const page = await openMemory();
  await shows(
    legend(page),
    "Operators allocated 300.0 MiB Operators reserved 500.0 MiB Operators active 310.0 MiB Process reserved 700.0 MiB",
  );
  await ui.assertFillsWindow(page);
  await page.mouse.move(...(await timeScale(page))(70));
  await shows(page.getByRole("tooltip"), /allocated 200.0 MiB.*reserved 500.0 MiB.*700.0 MiB/);

  await groupBy(page, "Stream");
  await shows(legend(page), /Stream 7 allocated 300.0 MiB.*Stream 8 allocated 200.0 MiB/);
  await groupBy(page, "Component");
  await shows(legend(page), /^PTA allocated 300.0 MiB.*Process reserved 700.0 MiB$/);
});

test("the peaks are those of profile-import", async () => {
  const { memory } = ui.printed("profile-import", SLOW, "-o", folder("store")).ranks[2];
  const gib = (bytes) => `${(bytes / 2 ** 30).toFixed(2)} GiB`;
  const page = await open(await serve(SLOW), { hash: "#tab=memory" });
  await ui.choose(page, "Rank ID", "rank 2");
  const [allocated, reserved] = [memory.peak_allocated_bytes, memory.peak_reserved_bytes].map(gib);
  await shows(page.locator(".figures"), `Peak allocated ${allocated} Peak reserved ${reserved}`);
  await shows(legend(page), new RegExp(`allocated ${allocated} .* reserved ${reserved}`));
  await shows(page.locator(".table-count"), `${memory.allocations} rows`);
});

test("a peak and a dip of one record in 30,000 are both drawn", async () => {
  const sizes = { 7500: 900, 22500: 100 };
  const records = Array.from({ length: 30_001 }, (_, at) => ({
    ...record("PTA", at / 300, sizes[at] ?? 500, 1000),
    "Total Active(MB)": null,
  }));
  const page = await openRanks({ "memory_record.csv": csv(records) });
  const at = await timeScale(page);
  const { top, bottom, runs } = await ui.whenPainted(ui.drawing(page, CURVES), "curve-1");
  const reserved = await ui.whenPainted(ui.drawing(page, CURVES), "curve-2");
  assert.ok(Math.abs(runs[0].left - at(25)[0]) < 4, "the peak is at a quarter of the time");
  const share = (top - reserved.top) / (bottom - reserved.top);
  assert.ok(Math.abs(share - 1 / 9) < 0.02, `900 lies ${share} of the way from 1,000 to 100`);
  await page.mouse.move(...at(75));
  await shows(page.getByRole("tooltip"), /allocated 100.0 MiB to 500.0 MiB/);
});

test("a drag zooms, which limits the table unless that is switched off", async () => {
  const page = await openMemory();
  const at = await timeScale(page);
  await ui.drag(page, at(30), at(70));
  await hasNames(page, "aten::matmul", "aten::addmm");
  await page.getByLabel("Only the zoomed range").uncheck();
  await hasNames(page, "aten::matmul", "aten::addmm", "aten::add", MARKUP);
  await page.getByLabel("Only the zoomed range").check();
  await ui.button(page, "Reset zoom").click();
  await hasNames(page, "aten::matmul", "aten::addmm", "aten::add", MARKUP);

  await ui.button(legend(page), "300.0 MiB").click();
  await hasNames(page, "aten::matmul");
  await ui.drawing(page, CURVES).press("Escape");
  await ui.drawing(page, CURVES).press("w");
  await hasNames(page, "aten::matmul", "aten::addmm");
});

test("Ctrl+wheel zooms, also with a wheel that counts in lines", async () => {
  const page = await openMemory();
  const [clientX, clientY] = (await timeScale(page))(50);
  const turn = { clientX, clientY, ctrlKey: true, deltaMode: 1, deltaY: -15 };
  await ui.drawing(page, CURVES).evaluate((image, turn) => {
    image.dispatchEvent(new WheelEvent("wheel", turn));
  }, turn);
  await hasNames(page, "aten::matmul", "aten::addmm");
});

test("a curve that the server cannot give says why", async () => {
  const page = await open(server, { hash: "#tab=memory", mayLog: FAILED_REQUEST });
  await ui.drawing(page, CURVES).waitFor();
  const refusal = { status: 500, json: { error: "the store is damaged" } };
  await page.route(/\/memory\?/, (route) => route.fulfill(refusal));
  await ui.drawing(page, CURVES).press("w");
  await shows(ui.panel(page, CURVES).getByRole("status"), "the store is damaged");
});

test("allocations are sorted and filtered, and lead to the timeline", async () => {
  const page = await openMemory();
  const table = ui.grid(page, "Allocations");
  await ui.startsWithRows(table, [
    ["Name", "Size", "Allocated at", "Released at", "Lifetime", "Pool allocated", "Stream"],
    ["aten::matmul", "8.00 MiB", "20.000 000 ms", "40.000 000 ms", "20.00 ms", "120.0 MiB", "7"],
  ]);
  await ui.sortBy(table, "Lifetime");
  await ui.startsWithRows(table, [["Name"], ["aten::addmm"], ["aten::matmul"]]);
  await ui.field(page, "Filter by name").fill("add");
  await hasNames(page, "aten::addmm", "aten::add");
  await ui.field(page, "Size up to").fill("1 MiB");
  await hasNames(page, "aten::add");
  await ui.field(page, "Size from").fill("600k");
  await page.getByText("No allocation passes the filters.").waitFor();
  await ui.field(page, "Size from").fill("large");
  assert.equal(await ui.field(page, "Size from").getAttribute("aria-invalid"), "true");

  await ui.rowWith(table, "aten::add").click();
  await ui.isOnTab(page, "Timeline");
});

test("each component's peak is listed with its moment", async () => {
  const page = await openMemory();
  await ui.showTab(page, "Peak per component");
  await ui.hasRows(ui.grid(page, "Peak per component"), [
    ["Component", "Reserved", "At"],
    ["APP", "700.0 MiB", "50.000 000 ms"],
    ["PTA", "500.0 MiB", "60.000 000 ms"],
  ]);
});

test("a reload shows the same grouping, zoom, curves and filter", async () => {
  const page = await openMemory();
  const at = await timeScale(page);
  await ui.drag(page, at(30), at(70));
  await groupBy(page, "Component");
  await page.getByLabel("PTA active").uncheck();
  await ui.field(page, "Filter by name").fill("add");
  await reloadWith(page, /memory\.name=add/);
  await hasNames(page, "aten::addmm");
  await ui.whenPainted(ui.drawing(page, CURVES), "curve-1");
  await eventually(async () =>
    assert.equal(await ui.painted(ui.drawing(page, CURVES), "curve-3"), null),
  );
});

test("the curves are sharp on a dense screen, and follow the theme", async () => {
  const page = await openMemory({ scale: 2 });
  const chart = ui.drawing(page, CURVES);
  await ui.whenPainted(chart, "curve-1");
  const ratio = await chart.locator("canvas").evaluate((one) => one.width / one.clientWidth);
  assert.equal(ratio, 2);
  await page.getByRole("button", { name: /dark/i }).click();
  await page.locator('[data-theme="dark"]').waitFor();
  await ui.whenPainted(chart, "curve-1");
});

test("a rank with a static graph opens on its curve", async () => {
  const buffer = (name, first, last, kib) => ({
    "Op Name": name,
    "Graph ID": 0,
    "Node Index Start": first,
    "Node Index End": last,
    "Size(KB)": kib,
  });
  const buffers = [
    buffer("weights", 0, 4294967295, 1024),
    buffer("MatMul", 10, 30, 4096),
    buffer("Add", 20, 100, 2048),
    buffer("TOTAL", 0, 4294967295, 7168),
  ];
  const page = await openRanks({ "static_op_mem.csv": csv(buffers), "memory_record.csv": RECORDS });
  await shows(legend(page), "Graph 0 allocated 7.00 MiB");
  const table = ui.grid(page, "Static allocations");
  await ui.hasRows(table, [
    ["Name", "Size", "First node", "Last node"],
    ["MatMul", "4.00 MiB", "10", "30"],
    ["Add", "2.00 MiB", "20", "100"],
    ["weights", "1.00 MiB", "0", "end"],
  ]);
  const chart = ui.drawing(page, "Memory over the graph's nodes");
  const { left, right, top } = await ui.whenPainted(chart, "hairline");
  await ui.drag(page, [(left + right) / 2, top - 50], [right - 20, top - 50]);
  await ui.hasRows(table, [["Name"], ["Add"], ["weights"]]);
  await groupBy(page, "Overall");
  await shows(legend(page), /^Operators allocated 300.0 MiB/);
});

test("nonsense in the address is ignored", async () => {
  const hash = "#tab=memory&memory.card=x&memory.by=static&memory.zoom=9_1e99&memory.sort=-none";
  const page = await open(server, { hash });
  await shows(legend(page), /^Operators allocated 300.0 MiB/);
  await shows(page.locator(".table-count"), "4 rows");
});

test("what is missing is named, with the option that records it", async () => {
  const page = await openMemory();
  await ui.choose(page, "Rank ID", "rank 1");
  await shows(page.locator(".missing"), /rank 1 has no memory data.*profile_memory=True/);
  await ui.choose(page, "Rank ID", "rank 2");
  await shows(ui.panel(page, "Allocations"), /operator_memory.csv is missing.*profile_memory=True/);
  await ui.choose(page, "Rank ID", "rank 3");
  await shows(ui.panel(page, CURVES), /memory_record.csv is missing.*profile_memory=True/);
  await hasNames(page, "aten::matmul", "aten::addmm", "aten::add", MARKUP);
});

test("an unparsed rank offers to be parsed", async () => {
  const files = { "memory_record.csv": RECORDS, "trace_view.json": trace() };
  const page = await openRanks(...Array(17).fill(files));
  await ui.choose(page, "Rank ID", "rank 16 (not parsed)");
  await ui.button(page, "Parse rank 16").click();
  await shows(legend(page), /^Operators allocated 300.0 MiB/);
});
