// Opens pages in a real Chromium, and fails any test whose page logs an error or makes a request.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, afterEach, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BINARY = resolve(ROOT, process.env.ASCENDTOOL || "build/release/ascendtool");

// The packages are installed beside the sources, where Node would not look from here.
const { chromium } = createRequire(join(ROOT, "src/web/package.json"))("playwright-core");

/** It only ends a test that has failed, so it is far above what a loaded machine needs. */
const DEADLINE_MS = 90_000;

function browserPath() {
  const name = process.env.CHROMIUM || "chromium";
  const folders = (process.env.PATH ?? "").split(delimiter);
  const path = folders.map((folder) => resolve(folder, name)).find(existsSync);
  assert.ok(path, `"${name}" was not found: install Chromium, or name it in CHROMIUM`);
  return path;
}

/** The built page `name` holding `data`, escaped as the program escapes it. */
export function pageWith(name, data) {
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  const html = readFileSync(join(ROOT, "src/web/dist", `${name}.html`), "utf8");
  return html.replace("__ASCENDTOOL_DATA__", () => json);
}

/** A page may lead to another page beside it. */
function staysInFolder(request, url) {
  return request.isNavigationRequest() && request.url().startsWith(new URL(".", url).href);
}

/** Gives the calling test file one browser and one scratch folder. */
export function useBrowser() {
  const scratch = mkdtempSync(join(tmpdir(), "ascendtool-web-"));
  const problems = [];
  let browser;
  let pagesWritten = 0;

  before(async () => {
    browser = await chromium.launch({ executablePath: browserPath(), args: ["--disable-gpu"] });
  });
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    assert.deepEqual(problems.splice(0), []);
  });
  after(async () => {
    await browser?.close();
    rmSync(scratch, { recursive: true });
  });

  /** A blank page that may make the requests, and log the errors, that the test expects. */
  async function watchedPage({ mayRequest, mayLog, ...options }) {
    const page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(DEADLINE_MS);
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (line) => {
      if (line.type() === "error" && !mayLog?.test(line.text())) problems.push(line.text());
    });
    page.on("request", (request) => mayRequest(request) || problems.push(request.url()));
    return page;
  }

  async function openFile(path, { hash = "", ...options } = {}) {
    const url = pathToFileURL(path).href;
    const viewport = { width: 1440, height: 1300 };
    const mayRequest = (request) => staysInFolder(request, url);
    const page = await watchedPage({ viewport, offline: true, mayRequest, ...options });
    await page.goto(url + hash);
    return page;
  }

  function openHtml(html, options) {
    const path = join(scratch, `page-${pagesWritten++}.html`);
    writeFileSync(path, html);
    return openFile(path, options);
  }

  const openReport = (report, options) => openHtml(pageWith("report", report), options);
  const openGraph = (graph, options) => openHtml(pageWith("graph", graph), options);
  return { scratch, watchedPage, openFile, openHtml, openReport, openGraph };
}

/** Retries `check` while the page catches up. */
export async function eventually(check) {
  const deadline = Date.now() + DEADLINE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((wake) => setTimeout(wake, 25));
    }
  }
}

/** Asserts on a locator's visible text, with each run of white space as one space. */
export function shows(locator, expected) {
  return eventually(async () => {
    const text = (await locator.innerText()).replace(/\s+/g, " ").trim();
    if (expected instanceof RegExp) assert.match(text, expected);
    else assert.equal(text, expected);
  });
}

export function hasCount(locator, count) {
  return eventually(async () => assert.equal(await locator.count(), count));
}

export function addressHolds(page, pattern) {
  return eventually(() => assert.match(page.url(), pattern));
}

/** Reloads once the address has caught up. `pattern` is what the last action puts there. */
export async function reloadWith(page, pattern) {
  await addressHolds(page, pattern);
  await page.reload();
}

/** Turns the wheel where the pointer is, and again if a busy browser drops the turn. */
export function wheelToEnd(scroller) {
  return eventually(async () => {
    await scroller.page().mouse.wheel(0, 10_000_000);
    const rest = await scroller.evaluate((e) => e.scrollHeight - e.clientHeight - e.scrollTop);
    assert.ok(rest < 1, `${rest} pixels are left`);
  });
}
