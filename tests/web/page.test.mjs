import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, pageWith, shows, useBrowser } from "./support/browser.mjs";
import {
  button,
  errorChart,
  filterBox,
  grid,
  hoverItem,
  matchCount,
  paintedBox,
  region,
  selectedTensor,
  startsWith,
} from "./support/report-page.mjs";
import { chain, healthy, reportOf, twoFaults, withGaps } from "./support/reports.mjs";

const { openReport, openHtml } = useBrowser();

/** The chart must have been repainted too: its marks are looked for in the theme's own red. */
function looks(page, theme) {
  return eventually(async () => {
    const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(Number(background.match(/\d+/)[0]) < 128 ? "dark" : "light", theme);
    assert.notEqual(await paintedBox(errorChart(page), "--bad"), null);
  });
}

/** A batch in which every text that comes from the user is `text`. */
function reportSaying(text) {
  const failures = [{ condition: text, summary: text, rows: [0] }];
  const texts = { name: text, target: text, golden: text, network: text, headline: text };
  const fields = { ...texts, notes: [text], gate: { passed: false, failures } };
  const result = withGaps(twoFaults(40, { ...fields, nameOf: (index) => text + index }), 1, text);
  result.coverage.unreadable = [{ path: text, cause: text }];
  return reportOf(result, healthy({ name: text }));
}

test("the theme follows the system", async () => {
  const page = await openReport(reportOf(twoFaults()), { colorScheme: "dark" });
  await looks(page, "dark");
  await page.emulateMedia({ colorScheme: "light" });
  await looks(page, "light");
});

test("? lists the keys", async () => {
  const page = await openReport(reportOf(twoFaults()));
  await page.keyboard.press("?");
  await shows(region(page, "Keys"), /^Filter tensors \/ .*Zoom the chart/);
});

test("a chosen theme outlasts a reload", async () => {
  const page = await openReport(reportOf(twoFaults()), { colorScheme: "light" });
  await button(page, "Dark theme").click();
  await looks(page, "dark");
  await page.reload();
  await looks(page, "dark");
  await button(page, "Light theme").click();
  await looks(page, "light");
});

test("markup, quotes and Chinese in names stay text", async () => {
  const text = `卷积</script><script>document.title="x"</script><img src=x>'"&amp;$&`;
  const page = await openReport(reportSaying(text));
  await shows(region(page, "Verdict").getByRole("heading"), text);
  await shows(selectedTensor(page), `${text}16:output:0`);
  await startsWith(grid(page, "Operators"), [`${text}30`]);
  await shows((await hoverItem(errorChart(page), 3, 40)).locator("b"), `${text}3`);
  await filterBox(page).fill("卷积</script> $&39");
  await shows(matchCount(page), "1 of 41");
  assert.equal(await page.locator("#page :is(img, script)").count(), 0);
});

for (const width of [900, 1280, 2560]) {
  test(`very long names push nothing out of a window of ${width} px`, async () => {
    const viewport = { width, height: 720 };
    const page = await openReport(reportSaying("long_name".repeat(100)), { viewport });
    await shows(matchCount(page), "41 of 41");
    const spilling = await page
      .locator("html, header, .panel")
      .evaluateAll((elements) =>
        elements
          .filter((element) => element.scrollWidth > element.clientWidth)
          .map((element) => `${element.tagName} ${element.className}`),
      );
    assert.deepEqual(spilling, []);
  });
}

test("the chart follows the window's size", async () => {
  const page = await openReport(reportOf(twoFaults()));
  await page.setViewportSize({ width: 1000, height: 800 });
  await eventually(async () => {
    const panel = await errorChart(page).boundingBox();
    const canvas = await errorChart(page).locator("canvas").boundingBox();
    assert.equal(canvas.width, panel.width - 2);
  });
  await shows(await hoverItem(errorChart(page), 39, 40), /^op39 /);
});

test("a run that compared nothing still lists why", async () => {
  const result = withGaps(chain([], { inconclusive: true }), 2, "no golden");
  const page = await openReport(reportOf(result));
  await shows(region(page, "Coverage"), /^Compared 0 of 2 tensors 0% no golden 2/);
  await startsWith(grid(page, "Tensors"), ["lost0", "lost1"]);
});

test("a page whose data is damaged says so", async () => {
  const page = await openHtml(pageWith("report", reportOf(healthy())).replace('"leading":0}', ""));
  await shows(page.getByRole("alert"), /holds no readable data/);
});
