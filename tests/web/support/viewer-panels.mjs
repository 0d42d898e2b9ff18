// What a user of the viewer's top bar, panels and tables sees and does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, shows } from "./browser.mjs";
import { button, grid } from "./tabs.mjs";

export const tab = (scope, name) => scope.getByRole("tab", { name, exact: true });
export const panel = (page) => page.getByRole("tabpanel");
export const block = (page, name) => panel(page).getByRole("region", { name, exact: true });
export const searchBox = (page) => page.getByRole("searchbox", { name: "Search slices" });

export const isOpen = (page, name) =>
  eventually(async () => assert.equal(await tab(page, name).getAttribute("aria-selected"), "true"));

/** Asserts on the rows in view, each as its cells with " | " between them. */
export function lists(table, expected, part = "tbody") {
  return eventually(async () => {
    const rows = await table
      .locator(`${part} tr`)
      .evaluateAll((rows) =>
        rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" | ")),
      );
    assert.equal(rows.length, expected.length, rows.join("\n"));
    for (const [at, text] of expected.entries()) {
      if (text instanceof RegExp) assert.match(rows[at], text);
      else assert.equal(rows[at], text);
    }
  });
}

/** Asserts on the name and the start of the slice in Slice Detail. */
export async function details(page, name, start) {
  await shows(panel(page).getByRole("heading", { level: 2 }), name);
  await shows(block(page, "Slice"), new RegExp(`^Slice Start ${start} ms Raw timestamp \\d`));
}

/** Selects the first slice whose name holds `text`, and leaves the search box empty. */
export async function selectByName(page, text) {
  await searchBox(page).fill(text);
  await searchBox(page).press("Enter");
  await panel(page).getByRole("heading", { level: 2, name: text }).waitFor();
  await shows(block(page, "Slice"), /Raw timestamp \d/);
  await searchBox(page).fill("");
  await searchBox(page).press("Escape");
}

export async function openView(page, name) {
  await tab(page, "System View").click();
  await button(page.getByRole("navigation", { name: "Views" }), name).click();
  return grid(page, name);
}

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** The name and the text of the file that Export CSV saves. */
export async function exported(page) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export CSV").click(),
  ]);
  return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
}
