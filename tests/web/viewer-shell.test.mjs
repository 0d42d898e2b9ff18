import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer, request } from "node:http";
import { test } from "node:test";
import { addressHolds, hasCount, reloadWith, shows } from "./support/browser.mjs";
import { stepTrace, writeCluster, writeNames, writeStep } from "./support/panel-profiles.mjs";
import { button, grid, rowWith } from "./support/tabs.mjs";
import { Trace, writeFiles } from "./support/traces.mjs";
import { FAILED_REQUEST, lazily, useViewer } from "./support/viewer.mjs";
import {
  details,
  isOpen,
  lists,
  openView,
  panel,
  searchBox,
  selectByName,
  tab,
} from "./support/viewer-panels.mjs";

const { folder, serve, open } = useViewer();
const step = lazily(() => serve(writeStep(folder())));
const pair = lazily(() => serve(writeCluster(folder(), 2)));

const hitCount = (page) => page.getByRole("search").getByRole("status");
const hitNumber = (page) => page.getByRole("textbox", { name: "Go to hit" });

/** Passes on what is asked for under `prefix`, as a notebook's proxy does, and nothing else. */
async function startProxy(server, prefix) {
  const { port, search } = new URL(server.url);
  const strays = [];
  const proxy = createServer((asked, answer) => {
    if (!asked.url.startsWith(prefix)) {
      strays.push(asked.url);
      return answer.writeHead(404).end();
    }
    const { method, headers } = asked;
    const path = asked.url.slice(prefix.length - 1);
    const onward = request({ host: "127.0.0.1", port, path, method, headers }, (given) =>
      given.pipe(answer.writeHead(given.statusCode, given.headers)),
    );
    return asked.pipe(onward.on("error", () => answer.destroy()));
  });
  const listen = (at) => once(proxy.listen(at, "127.0.0.1"), "listening");
  await listen(0);
  const own = proxy.address().port;
  return {
    url: `http://127.0.0.1:${own}${prefix}${search}`,
    strays,
    resume: () => listen(own),
    stop: () => proxy.close().closeAllConnections(),
  };
}

test("one rank opens on its advice, and only tabs with data are offered", async () => {
  const page = await open(await step());
  await isOpen(page, "Advice");
  const tabs = await page.getByRole("banner").getByRole("tab").allInnerTexts();
  assert.deepEqual(tabs, ["Advice", "Timeline", "Operator", "SQL"]);
  assert.match(await page.title(), /^worker_1000_\d+_ascend_pt · ascendtool$/);
  assert.equal(await page.getByRole("button", { name: /problem/ }).count(), 0);
});

test("every tab fits a window of 1280 by 720", async () => {
  const page = await open(await pair());
  await isOpen(page, "Summary");
  for (const each of await page.getByRole("banner").getByRole("tab").all()) {
    await each.click();
    const size = await page
      .locator("html")
      .evaluate((html) => [html.scrollWidth, html.scrollHeight]);
    assert.deepEqual(size, [1280, 720], await each.innerText());
  }
});

test("the theme follows the system until the user picks one, which outlasts a reload", async () => {
  const page = await open(await step(), { theme: "dark" });
  const isDark = async () => {
    const colour = await page
      .getByRole("banner")
      .evaluate((bar) => getComputedStyle(bar).backgroundColor);
    return Number(colour.match(/\d+/)[0]) < 128;
  };
  assert.equal(await isDark(), true);
  await button(page, "Light theme").click();
  assert.equal(await isDark(), false);
  await page.reload();
  await button(page, "Dark theme").waitFor();
  assert.equal(await isDark(), false);
});

test("? lists the keys, except when it is typed into a box", async () => {
  const page = await open(await step());
  const keys = page.getByRole("region", { name: "Keys" });
  await selectByName(page, "MatMul_a");
  await searchBox(page).press("?");
  assert.equal(await keys.count(), 0);
  await searchBox(page).press("Escape");
  await page.keyboard.press("?");
  await shows(keys, /^Timeline .*\bW\b.* Next hit Enter .*bottom panel Q /);
  await page.keyboard.press("Escape");
  await keys.waitFor({ state: "detached" });
  await details(page, "MatMul_a", "0.200 000");
});

