// Reads and works the viewer's tables, fields and drawings as a user does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { BINARY, eventually } from "./browser.mjs";

const exactly = (name) => ({ name, exact: true });

export const panel = (page, name) => page.getByRole("region", exactly(name));
export const grid = (page, name) => page.getByRole("grid", exactly(name));
export const button = (within, name) => within.getByRole("button", exactly(name));
export const field = (page, name) => page.getByRole("textbox", exactly(name));
export const drawing = (page, name) => page.getByRole("img", exactly(name));
export const showTab = (page, name) => page.getByRole("tab", exactly(name)).click();
export const sortBy = (table, title) => button(table, title).click();

export const choose = (within, name, label) =>
  within.getByRole("combobox", exactly(name)).first().selectOption({ label });

/** What a subcommand prints with --json. */
export function printed(...args) {
  return JSON.parse(execFileSync(BINARY, [...args, "--json"], { encoding: "utf8", stdio: "pipe" }));
}

/** With the digits of the command line. */
export function duration(ns) {
  const units = ["ns", "µs", "ms", "s"];
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, Math.abs(ns))) / 3));
  const value = ns / 1000 ** power;
  return `${value.toFixed(power === 0 ? 0 : Math.abs(value) < 100 ? 2 : 1)} ${units[power]}`;
}

/** The cells of the rows in view, under the given headings. */
export function cellsOf(table, titles) {
  return table.evaluate((element, titles) => {
    const text = (cell) => cell?.textContent.replace(/\s+/g, " ").trim();
    const headings = [...element.querySelectorAll("th")].map(text);
    return [...element.querySelectorAll("tbody tr")].map((row) =>
      titles.map((title) => text(row.children[headings.indexOf(title)])),
    );
  }, titles);
}

/** Asserts on all rows in view. The first line of `expected` names the columns. */
export function hasRows(table, [titles, ...expected]) {
  return eventually(async () => assert.deepEqual(await cellsOf(table, titles), expected));
}

export function startsWithRows(table, [titles, ...expected]) {
  return eventually(async () =>
    assert.deepEqual((await cellsOf(table, titles)).slice(0, expected.length), expected),
  );
}

/** Never one of the old rows, which a table keeps until the new ones have come. */
export const rowWith = (table, text) =>
  table.locator(':scope:not([aria-busy="true"]) tbody tr', { hasText: text }).first();

export const chosenRow = (table) => table.locator('tbody tr[aria-selected="true"]');

export function isOnTab(page, name) {
  return page.getByRole("tab", { ...exactly(name), selected: true }).waitFor();
}

/**
 * Where a drawing has exactly the colour of a CSS variable, in the page's pixels: the bounds of all
 * such pixels, and `runs`, the left and right ends of their stretches on the top line. Null if none.
 * It fails while anything on the page waits for the server.
 */
export function painted(image, variable) {
  return image.locator("canvas").evaluate((canvas, variable) => {
    if (document.querySelector('[aria-busy="true"]')) throw new Error("the page is busy");
    const hex = getComputedStyle(canvas).getPropertyValue(`--${variable}`).trim();
    const wanted = hex.match(/[\da-f]{2}/g).map((pair) => Number.parseInt(pair, 16));
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const box = canvas.getBoundingClientRect();
    const scale = box.width / width;
    let found = null;
    for (let at = 0; at < data.length; at += 4) {
      if (data[at + 3] < 255 || wanted.some((value, part) => data[at + part] !== value)) continue;
      const x = box.left + ((at / 4) % width) * scale;
      const y = box.top + Math.floor(at / 4 / width) * scale;
      found ??= { left: x, right: x, top: y, runs: [] };
      found.left = Math.min(found.left, x);
      found.right = Math.max(found.right, x + scale);
      found.bottom = y + scale;
      if (y !== found.top) continue;
      if (found.runs.at(-1)?.right > x - scale / 2) found.runs.at(-1).right = x + scale;
      else found.runs.push({ left: x, right: x + scale });
    }
    return found;
  }, variable);
}

export function whenPainted(image, variable) {
  return eventually(async () => {
    const found = await painted(image, variable);
    assert.ok(found, `nothing is painted in --${variable}`);
    return found;
  });
}

export async function drag(page, [fromX, fromY], [toX, toY]) {
  await page.mouse.move(fromX, fromY);
  await page.mouse.down();
  await page.mouse.move(toX, toY, { steps: 3 });
  await page.mouse.up();
}

/** Only panes may scroll. */
export async function assertFillsWindow(page) {
  const overflow = await page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return [scrollWidth - innerWidth, scrollHeight - innerHeight];
  });
  assert.deepEqual(overflow, [0, 0]);
}
