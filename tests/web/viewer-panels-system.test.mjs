import assert from "node:assert/strict";
import { test } from "node:test";
import { reloadWith, shows } from "./support/browser.mjs";
import {
  ALL_REDUCE,
  writeCluster,
  writeHosts,
  writeNames,
  writeOffline,
  writeStep,
} from "./support/panel-profiles.mjs";
import { button, grid, rowWith } from "./support/tabs.mjs";
import { csv } from "./support/traces.mjs";
import { lazily, useViewer } from "./support/viewer.mjs";
import {
  block,
  details,
  exported,
  isOpen,
  lists,
  openView,
  panel,
  searchBox,
  tab,
} from "./support/viewer-panels.mjs";

const { folder, serve, open } = useViewer({ hash: "#tab=timeline" });
const step = lazily(() => serve(writeStep(folder())));

const choice = (page, name) => panel(page).getByRole("combobox", { name });
const choices = (page, name) => choice(page, name).locator("option").allInnerTexts();

/** Clicks a row, which must leave its table open, and looks at what that selected. */
async function jumps(page, table, text, name, start) {
  await rowWith(table, text).click();
  await isOpen(page, "System View");
  await tab(page, "Slice Detail").click();
  await details(page, name, start);
}

test("the overall view splits the device's time", async () => {
  const page = await open(await step());
  await lists(await openView(page, "Overall time"), [
    "0 | Computing | 250.0 µs | 41.7%",
    "0 | Exposed communication | 100.0 µs | 16.7%",
    "0 | Free | 250.0 µs | 41.7%",
    "0 | End to end | 600.0 µs | 100%",
  ]);
});

test("each layer is summed up by name", async () => {
  const page = await open(await step());
  const python = await openView(page, "Python API");
  await lists(python, ["Name | Share | Total | Count | Average | Min | Max"], "thead");
  await lists(python, [
    /^ProfilerStep#1 \| 71\.9% \| 1\.00 ms \| 1 /,
    "aten::linear | 21.6% | 300.0 µs | 2 | 150.0 µs | 100.0 µs | 200.0 µs",
    /^aten::matmul/,
    /^LinearBackward/,
  ]);
  await lists(python, [/^Total \| .* \| 1\.39 ms \| 5 /], "tfoot");
  await lists(await openView(page, "CANN API"), [
    "Node@launch | 100% | 40.00 µs | 2 | 20.00 µs | 10.00 µs | 30.00 µs",
  ]);
  await shows(rowWith(await openView(page, "Hardware tasks"), "MatMul_a"), /40\.0% 100\.0 µs 1 /);
  await shows(rowWith(await openView(page, "Communication"), ALL_REDUCE), /100% 100\.0 µs 1 /);
  await shows(rowWith(await openView(page, "Overlap"), "Free"), /250\.0 µs 2 125\.0 µs/);
});

test("kernel details sort, export, and jump by the keyboard", async () => {
  const page = await open(await step(), { viewport: { width: 1280, height: 900 } });
  const kernels = await openView(page, "Kernel details");
  const names = (...expected) =>
    lists(
      kernels,
      expected.map((name) => new RegExp(`^\\w+_${name} `)),
    );
  await names(..."abcefd");
  await shows(kernels.locator("thead"), /Input shapes .* aic_mac_ratio$/);
  await button(kernels, "Duration").click();
  await names(..."dfecba");
  const { name, text } = await exported(page);
  assert.equal(name, "kernel-details.csv");
  assert.match(text.split("\n")[1], /^Cast_d,Cast,AI_VECTOR_CORE,1736412474000550000,10000,/);
  for (const key of ["Home", "ArrowDown", "Enter"]) await kernels.press(key);
  await tab(page, "Slice Detail").click();
  await details(page, "Cast_f", "0.585 000");
});