test("Enter and Shift+Enter step through the hits of all ranks, and wrap around", async () => {
  const page = await open(await pair());
  await isOpen(page, "Summary");
  await page.keyboard.press("/");
  await page.keyboard.type("aten::linear");
  await page.keyboard.press("Enter");
  await isOpen(page, "Timeline");
  await shows(hitCount(page), "/ 4");
  const isAt = async (number, start, rank) => {
    await details(page, "aten::linear", start);
    await shows(panel(page), new RegExp(`Lane rank ${rank} / Python / Thread 1`));
    assert.equal(await hitNumber(page).inputValue(), number);
  };
  await isAt("1", "0.100 000", 0);
  await page.keyboard.press("Enter");
  await isAt("2", "0.400 000", 0);
  await page.keyboard.press("Enter");
  await isAt("3", "0.100 000", 1);
  await hitNumber(page).fill("1");
  await hitNumber(page).press("Enter");
  await isAt("1", "0.100 000", 0);
  await searchBox(page).press("Shift+Enter");
  await isAt("4", "0.400 000", 1);
  await button(page, "Next hit (Enter)").click();
  await isAt("1", "0.100 000", 0);
});

test("match case and whole word narrow a search, which the address keeps", async () => {
  const page = await open(await step());
  await searchBox(page).fill("Linear");
  await shows(hitCount(page), "/ 3");
  await button(page, "Whole word").click();
  await shows(hitCount(page), "/ 2");
  await button(page, "Match case").click();
  await shows(hitCount(page), "No hits");
  await button(page, "Whole word").click();
  await shows(hitCount(page), "/ 1");
  await reloadWith(page, /q=Linear&q_case=1(?!.*q_word)/);
  await shows(hitCount(page), "/ 1");
  assert.equal(await searchBox(page).inputValue(), "Linear");
});

test("a link that is pasted into the same window shows its view", async () => {
  const server = await step();
  const page = await open(server, { hash: "#tab=timeline" });
  await lists(await openView(page, "CANN API"), [/^Node@launch/]);
  await addressHolds(page, /panel_view=cann/);
  const link = page.url();
  await tab(page, "SQL").click();
  await addressHolds(page, /tab=sql/);
  await page.goto(link);
  await isOpen(page, "Timeline");
  await lists(grid(page, "CANN API"), [/^Node@launch/]);
});

test("an address with nonsense in it opens the usual view", async () => {
  const hash = "#tab=x&panel=system&panel_view=constructor&panel_card=9&panel_range=5_a";
  const page = await open(await step(), { hash });
  await shows(rowWith(grid(page, "Overall time"), "Computing"), /250\.0 µs/);
});

test("what the import could not read is counted and listed", async () => {
  const events = stepTrace().toJSON();
  const cut = JSON.stringify(events).slice(0, -30);
  const page = await open(
    await serve(writeStep(folder(), { "trace_view.json": cut, "kernel_details.csv": "" })),
  );
  await button(page, "2 problems").click();
  const problems = page.getByRole("region", { name: "2 problems" }).getByRole("listitem");
  await shows(problems.filter({ hasText: "trace_view.json" }), /^Data lost \S+ breaks off at byte/);
  await shows(problems.filter({ hasText: "kernel_details.csv" }), /^Data lost \S+\.csv \w/);
});

test("flows that reach no slice are a problem too", async () => {
  const trace = stepTrace();
  const slice = trace.events.find(({ ph }) => ph === "X");
  trace.flow("fwdbwd", { ...slice, tid: 99 }, slice);
  const page = await open(await serve(writeStep(folder(), { "trace_view.json": trace })));
  await button(page, "1 problem").click();
  await shows(page.getByRole("region", { name: "1 problem" }), /\b1 .*flow/);
});

