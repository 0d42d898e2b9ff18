// Finds the parts of the graph page, and acts on them, as a user would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, shows } from "./browser.mjs";
import { button, grid, region, rowsOf } from "./report-page.mjs";

export const pane = (page, side) => page.getByRole("tree", { name: side });
export const box = (page, side, name) =>
  pane(page, side).getByRole("treeitem", { name, exact: true });
export const inspector = (page) => region(page, "Selected node");
export const nodeList = (page) => grid(page, "Nodes in execution order");
export const listPosition = (page) => region(page, "Nodes").getByRole("status");
export const searchBox = (page) => page.getByRole("searchbox", { name: "Search names" });
export const outcome = (page) => region(page, "By hand").getByRole("status");
export const zoomLevel = (page) => button(page, "Zoom to 100%");
export const openTab = (page, name) => page.getByRole("tab", { name }).click();

/** The rows of one item in the selected node's table. */
export const item = (page, name) =>
  inspector(page)
    .locator("tbody")
    .filter({ has: page.getByRole("rowheader", { name, exact: true }) });

export async function ready(opening) {
  const page = await opening;
  await inspector(page).getByRole("tabpanel").waitFor();
  return page;
}

/** Asserts on the full names below the drawing. Null is "no partner". */
export function selects(page, target, golden = target) {
  const names = `Target ${target ?? "no partner"} Golden ${golden ?? "no partner"}`;
  return shows(inspector(page).locator("dl"), names);
}

export function lists(page, names) {
  return eventually(async () =>
    assert.deepEqual(await rowsOf(nodeList(page)).allTextContents(), names),
  );
}

export function isDrawn(page, side, name, drawn = true) {
  return eventually(async () => assert.equal(await box(page, side, name).count(), Number(drawn)));
}

/** Waits until the whole box is inside its pane, and returns where it is. */
export function inView(page, side, name) {
  return eventually(async () => {
    const inner = await box(page, side, name).boundingBox();
    const outer = await pane(page, side).boundingBox();
    assert.ok(inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height);
    assert.ok(inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width);
    return inner;
  });
}

export function areLevel(page, target, golden = target) {
  return eventually(async () => {
    const [left, right] = [
      await inView(page, "Target", target),
      await inView(page, "Golden", golden),
    ];
    assert.ok(Math.abs(left.y - right.y) <= 1);
  });
}

export const styleOf = (locator, property) =>
  locator.evaluate((element, name) => getComputedStyle(element)[name], property);

const FILLS = {
  pass: "rgb(255, 252, 243)",
  warning: "rgb(255, 220, 127)",
  error: "rgb(255, 112, 77)",
  unmatched: "rgb(199, 199, 199)",
};

/** By the colour that it has in the light theme. */
export function hasStatus(page, side, name, status) {
  return eventually(async () =>
    assert.equal(await styleOf(box(page, side, name), "backgroundColor"), FILLS[status]),
  );
}

/** Selects a node by searching for it. */
export async function find(page, side, name) {
  await openTab(page, "Nodes");
  await button(region(page, "Nodes"), side).click();
  await searchBox(page).fill(name);
  await nodeList(page).getByText(name, { exact: true }).click();
}

export async function matchByHand(page, target, golden) {
  await find(page, "Target", target);
  await button(page, "Match by hand").click();
  await find(page, "Golden", golden);
  await button(page, "Match these two").click();
  await button(page, "Unmatch").and(inspector(page).getByRole("button")).waitFor();
}

/** Presses a button of the "By hand" tab, and returns the file that it gives. */
export async function save(page, label) {
  await openTab(page, "By hand");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, label).click(),
  ]);
  const path = await download.path();
  return { name: download.suggestedFilename(), path, text: readFileSync(path, "utf8") };
}

export async function loadPairs(page, text, encoding = "utf8") {
  await openTab(page, "By hand");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    button(page, "Load pairs").click(),
  ]);
  await chooser.setFiles({
    name: "mine.json",
    mimeType: "application/json",
    buffer: Buffer.from(text, encoding),
  });
}