test("an empty view says which option of the profiler would fill it", async () => {
  const page = await open(await serve(writeNames(folder(), ["add"])));
  const reasons = {
    "Overall time": /no Overlap Analysis.*ProfilerActivity\.NPU/,
    "CANN API": /no CANN calls.*profiler_level Level1/,
    "Kernel details": /no kernel_details\.csv.*--task-time=on/,
  };
  for (const [view, reason] of Object.entries(reasons)) {
    await openView(page, view);
    await shows(panel(page).locator(".empty"), reason);
  }
  assert.doesNotMatch(await page.getByRole("navigation").innerText(), /files|suggestions/);
});

test("the files of offline inference each have a view", async () => {
  const page = await open(await serve(writeOffline(folder())));
  await lists(await openView(page, "API statistics"), [
    /^aclmdlExecute \| acl \| 1 \| 900\.0 µs/,
    /^aclrtMalloc/,
  ]);
  await lists(await openView(page, "Fused operators"), [/^conv_relu \| conv;relu \| .*2\.00 MiB/]);
  await lists(await openView(page, "Iterations"), [/^1 \| .*0\.800 000 ms \| 600\.0 µs/]);
  await rowWith(await openView(page, "msprof's suggestions"), "low_cube").click();
  await shows(block(page, "Row"), /Suggestion Check the tiling Operators .*MatMul_a/);
  await jumps(page, await openView(page, "Task times"), "MatMul_b", "MatMul_b", "0.450 000");
});

test("a row of the operator details opens its call stack", async () => {
  const operators = csv([
    { Name: "aten::add", "Call Stack": "a.py(1);\nb.py(2)", "Host Self Duration(us)": 4 },
  ]);
  const page = await open(await serve(writeStep(folder(), { "operator_details.csv": operators })));
  await rowWith(await openView(page, "Operator details"), "4.00 µs").click();
  assert.equal(await block(page, "Row").getByRole("definition").innerText(), "a.py(1);\nb.py(2)");
});

test("with hosts, the statistics and Find ask for a host and then one of its ranks", async () => {
  const page = await open(await serve(writeHosts(folder(), ["east", "east", "west", "west"])), {
    hash: "#tab=timeline",
  });
  const python = await openView(page, "Python API");
  assert.deepEqual(await choices(page, "Host Name"), ["east 70", "west 72"]);
  assert.deepEqual(await choices(page, "Rank ID"), ["rank 0", "rank 1"]);
  await choice(page, "Host Name").selectOption("west 72");
  await lists(python, [/^operator_of_2 /]);
  await choice(page, "Rank ID").selectOption("rank 3");
  await reloadWith(page, /panel_card=4/);
  await lists(python, [/^operator_of_3 /]);

  await openView(page, "Kernel details");
  assert.deepEqual(await choices(page, "Rank ID"), ["rank 2", "rank 3"]);

  await tab(page, "Find").click();
  await searchBox(page).fill("operator");
  await lists(grid(page, "Hits"), [/^operator_of_0 /]);
  await choice(page, "Host Name").selectOption("west 72");
  await lists(grid(page, "Hits"), [/^operator_of_2 /]);
});

test("a database without HOST_INFO has no host selector", async () => {
  const page = await open(await serve(writeHosts(folder(), [null, null])), {
    hash: "#tab=timeline",
  });
  await lists(await openView(page, "Python API"), [/^operator_of_0 /]);
  assert.deepEqual(await choices(page, "Rank ID"), ["rank 0", "rank 1"]);
  assert.equal(await choice(page, "Host Name").count(), 0);
});

test("among many ranks one is found by typing, and parsed from the panel", async () => {
  const page = await open(await serve(writeCluster(folder(), 120)), { hash: "#tab=timeline" });
  const table = await openView(page, "CANN API");
  await panel(page).getByRole("searchbox", { name: "Find a rank" }).pressSequentially("117");
  await shows(panel(page).locator(".empty p"), "The data of rank 117 is not parsed yet.");
  await button(panel(page), "Parse rank 117").click();
  await lists(table, [/^Node@launch/]);
  await shows(choice(page, "Rank ID").locator("option:checked"), "rank 117");
});
