// Usage: node scripts/time-viewer.mjs ASCENDTOOL STORE zoom|flows|scroll CHROMIUM
//
// Prints, as JSON, the milliseconds from starting profile-view to the timeline's first whole picture,
// and those of each redraw and frame during the gesture. tools/bench/viewer.py runs it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const RUNS = 5;
const PICTURE = '.timeline-canvas canvas[aria-busy="false"]';
const [binary, store, gesture, executablePath] = process.argv.slice(2);

async function hold(page, key, ms) {
  await page.keyboard.down(key);
  await page.waitForTimeout(ms);
  await page.keyboard.up(key);
}

const GESTURES = {
  async flows(page) {
    await page.getByRole("button", { name: "Flows" }).click();
    for (const box of await page.getByRole("checkbox").all()) await box.check();
    await page.keyboard.press("Escape");
    await page.mouse.move(1000, 400);
    await GESTURES.zoom(page);
  },
  async zoom(page) {
    for (const key of "wdwawdsasds") await hold(page, key, 500);
  },
  async scroll(page) {
    for (let turn = 0; turn < 150; turn++) {
      await page.mouse.wheel(0, 40);
      await page.waitForTimeout(10);
    }
  },
};

/** Runs in the page. */
function startRecording() {
  window.recorded = { redraw: [], frame: [] };
  new PerformanceObserver((entries) => {
    for (const { duration } of entries.getEntriesByName("redraw"))
      window.recorded.redraw.push(duration);
  }).observe({ type: "measure" });
  let before;
  requestAnimationFrame(function onFrame(now) {
    if (before) window.recorded.frame.push(now - before);
    before = now;
    requestAnimationFrame(onFrame);
  });
}

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const timings = { "first picture": [] };
for (let run = 1; run <= RUNS; run++) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  // A new tab is busy at first, which would distort the timing.
  await page.waitForTimeout(2000);
  const start = performance.now();
  const server = spawn(binary, ["profile-view", store, "--port", "0", "--json"]);
  const [line] = await once(createInterface(server.stdout), "line");
  await page.goto(`${JSON.parse(line).url}#tab=timeline`);
  await page.waitForFunction(
    (picture) =>
      performance.getEntriesByType("resource").some(({ name }) => name.includes("/viewport?")) &&
      document.querySelector(picture),
    PICTURE,
  );
  timings["first picture"].push(performance.now() - start);
  if (run === RUNS) {
    await page.mouse.move(1000, 400);
    await page.evaluate(startRecording);
    await GESTURES[gesture](page);
    Object.assign(timings, await page.evaluate(() => window.recorded));
  }
  await page.close();
  server.kill();
  await once(server, "exit");
}
await browser.close();
console.log(JSON.stringify(timings));
