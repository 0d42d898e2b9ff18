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

/** Retries `check` while the page catches up. The deadline only ends a test that has failed. */
export async function eventually(check) {
  const deadline = Date.now() + 20_000;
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
