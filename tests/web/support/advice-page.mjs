// What a user of the advice page sees and does.

import assert from "node:assert/strict";
import { eventually, shows } from "./browser.mjs";

export const selection = (page) => page.getByRole("region", { name: "Selection" });
export const drawing = (page) => page.getByRole("application");
export const rows = (page, name) => page.getByRole("grid", { name }).locator("tbody tr");
export const selects = (page, text) => shows(selection(page).locator(".panel-head"), text);

/** Asserts on the boxes of a sketch, each as "type name". */
export function sketches(page, label, expected) {
  const titles = page.getByLabel(label).locator(".box > title");
  return eventually(async () => {
    const texts = await titles.allTextContents();
    assert.deepEqual(
      texts.map((text) => text.replace("\n", " ")),
      expected,
    );
  });
}

/** Moves the pointer over the drawing, from its centre outwards, until the tooltip names the operator. */
export const pointAt = (page, name) => eventually(() => sweepFor(page, name));

async function sweepFor(page, name) {
  const { x, y, width, height } = await drawing(page).boundingBox();
  for (let step = 0; step * 12 < height; step++) {
    const down = (step % 2 === 0 ? 12 : -12) * step;
    for (const right of [0, -120]) {
      await page.mouse.move(x + width / 2 + right, y + height / 2 + down);
      if ((await drawing(page).getAttribute("title"))?.endsWith(`\n${name}`)) return;
    }
  }
  assert.fail(`${name} is not in view`);
}

/** Whether the drawing has a pixel in a colour of the theme. */
export function isPainted(page, colour) {
  return drawing(page)
    .locator("canvas")
    .evaluate((canvas, name) => {
      const hex = getComputedStyle(canvas).getPropertyValue(name).trim();
      const wanted = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      for (let at = 0; at < data.length; at += 4) {
        if (wanted.every((value, channel) => data[at + channel] === value)) return true;
      }
      return false;
    }, `--${colour}`);
}

export const paints = (page, colour) =>
  eventually(async () => assert.ok(await isPainted(page, colour), `nothing is in ${colour}`));
