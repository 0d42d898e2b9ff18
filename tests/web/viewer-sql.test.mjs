import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, eventually, reloadWith, shows, wheelToEnd } from "./support/browser.mjs";
import { writeCluster } from "./support/panel-profiles.mjs";
import { button, grid, rowWith } from "./support/tabs.mjs";
import { rawNs } from "./support/traces.mjs";
import { FAILED_REQUEST, lazily, useViewer } from "./support/viewer.mjs";
import { clipboard, details, exported, isOpen, lists, tab } from "./support/viewer-panels.mjs";

const { scratch, folder, serve, open } = useViewer();
const store = join(scratch, "store");
const pair = lazily(() => {
  execFileSync(BINARY, ["profile-import", writeCluster(folder(), 2), "-o", store, "--quiet"]);
  return serve(store);
});

const editor = (page) => page.getByRole("textbox", { name: "SQL query" });
const result = (page) => grid(page, "Result");
const status = (page) => page.getByRole("main").getByRole("status");
const countTo = (last) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${last})`;

async function run(page, query) {
  await editor(page).fill(query);
  await editor(page).press("Control+Enter");
}

async function openWith(query, options) {
  const page = await open(await pair(), { hash: "#tab=sql", ...options });
  await run(page, query);
  return page;
}

test("a query gives what profile-query gives, and the address keeps it", async () => {
  const query = "SELECT type, count(*) AS n, min(start_ns) AS first FROM kernel GROUP BY 1";
  const page = await openWith(query);
  const expected = [
    `Cast | 4 | ${rawNs(550)}`,
    `Index | 2 | ${rawNs(510)}`,
    `LayerNorm | 2 | ${rawNs(560)}`,
    `MatMul | 4 | ${rawNs(200)}`,
  ];
  await lists(result(page), ["type | n | first"], "thead");
  await lists(result(page), expected);
  await shows(page.getByRole("main").locator("code"), /^ascendtool profile-query /);

  const printed = execFileSync(BINARY, ["profile-query", store, query, "--csv"], {
    encoding: "utf8",
  });
  assert.deepEqual(await exported(page), { name: "query.csv", text: printed });

  await reloadWith(page, /sql=SELECT/);
  await lists(result(page), expected);
  assert.equal(await editor(page).inputValue(), query);
});

test("a row with a moment links to the timeline, and the draft is there on return", async () => {
  const page = await openWith("SELECT rank, name, start_ns FROM kernel WHERE rank = 1");
  await editor(page).fill("-- a draft");
  await rowWith(result(page), "MatMul_b").click();
  await isOpen(page, "Timeline");
  await details(page, "MatMul_b", "0.450 000");
  await shows(page.getByRole("tabpanel"), /Lane rank 1 \//);
  await tab(page, "SQL").click();
  assert.equal(await editor(page).inputValue(), "-- a draft");
  await shows(status(page), "6 rows");
});

test("a mistake is explained, and nothing can be written", async () => {
  const page = await openWith("SELECT nothing_such FROM kernel", { mayLog: FAILED_REQUEST });
  await shows(page.getByRole("alert"), /no such column: nothing_such/);
  await run(page, "DELETE FROM step");
  await shows(page.getByRole("alert"), /read|not authorized/);
  await run(page, "SELECT count(*), NULL FROM step");
  await lists(result(page), ["2 | null"]);
});

test("a query that never ends can be cancelled, and the next one runs", async () => {
  const page = await openWith(`${countTo("1e18")} SELECT max(i) FROM n`, {
    mayLog: FAILED_REQUEST,
  });
  const stopped = page.waitForResponse((response) => response.url().includes("/table?"));
  await button(page, "Cancel").click();
  assert.equal((await stopped).ok(), false);
  await page.getByText("Cancelled.").waitFor();
  await run(page, "SELECT count(*) FROM flow");
  await lists(result(page), ["8"]);
});

test("a cancelled query does not start again when the connection returns", async () => {
  const page = await openWith(`${countTo("1e18")} SELECT max(i) FROM n`, {
    mayLog: FAILED_REQUEST,
  });
  await button(page, "Cancel").click();
  await page.route(/\/status\?/, (route) => route.abort());
  await page.getByRole("alert").waitFor();
  await page.unroute(/\/status\?/);
  await page.getByRole("alert").waitFor({ state: "detached" });
  assert.ok(await page.getByText("Cancelled.").isVisible());
});

test("a million rows scroll and sort without page buttons", async () => {
  const page = await openWith(`${countTo(1_000_005)} SELECT i FROM n`);
  const rows = result(page).locator("tbody tr");
  await shows(status(page), "The first 1,000,000 rows");
  await result(page).press("End");
  await shows(rows.last(), "1000000");
  assert.ok((await rows.count()) < 40);
  await button(result(page), "i").click();
  await shows(rows.first(), "1000000");
  await result(page).hover();
  await wheelToEnd(page.locator(".table"));
  await shows(rows.last(), "1");
});

test("columns of one name sort apart, and formulas are copied as text", async () => {
  const page = await openWith(
    "SELECT 1 AS a, 5 AS a, '=1+1' AS b UNION ALL SELECT 2, -4, 'x' || char(9) || 'y'",
  );
  await button(result(page), "a").last().click();
  await button(result(page), "a").last().click();
  await lists(result(page), [/^2 \| -4/, /^1 \| 5/]);
  await button(page, "Copy").click();
  await shows(status(page), "Copied 2 rows");
  assert.equal(await clipboard(page), "a\ta\tb\n2\t-4\tx y\n1\t5\t'=1+1\n");
});

test("every example runs", async () => {
  const page = await open(await pair(), { hash: "#tab=sql" });
  const examples = page.getByRole("region", { name: "Examples" }).getByRole("button");
  await examples.first().click();
  await lists(result(page), ["MatMul | 4 | 0.32", "Index | 2 | 0.08", /0\.05$/, /0\.05$/]);
  for (const example of await examples.all()) {
    await example.click();
    await shows(status(page), /^\d+ rows?$/);
  }
});

test("the list of tables shows their rows and inserts their columns", async () => {
  const page = await open(await pair(), { hash: "#tab=sql" });
  const tables = page.getByRole("region", { name: "Tables" });
  for (const name of ["slice", "counter", "flow", "kernel"])
    await tables.locator("summary").getByText(name, { exact: true }).waitFor();
  await tables.locator("summary").getByText("step", { exact: true }).click();
  await editor(page).fill("SELECT ");
  await button(tables, "free_ns").click();
  await page.keyboard.type(" FROM step");
  await page.getByRole("button", { name: /^Run/ }).click();
  await lists(result(page), ["250000", "250000"]);
  await button(tables, "Show its first rows").click();
  await eventually(async () =>
    assert.match(await editor(page).inputValue(), /^SELECT \* FROM step/),
  );
  await shows(result(page).locator("thead"), /computing_ns/);
});