test("markup, quotes and Chinese in names stay text", async () => {
  const name = `卷积</script><img src=x onerror="document.title='x'">&amp;$&`;
  const page = await open(await serve(writeNames(folder("<b>run"), [name])));
  await shows(page.getByRole("heading", { level: 1 }), /^<b>run/);
  await selectByName(page, "卷积</script>");
  await details(page, name, "0.000 000");
  await shows((await openView(page, "Python API")).locator("tbody td").first(), name);
  assert.equal(await page.locator("#page :is(img, script, h1 b)").count(), 0);
});

test("names that every JavaScript object has are names like any other", async () => {
  const trace = new Trace();
  const lane = trace.process("__proto__").thread("constructor");
  trace.flow("__proto__", lane.slice("toString", 0, 10), lane.slice("__proto__", 20, 10));
  const page = await open(await serve(writeFiles(folder(), { "trace_view.json": trace })));
  await selectByName(page, "toString");
  await shows(panel(page), /__proto__ \/ constructor .*to __proto__ __proto__, 20\.00 µs/);
  await button(page, "Flows").click();
  await shows(page.locator(".chooser-list"), "__proto__ 1");
  await tab(page, "SQL").click();
  await page.getByLabel("SQL query").fill("SELECT 1 AS __proto__, 2 AS constructor");
  await page.keyboard.press("Control+Enter");
  await shows(grid(page, "Result"), "__proto__ constructor 1 2");
});

test("a read-only folder is shown, and left as it was", async (t) => {
  const path = writeStep(folder());
  const before = readdirSync(path, { recursive: true });
  execFileSync("chmod", ["-R", "a-w", path]);
  t.after(() => execFileSync("chmod", ["-R", "u+w", path]));
  const page = await open(await serve(path));
  await selectByName(page, "MatMul_a");
  assert.deepEqual(readdirSync(path, { recursive: true }), before);
});

test("the page works under a proxy's path, and recovers when the connection returns", async (t) => {
  const proxy = await startProxy(await step(), "/user/ada/proxy/");
  t.after(proxy.stop);
  const page = await open(proxy, { hash: "#tab=timeline", mayLog: FAILED_REQUEST });
  await lists(await openView(page, "CANN API"), [/^Node@launch/]);
  proxy.stop();
  await shows(page.getByRole("alert"), /^The server does not answer/);
  const table = await openView(page, "Communication");
  await proxy.resume();
  await lists(table, [/^hcom_allReduce/]);
  await hasCount(page.getByRole("alert"), 0);
  assert.deepEqual(proxy.strays, []);
});

test("a request that is lost is made again, though the server never went away", async () => {
  const page = await open(await step(), { hash: "#tab=timeline", mayLog: FAILED_REQUEST });
  await page.route(/\/table\?/, (route) => route.abort(), { times: 1 });
  await shows(rowWith(await openView(page, "Overall time"), "Computing"), /250\.0 µs/);
});

test("a proxy that gives up on a request is quoted", async () => {
  const page = await open(await step(), { hash: "#tab=timeline", mayLog: FAILED_REQUEST });
  await page.route(/\/table\?/, (route) => route.fulfill({ status: 504, body: "<h1>Sorry" }));
  await tab(page, "System View").click();
  await shows(panel(page).getByRole("alert"), "504 Gateway Timeout");
});

test("a page whose server has started again says that its token is refused", async () => {
  const server = await serve(writeNames(folder(), ["add"]));
  const page = await open(server, { hash: "#tab=timeline", mayLog: FAILED_REQUEST });
  await isOpen(page, "Timeline");
  await server.restart();
  await shows(page.getByRole("alert"), /refuses the token.*open the address that it printed/);
});

test("Back returns to the tab that the user came from", async () => {
  const page = await open(await pair());
  await tab(page, "SQL").click();
  await addressHolds(page, /tab=sql/);
  await page.goBack();
  await isOpen(page, "Summary");
});
