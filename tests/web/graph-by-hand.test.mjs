import assert from "node:assert/strict";
import { test } from "node:test";
import { shows, useBrowser } from "./support/browser.mjs";
import {
  areLevel,
  box,
  find,
  hasStatus,
  inspector,
  item,
  loadPairs,
  matchByHand,
  openTab,
  outcome,
  save,
  selects,
} from "./support/graph-page.mjs";
import { faulty, graphOf, renamed } from "./support/graphs.mjs";
import { gelu, linear, mlp, tensor } from "./support/models.mjs";
import { button, grid, region, rowsOf } from "./support/report-page.mjs";

const { openGraph } = useBrowser();
const [UP, FC1] = [linear(1, "up"), linear(1, "fc1")];
const openRenamed = (fields) =>
  openGraph(graphOf([renamed({ [UP]: { outputs: [tensor(32)] } })], fields));
const matches = (page, count) =>
  shows(region(page, "Coverage"), new RegExp(`^Matched ${count} of 32`));

test("two nodes are compared before they are matched, and get a status after", async () => {
  const page = await openRenamed({ mode: "tensor" });
  await find(page, "Target", mlp(1));
  await box(page, "Target", mlp(1)).dblclick();
  await box(page, "Target", UP).click();
  await selects(page, UP, null);
  await page.keyboard.press("m");
  await shows(inspector(page), /Select its partner in the golden graph/);
  await box(page, "Golden", FC1).click();
  await shows(item(page, "output.0"), /^output.0 error 60.0% .* norm is over 50% off/);
  await hasStatus(page, "Target", UP, "unmatched");
  await page.keyboard.press("m");
  await hasStatus(page, "Target", UP, "error");
  await hasStatus(page, "Golden", FC1, "error");
  await areLevel(page, UP, FC1);
  await matches(page, 22);
  await shows(region(page, "Verdict"), /does not take in the 2 nodes changed by hand/);
});

test("choosing an unmatched node shows the candidates on the other side", async () => {
  const page = await openRenamed();
  await find(page, "Target", UP);
  await areLevel(page, UP, FC1);
});

test("Escape ends matching without a change", async () => {
  const page = await openRenamed();
  await find(page, "Target", UP);
  await button(page, "Match by hand").click();
  await box(page, "Target", UP).click();
  await page.keyboard.press("Escape");
  await selects(page, UP, null);
  await matches(page, 20);
});

test("descendants can be left out", async () => {
  const page = await openRenamed();
  await find(page, "Target", UP);
  await page.getByLabel("With descendants").uncheck();
  await matchByHand(page, UP, FC1);
  await matches(page, 21);
  await find(page, "Target", mlp(0));
  await button(inspector(page), "Unmatch").click();
  await matches(page, 20);
});

test("unmatching takes in descendants, and can be undone or discarded", async () => {
  const page = await openGraph(graphOf([faulty()]));
  await box(page, "Golden", mlp(1)).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Unmatch" }).click();
  await hasStatus(page, "Target", gelu(1), "unmatched");
  await hasStatus(page, "Golden", gelu(1), "unmatched");
  await matches(page, 26);
  await openTab(page, "By hand");
  await button(page, "Discard all").click();
  await hasStatus(page, "Golden", gelu(1), "error");
  await button(page, "Undo").click();
  await matches(page, 26);
  await page.keyboard.press("z");
  await matches(page, 32);
});

test("pairs are saved, and loaded into a fresh page", async () => {
  const page = await openRenamed();
  await matchByHand(page, UP, FC1);
  await find(page, "Target", gelu(0));
  await page.keyboard.press("u");
  await matches(page, 21);
  const { name, text } = await save(page, "Save pairs");
  assert.equal(name, "pairs.json");
  assert.deepEqual(JSON.parse(text).pairs.at(-1), { target: gelu(0), golden: null });

  const fresh = await openRenamed();
  await loadPairs(fresh, text);
  await shows(outcome(fresh), "Loaded 3 pairs.");
  await rowsOf(grid(fresh, "Pairs made by hand")).filter({ hasText: UP }).click();
  await selects(fresh, UP, FC1);
  await hasStatus(fresh, "Target", UP, "error");
  await matches(fresh, 21);
});

for (const encoding of ["utf8", "utf16le"]) {
  test(`pairs are loaded as Windows saves them in ${encoding}`, async () => {
    const page = await openRenamed();
    const text = JSON.stringify({ pairs: [{ target: UP, golden: FC1 }] }, null, 2);
    await loadPairs(page, `\ufeff${text.replaceAll("\n", "\r\n")}`, encoding);
    await shows(outcome(page), "Loaded 1 pair.");
    await matches(page, 21);
  });
}

test("a file of pairs that does not fit is explained", async () => {
  const page = await openRenamed();
  await loadPairs(page, "TopLayer: {}");
  await shows(outcome(page), /^mine.json is not a file of pairs/);
  await loadPairs(page, '{"pairs": [{"target": 1}]}');
  await shows(outcome(page), /it has no list "pairs"/);
  const pairs = [
    { target: UP, golden: FC1 },
    { target: gelu(0), golden: "gone" },
  ];
  await loadPairs(page, JSON.stringify({ pairs }));
  await shows(
    outcome(page),
    "Loaded 1 pair. Skipped 1 with a node that is not here, such as gone.",
  );
});

test("mapping.yaml has the old rules and the new, and what it lacks is named", async () => {
  const page = await openRenamed({ mapping: [{ class: "Head", key: "out", value: "lm_head" }] });
  await matchByHand(page, UP, FC1);
  await find(page, "Target", gelu(0));
  await page.keyboard.press("u");
  await matches(page, 21);
  const { name, text } = await save(page, "Save mapping.yaml");
  assert.deepEqual([name, text], ["mapping.yaml", "Head:\n  out: lm_head\n\nMLP:\n  up: fc1\n"]);
  await shows(
    outcome(page),
    /1 new rule.*4 more nodes.*cannot express 1 change.*gelu.0.forward: a rule can/,
  );
});

test("leaving with unsaved pairs asks first", async () => {
  const page = await openRenamed();
  await matchByHand(page, UP, FC1);
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).accept();
});
