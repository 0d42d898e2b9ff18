import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, shows, useBrowser } from "./support/browser.mjs";
import {
  button,
  grid,
  hasLabels,
  hoverItem,
  paintedBox,
  recordCanvasText,
  region,
  rowsOf,
  selectedTensor,
} from "./support/report-page.mjs";
import { detailOf, reportOf, singlePair, twoFaults } from "./support/reports.mjs";

const { openReport } = useBrowser();

const openDetail = (fields) => openReport(reportOf(singlePair({ details: [detailOf(0, fields)] })));

test("the histogram counts exact elements and errors of each size", async () => {
  const page = await openDetail();
  await recordCanvasText(page);
  const histogram = region(page, "Absolute errors");
  await shows(histogram, /1,024 elements, 2\.3% exact/);
  await hasLabels(histogram, ["0", "0.01", "0.1", "100"]);
  await shows(await hoverItem(histogram, 0, 8), "Exactly equal 24 elements, 2.3%");
  await shows(await hoverItem(histogram, 7, 8), "Off by 0.125 to 0.250 64 elements, 6.3%");
});

test("the bad channel is named, and the worst elements have coordinates", async () => {
  const page = await openDetail();
  const channels = region(page, "Error per channel");
  await shows(channels, /axis C, worst at 11/);
  await shows(await hoverItem(channels, 11, 16), "Channel 11 Error 0.200");
  await shows(region(page, "Worst elements"), /in NCHW order/);
  await shows(rowsOf(grid(page, "Worst elements")).first(), "[0,11,3,7] 1.2500 1.0000 0.250 0.250");
});

test("values that are not finite stand out in all three views", async () => {
  const page = await openDetail({
    shape: [2, 10],
    axes: "",
    histogram: { exact: 19, nonFinite: 1, firstExponent: 0, counts: [] },
    channels: { axis: 1, width: 4, errors: [0, 0, "inf"] },
    worst: [{ coordinates: [1, 9], target: "-inf", golden: 3, absolute: "inf", relative: "nan" }],
  });
  const channels = region(page, "Error per channel");
  await shows(await hoverItem(region(page, "Absolute errors"), 3, 4), "Not finite 1 element, 5.0%");
  await shows(await hoverItem(channels, 2, 3), "Channels 8 to 9 Error ∞");
  await eventually(async () => assert.ok((await paintedBox(channels, "--bad")).left > 2 / 3));
  await shows(rowsOf(grid(page, "Worst elements")), "[1,9] -∞ 3.0000 ∞ NaN");
});

test("an equal scalar has no channels and no worst elements", async () => {
  const histogram = { exact: 1, nonFinite: 0, firstExponent: 0, counts: [] };
  const page = await openDetail({ shape: [], axes: "", histogram, channels: null, worst: [] });
  await shows(region(page, "Absolute errors"), /1 element, 100% exact/);
  await shows(region(page, "Error per channel"), /It has no channels\./);
  await shows(region(page, "Worst elements"), /No element differs\./);
});

test("a tensor without charts shows its metrics and offers those that have them", async () => {
  const page = await openReport(reportOf(twoFaults()));
  await grid(page, "Tensors").getByText("op17:output:0").click();
  await shows(region(page, "Metrics"), /Error 0\.0500 CosineSimilarity 0\.998750/);
  assert.equal(await region(page, "Absolute errors").count(), 0);
  await button(region(page, "Selected tensor"), "op30:output:0").click();
  await shows(region(page, "Absolute errors"), /1,024 elements/);
  await page.getByRole("combobox", { name: "Tensors with charts" }).selectOption({ index: 1 });
  await shows(selectedTensor(page), "op16:output:0");
});

test("a wide window has the four views side by side, a narrow one in two rows", async () => {
  const page = await openReport(reportOf(twoFaults()));
  const names = ["Metrics", "Absolute errors", "Error per channel", "Worst elements"];
  async function rowCount() {
    const boxes = await Promise.all(names.map((name) => region(page, name).boundingBox()));
    return new Set(boxes.map((box) => box.y)).size;
  }
  await eventually(async () => assert.equal(await rowCount(), 1));
  await page.setViewportSize({ width: 900, height: 720 });
  await eventually(async () => assert.equal(await rowCount(), 2));
});
