// The advice page, used as a user would.

import assert from "node:assert/strict";
import { test } from "node:test";
import { adviceOf, graphOf, residualNetwork } from "./support/advice.mjs";
import {
  drawing,
  isPainted,
  paints,
  pointAt,
  rows,
  selection,
  selects,
  sketches,
} from "./support/advice-page.mjs";
import { pageWith, reloadWith, shows, useBrowser } from "./support/browser.mjs";

const { openHtml } = useBrowser();
const LISTING =
  '<section id="listing"><details><summary>3 x Conv2D+Relu</summary></details></section>';

function open(advice, options) {
  const html = pageWith("advice", advice).replace("__ASCENDTOOL_TEXT__", LISTING);
  return openHtml(html, { viewport: { width: 1280, height: 720 }, ...options });
}

function residual(blocks, skip) {
  const { graph, groups } = residualNetwork(blocks, skip);
  return adviceOf([graph], groups);
}

test("it opens on the first group, before and after fusion", async () => {
  const advice = residual(3);
  Object.assign(advice.recommendations[0], { triedBy: ["SomePass"], timeUs: 30, savedUs: 12 });
  const page = await open(advice);
  await shows(page.getByRole("region", { name: "Answer" }), /^6 groups .* Gains are estimates\./);
  await selects(page, "Group #1 Conv2D+Relu");
  await sketches(page, "Before fusion", ["Data out-1", "Conv2D a0", "Relu relu0", "Conv2D b0"]);
  await sketches(page, "After fusion", [
    "Data out-1",
    "Conv2D+Relu 2 operators, one kernel",
    "Conv2D b0",
  ]);
  await shows(
    selection(page),
    /Estimated time saved 12.0 µs of 30.0 µs Estimated traffic saved 2.00 KiB/,
  );
  await shows(selection(page), /Write one kernel\..*Original names stage0\/bn .*Constants weight0/);
  await shows(page.getByRole("note"), /SomePass matched here.*a new pattern alone will not help/);
  await paints(page, "group-tint");
  assert.ok(await page.evaluate(() => document.documentElement.scrollHeight <= innerHeight));
});

test("a pattern filters the groups, keys step through them, and the address keeps the place", async () => {
  const page = await open(residual(3));
  await shows(rows(page, "Summary").nth(2), "Conv2D+Add 3 6.00 KiB");
  await rows(page, "Summary").nth(2).click();
  await selects(page, "Group #2 Conv2D+Add");
  await page.keyboard.press("b");
  await selects(page, "Group #6 Conv2D+Add");
  await pointAt(page, "out2");
  await reloadWith(page, /#group=6/);
  await selects(page, "Group #6 Conv2D+Add");
});

test("a click in the graph selects a group and then its operator; a drag only pans", async () => {
  const page = await open(residual(10), { hash: "#group=9" });
  await selects(page, "Group #9 Conv2D+Relu");
  await pointAt(page, "b4");
  for (const expected of ["Group #10 Conv2D+Add", "Operator Conv2D"]) {
    await page.mouse.down();
    await page.mouse.up();
    await selects(page, expected);
  }
  const { x, y, width } = await drawing(page).boundingBox();
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 10);
  await page.mouse.up();
  await pointAt(page, "relu5");
  await selects(page, "Operator Conv2D");
});

test("10,000 operators can be fitted, searched by original name, and located", async () => {
  const page = await open(residual(2000, 300), { colorScheme: "dark" });
  await selects(page, "Group #1 Conv2D+Relu");
  await page.keyboard.press("f");
  await shows(page.getByRole("button", { name: "Go to the selection" }), "<1%");
  await paints(page, "group");
  assert.ok(!(await isPainted(page, "hit")));
  await page.keyboard.press("/");
  await page.getByRole("searchbox").fill("stage1500/");
  await shows(page.getByRole("status"), "1 found");
  await paints(page, "hit");
  await page.keyboard.press("Enter");
  await selects(page, "Operator Conv2D");
  await pointAt(page, "a1500");
  await page.getByRole("button", { name: "Group #3001" }).click();
  await selects(page, "Group #3001 Conv2D+Relu");
});

test("without groups, findings and blocked edges are explained and located in their graphs", async () => {
  const root = graphOf("root", [
    ["conv", "Conv2D"],
    ["squeeze", "Pooling", ["conv"]],
    ["fc", "Conv2D", ["squeeze"]],
    ["excite", "Mul", ["conv", "fc"]],
  ]);
  const body = graphOf("body", [["unique", "Unique"]]);
  const page = await open(
    adviceOf([root, body, graphOf("empty", [])], [], {
      blocked: [{ graph: 0, producer: 0, consumer: 3, reason: "cycle" }],
      findings: [{ graph: 1, kind: "aicpu", operators: [0] }],
    }),
  );
  await shows(selection(page), /^Finding Runs on the AI CPU Change its data type\./);
  await pointAt(page, "unique");
  await page.getByRole("tab", { name: "Blocked" }).click();
  await shows(selection(page), /^Blocked Would close a cycle A path leaves and comes back\./);
  await sketches(page, "With its neighbours", [
    "Conv2D conv",
    "Pooling squeeze",
    "Conv2D fc",
    "Mul excite",
  ]);
  await paints(page, "bad");
  await page.getByRole("tab", { name: "Groups" }).click();
  await page.getByText("No operators are left that could be fused.").waitFor();
  await page.getByRole("combobox", { name: "Graph" }).selectOption({ label: "empty" });
  await shows(drawing(page), /nothing but constants/);
});

test("odd and long names stay text, and within the window", async () => {
  const [odd, long] = ['</script><img src=x>&"卷积"', "model/layer/".repeat(200)];
  const graph = graphOf("main", [
    [odd, "Conv2D"],
    [long, "Relu", [odd]],
  ]);
  const page = await open(adviceOf([graph], [{ operators: [odd, long] }]));
  await sketches(page, "Before fusion", [`Conv2D ${odd}`, `Relu ${long}`]);
  assert.ok((await selection(page).innerText()).includes(odd));
  assert.equal(await page.locator("img").count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("the listing is a key away, is what is printed, and stands in for damaged data", async () => {
  const page = await open(residual(3));
  const listing = page.getByText("3 x Conv2D+Relu");
  await selects(page, "Group #1 Conv2D+Relu");
  await listing.waitFor({ state: "hidden" });
  await page.keyboard.press("l");
  await listing.waitFor();
  await page.getByRole("button", { name: "Full list" }).click();
  await paints(page, "accent-tint");
  await page.emulateMedia({ media: "print" });
  await listing.waitFor();

  const damaged = await open({ ...residual(3), graphs: [{ name: "main", operators: "?" }] });
  await shows(damaged.getByRole("alert"), /damaged/);
  await damaged.getByText("3 x Conv2D+Relu").waitFor();
});
