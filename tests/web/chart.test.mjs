import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, shows, useBrowser } from "./support/browser.mjs";
import {
  button,
  errorChart,
  grid,
  hasLabels,
  hoverItem,
  paintedBox,
  pointOn,
  recordCanvasText,
  rowsOf,
  selectedTensor,
  startsWith,
} from "./support/report-page.mjs";
import { chain, reportOf, twoFaults } from "./support/reports.mjs";

const { openReport } = useBrowser();

async function drag(chart, from, to) {
  const { mouse } = chart.page();
  await mouse.move(...(await pointOn(chart, from)));
  await mouse.down();
  await mouse.move(...(await pointOn(chart, to)), { steps: 3 });
  await mouse.up();
}

function showsJumpAt(chart, share) {
  return eventually(async () => {
    const { left, right, top, bottom } = await paintedBox(chart, "--bad");
    assert.ok(left > share - 0.03 && right < share + 0.03, `red from ${left} to ${right}`);
    assert.ok(bottom - top > 0.3, `red from ${top} down to ${bottom}`);
  });
}

test("the jump is drawn in red, on a labelled logarithmic scale with the floor", async () => {
  const page = await openReport(reportOf(twoFaults()), { deviceScaleFactor: 2 });
  await recordCanvasText(page);
  await showsJumpAt(errorChart(page), 0.4);
  await hasLabels(errorChart(page), ["1e-3", "0.01", "0.1", "floor 0.00781", "op16", "op30"]);
});

test("hovering tells an operator's errors, and a click selects it everywhere", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const tooltip = await hoverItem(errorChart(page), 30, 40);
  await shows(
    tooltip,
    "op30 no. 31 · Relu · suspect Error 0.400 Inherited 0.0500 Introduced 0.350",
  );
  await page.mouse.down();
  await page.mouse.up();
  await shows(selectedTensor(page), "op30:output:0");
  await shows(grid(page, "Operators").getByRole("row", { selected: true }), /^op30 /);
  await shows(grid(page, "Tensors").getByRole("row", { selected: true }), /^op30:output:0 /);
});

test("dragging zooms without selecting, and a double click shows all again", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const chart = errorChart(page);
  await drag(chart, 0.5, 0.75);
  await shows(chart, /21 to 30 of 40 operators/);
  await shows(await hoverItem(chart, 2, 10), /^op22 /);
  await shows(selectedTensor(page), "op16:output:0");
  await page.mouse.dblclick(...(await pointOn(chart, 0.5)));
  await shows(chart, /suspect 40 operators/);
});

test("the wheel zooms with Ctrl and pans sideways", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const chart = errorChart(page);
  await page.mouse.move(...(await pointOn(chart, 0.5)));
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -231);
  await page.keyboard.up("Control");
  await shows(chart, /11 to 30 of 40 operators/);
  await page.mouse.wheel(5000, 0);
  await shows(chart, /21 to 40 of 40 operators/);
});

test("keys step through the operators, and a zoomed view follows", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const slider = page.getByRole("slider");
  await slider.press("ArrowLeft");
  await shows(selectedTensor(page), "op15:output:0");
  await slider.press("+");
  await slider.press("End");
  await shows(selectedTensor(page), "op39:output:0");
  await shows(errorChart(page), /28 to 40 of 40 operators/);
  await button(page, "Show all").click();
  await shows(errorChart(page), /suspect 40 operators/);
});

test("zero and infinite errors have shelves at the ends of the scale", async () => {
  const page = await openReport(reportOf(chain([0, 0, 1e-30, 1e-3, Infinity, Number.NaN])));
  await recordCanvasText(page);
  const chart = errorChart(page);
  await hasLabels(chart, ["0", "∞"]);
  await eventually(async () => {
    const line = await paintedBox(chart, "--series-1");
    assert.ok(line.top < 0.06 && line.bottom > 0.94, JSON.stringify(line));
  });
  await shows(await hoverItem(chart, 1, 6), /Error 0 /);
  await shows(await hoverItem(chart, 4, 6), /Error ∞ /);
  await shows(await hoverItem(chart, 5, 6), /Error NaN /);
});

test("a lone operator with no error is still drawn", async () => {
  const page = await openReport(reportOf(chain([0])));
  await shows(await hoverItem(errorChart(page), 0, 1), /^op0 .* Error 0 Inherited unknown/);
  await eventually(async () =>
    assert.ok((await paintedBox(errorChart(page), "--accent")).top > 0.9),
  );
});

test("among 100,000 operators the jump and a single spike can be seen and hit", async () => {
  const result = twoFaults(100_000);
  result.operators[12_345][3] = 0.005;
  const page = await openReport(reportOf(result));
  const chart = errorChart(page);
  await showsJumpAt(chart, 0.4);
  await shows(await hoverItem(chart, 40_100, 100_000), /^op40000 /);
  await shows(await hoverItem(chart, 12_300, 100_000), /^op12345 /);
  await button(page, "Zoom in").click();
  await shows(chart, /26,668 to 60,000 of 100,000 operators/);
});

test("the ranking puts a second, larger fault above the first", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const ranking = grid(page, "Operators");
  await startsWith(ranking, ["op30", "op16"]);
  await shows(rowsOf(ranking).first(), "op30 Relu 0.350 0.0500");
  await rowsOf(ranking).first().click();
  await shows(selectedTensor(page), "op30:output:0");
});
