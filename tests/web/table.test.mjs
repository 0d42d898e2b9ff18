import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, shows, useBrowser, wheelToEnd } from "./support/browser.mjs";
import {
  button,
  filterBox,
  grid,
  matchCount,
  region,
  rowsOf,
  selectedTensor,
  sortBy,
  startsWith,
} from "./support/report-page.mjs";
import { chain, reportOf, twoFaults, withGaps } from "./support/reports.mjs";

const { openReport } = useBrowser();

const outputs = (...numbers) => numbers.map((number) => `op${number}:output:0`);
const mixed = () => reportOf(withGaps(chain([0.02, Number.NaN, 1e-4, 0.3]), 1, "no golden"));

/** Whether the row is really on screen: not scrolled away, nor under the heading. */
function isInSight(row) {
  return row.evaluate((element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) =>
      element.contains(document.elementFromPoint(left + 40, y)),
    );
  });
}

test("a heading sorts worst first, then best first, then back; gaps stay last", async () => {
  const table = grid(await openReport(mixed()), "Tensors");
  await sortBy(table, "Error");
  await startsWith(table, [...outputs(1, 3, 0, 2), "lost0"]);
  await sortBy(table, "Error");
  await startsWith(table, [...outputs(2, 0, 3, 1), "lost0"]);
  await sortBy(table, "Error");
  await startsWith(table, [...outputs(0, 1, 2, 3), "lost0"]);
  await sortBy(table, "Cosine");
  await startsWith(table, [...outputs(1, 3, 0, 2), "lost0"]);
});

test("numbers inside names sort as numbers", async () => {
  const result = chain([0, 0, 0], { nameOf: (index) => `op${[10, 9, 100][index]}` });
  const table = grid(await openReport(reportOf(result)), "Tensors");
  await sortBy(table, "Tensor");
  await startsWith(table, outputs(9, 10, 100));
});

test("the filter takes words and conditions together", async () => {
  const page = await openReport(mixed());
  for (const [query, names] of [
    ["RELU", outputs(2)],
    ["error>0.01", outputs(0, 1, 3)],
    ["no golden", ["lost0"]],
    ["error >= 0.3", outputs(1, 3)],
    ["cos<0.99 add", outputs(3)],
  ]) {
    await filterBox(page).fill(query);
    await shows(matchCount(page), `${names.length} of 5`);
    await startsWith(grid(page, "Tensors"), names);
  }
  await filterBox(page).fill("(.*");
  await shows(region(page, "Tensors"), /No tensor matches the filter\./);
});

test("a subset and the filter narrow each other", async () => {
  const page = await openReport(reportOf(twoFaults()));
  await button(page, "Above the floor").click();
  await shows(matchCount(page), "24 of 40");
  await page.keyboard.press("/");
  await page.keyboard.type("conv2d");
  await shows(matchCount(page), "6 of 40");
  await startsWith(grid(page, "Tensors"), outputs(16, 20));
});

test("selecting a row does not move the table under the pointer", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const row = rowsOf(grid(page, "Tensors")).nth(3);
  const before = await row.boundingBox();
  await row.click();
  await shows(selectedTensor(page), "op3:output:0");
  assert.deepEqual(await row.boundingBox(), before);
});

test("100,000 rows scroll, sort, filter and follow the keys, with few of them in the page", async () => {
  const page = await openReport(reportOf(twoFaults(100_000)), {
    viewport: { width: 1440, height: 900 },
  });
  const table = grid(page, "Tensors");
  const selected = table.getByRole("row", { selected: true });
  await shows(selected, /^op40000:/);
  assert.ok((await page.locator("tr").count()) < 200);

  await page.locator("footer").scrollIntoViewIfNeeded();
  for (const [key, number] of [
    ["End", 99_999],
    ["ArrowUp", 99_998],
    ["Home", 0],
    ["PageDown", 22],
  ]) {
    await table.press(key);
    await shows(selectedTensor(page), `op${number}:output:0`);
    await eventually(async () => assert.ok(await isInSight(selected), key));
  }

  await selected.hover();
  await wheelToEnd(region(page, "Tensors").locator(".table"));
  await shows(rowsOf(table).last(), /^op99999:/);
  await sortBy(table, "Error");
  await startsWith(table, outputs(75_000, 75_001));
  await filterBox(page).fill("op7499");
  await shows(matchCount(page), "11 of 100,000");
  await startsWith(table, outputs(74_990));
});

test("names stay in view when a wide table is scrolled sideways", async () => {
  const result = chain([0.1, 0.2], { columns: Array.from({ length: 20 }, (_, n) => `Metric${n}`) });
  const page = await openReport(reportOf(result));
  const cells = rowsOf(grid(page, "Tensors")).first().getByRole("gridcell");
  const name = await cells.first().boundingBox();
  await cells.last().scrollIntoViewIfNeeded();
  assert.ok((await cells.nth(1).boundingBox()).x < 0);
  await eventually(async () => assert.equal((await cells.first().boundingBox()).x, name.x));
});
