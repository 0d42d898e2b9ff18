import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { rawNs } from "./support/traces.mjs";
import { FAILED_REQUEST, useViewer } from "./support/viewer.mjs";
import { assertNear, openTimeline } from "./support/viewer-timeline.mjs";
import { MARKUP, writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();

async function openFresh(options = {}, ranks = 1) {
  const server = await serve(writeRanks(folder(), ranks));
  return { server, view: await openTimeline(open, server, options) };
}

/** Returns the markers that the server has. */
async function stored({ url }) {
  const address = new URL(url);
  address.pathname = "/api/v1/markers";
  return (await fetch(address)).json();
}

const storesNames = (server, names) =>
  eventually(async () =>
    assert.deepEqual(
      (await stored(server)).map(({ name }) => name),
      names,
    ),
  );
const mayClose = (view) =>
  view.page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
const isSaved = (view) => eventually(async () => assert.ok(await mayClose(view)));
const clickLane = async (view, x) =>
  view.page.mouse.click(...(await view.pointOn(".marker-lane", x)));
const listed = (view, name) => view.popup.getByRole("listitem").filter({ hasText: name });
const showsFlags = (view, names) => shows(view.page.locator(".marker-lane"), names);
const hasFlagAt = (view, name, x) =>
  eventually(async () => assertNear((await flag(view, name).boundingBox()).x - 264, x));

const flag = (view, name) => view.page.locator(".marker-flag", { hasText: name });
const hasRule = (view, x, colour) =>
  eventually(async () => assert.equal(await view.colourAt("Thread 2", x), colour));

async function selectArea(view, from, to) {
  await view.drag(await view.point("Stream 1", from), await view.point("Stream 1", to));
}

test("markers are set by K, the flag and a click, edited by a double click, and outlast a restart", async () => {
  const { server, view } = await openFresh();
  await selectArea(view, 20, 120);
  await view.press("k");
  await selectArea(view, 200, 350);
  await view.button("Save as a region marker").click();
  await view.press("Escape");
  await view.page.mouse.click(...(await view.pointOn(".marker-lane", 450)));
  await view.hover("Stream 1", 850);
  await view.press("k");
  await shows(view.page.locator(".marker-lane"), "Marker 1 Marker 2 Marker 3 Marker 4");
  const boxes = await Promise.all([1, 2, 3, 4].map((n) => flag(view, `Marker ${n}`).boundingBox()));
  assertNear(
    boxes.map(({ x }) => x - 264),
    [20, 200, 450, 850],
  );
  assertNear([boxes[0].width, boxes[1].width], [100, 150]);

  for (const [old, name] of Object.entries({ "Marker 2": MARKUP, "Marker 3": "stall" })) {
    await flag(view, old).dblclick();
    await view.popup.getByLabel("Colour").fill("#00aa55");
    await view.popup.getByLabel("Name").fill(name);
    await view.press("Enter");
  }
  for (const name of ["Marker 1", "Marker 4"]) {
    await flag(view, name).dblclick();
    await view.button("Delete").click();
  }
  await shows(view.page.locator(".marker-lane"), `${MARKUP} stall`);
  await isSaved(view);
  await view.page.close();

  await server.restart();
  const again = await openTimeline(open, server);
  await shows(again.page.locator(".marker-lane"), `${MARKUP} stall`);
  for (const x of [200, 350, 450]) await hasRule(again, x, "#00aa55");
  await flag(again, "stall").press("Enter");
  assert.equal(await again.popup.getByLabel("Name").inputValue(), "stall");
});

test("the list of markers shows, finds, colours and deletes them", async () => {
  const { view } = await openFresh();
  await selectArea(view, 620, 680);
  await view.press("k");
  await view.press("Escape");
  for (const x of [50, 900])
    await view.page.mouse.click(...(await view.pointOn(".marker-lane", x)));
  await shows(view.button("Markers"), "Markers 3");
  await view.button("Markers").click();
  await shows(
    view.popup.getByRole("list"),
    "Marker 2 0.050 000 ms Marker 1 60.00 µs Marker 3 0.900 000 ms",
  );
  await listed(view, "Marker 1").getByLabel("Colour").fill("#112233");
  await hasRule(view, 680, "#112233");
  await listed(view, "Marker 1").getByText("Marker 1").click();
  await shows(view.detail, /^Marker 1 .*Duration 60\.00 µs/);

  await view.zoomTo(400, 600);
  await view.button("Markers").click();
  await listed(view, "Marker 1").getByRole("button", { name: "Go to" }).click();
  await view.views([550, 750]);
  await listed(view, "Marker 1").getByRole("button", { name: "Delete" }).click();
  await shows(view.popup.getByRole("list"), /^Marker 2 [^M]* Marker 3 [^M]*$/);
  await shows(view.detail, /^Click a slice/);
});

test("K sets one marker, however long it is held", async () => {
  const { view } = await openFresh();
  for (let repeats = 0; repeats < 4; repeats++) await view.page.keyboard.down("k");
  await view.page.mouse.click(...(await view.pointOn(".marker-lane", 850)));
  await eventually(async () =>
    assertNear((await flag(view, "Marker 2").boundingBox()).x - 264, 850),
  );
});

test("a marker is saved at the timestamp of its lane, and follows that lane's offsets", async () => {
  const { server, view } = await openFresh({ hash: "#tab=timeline&t.view=0_1000000" }, 2);
  const [stream, thread] = ["rank 1/Ascend Hardware/Stream 1", "rank 1/Python/Thread 2"];
  await view.toggle("rank 1");
  await view.setOffset("rank 0", 200_000);
  await view.setOffset("rank 1", -50_000);
  await view.setOffset("rank 1/Ascend Hardware", 150_000);

  await clickLane(view, 20);
  await view.hover(thread, 150);
  await view.press("k");
  await view.drag(await view.point(stream, 600), await view.point(stream, 650));
  await view.press("k");
  await view.press("Escape");
  // This slice starts at 300 µs.
  await view.click(stream, 250);
  await view.selected.waitFor();
  for (const key of ["m", "k", "Escape"]) await view.press(key);
  await storesNames(server, ["Marker 2", "Marker 1", "Marker 4", "Marker 3"]);
  const microseconds = ({ start_ns }) => Number(BigInt(start_ns) - rawNs(0)) / 1000;
  assertNear((await stored(server)).map(microseconds), [100, 220, 300, 700]);

  const plain = await openTimeline(open, server);
  for (const [number, [drawn, own]] of [
    [20, 220],
    [150, 100],
    [600, 700],
    [200, 300],
  ].entries()) {
    await hasFlagAt(view, `Marker ${number + 1}`, drawn);
    await hasFlagAt(plain, `Marker ${number + 1}`, own);
  }
});

test("a page that shows old markers harms no newer ones", async () => {
  const { server, view } = await openFresh();
  for (const x of [100, 300]) await clickLane(view, x);
  await storesNames(server, ["Marker 1", "Marker 2"]);
  const stale = await openTimeline(open, server);
  await stale.button("Markers").click();
  await listed(stale, "Marker 2").waitFor();

  await flag(view, "Marker 2").dblclick();
  await view.button("Delete").click();
  await showsFlags(view, "Marker 1");
  await clickLane(view, 700);
  await storesNames(server, ["Marker 1", "Marker 3"]);
  await listed(stale, "Marker 2").getByRole("button", { name: "Delete" }).click();
  await hasFlagAt(stale, "Marker 3", 700);

  await flag(view, "Marker 1").dblclick();
  await view.popup.getByLabel("Name").fill("renamed");
  await storesNames(server, ["renamed", "Marker 3"]);
  await listed(stale, "Marker 1").getByLabel("Colour").fill("#112233");
  await eventually(async () => assert.equal((await stored(server))[0].colour, "#112233"));
  await storesNames(server, ["renamed", "Marker 3"]);
});

test("changes made while the connection is cut are saved once it is back", async () => {
  const { server, view } = await openFresh({ mayLog: FAILED_REQUEST });
  for (const x of [100, 300]) await clickLane(view, x);
  await showsFlags(view, "Marker 1 Marker 2");
  await view.page.context().setOffline(true);
  await clickLane(view, 700);
  await flag(view, "Marker 1").dblclick();
  await view.popup.getByLabel("Name").pressSequentially("stall");
  await view.press("Enter");
  await flag(view, "Marker 2").dblclick();
  await view.button("Delete").click();
  await flag(view, "Marker 3").dblclick();
  await view.popup.getByLabel("Name").pressSequentially("new");
  await showsFlags(view, "stall new");
  await shows(view.notice, /not saved yet, so keep this page open/);
  assert.equal(await mayClose(view), false);

  await view.page.context().setOffline(false);
  await isSaved(view);
  await storesNames(server, ["stall", "new"]);
  await view.page.keyboard.type("er");
  await storesNames(server, ["stall", "newer"]);
  await showsFlags(view, "stall newer");
});

test("changes that a restart of the server has cut off are saved at its new address, to the same profile only", async () => {
  const { server, view } = await openFresh({ mayLog: FAILED_REQUEST });
  await clickLane(view, 100);
  await storesNames(server, ["Marker 1"]);
  await server.stop();
  await clickLane(view, 300);
  for (const [old, name] of Object.entries({ "Marker 1": "old", "Marker 2": "new" })) {
    await flag(view, old).dblclick();
    await view.popup.getByLabel("Name").fill(name);
    await view.press("Enter");
  }
  const { args } = server;
  server.args = [writeRanks(folder(), 1)];
  await server.start();
  await shows(view.notice, /not saved yet. To save them, open the server's new address/);
  await isSaved(view);
  const openNewAddress = async () => {
    await view.page.goto(`${server.url}#tab=timeline`);
    await view.settled();
  };
  await openNewAddress();
  await clickLane(view, 500);
  await isSaved(view);
  await storesNames(server, ["Marker 1"]);

  server.args = args;
  await server.restart();
  await openNewAddress();
  await storesNames(server, ["old", "new"]);
});

test("a marker whose answer a proxy has lost is saved once", async () => {
  const { server, view } = await openFresh({ mayLog: FAILED_REQUEST });
  const loseAnswer = async (route) => {
    await route.fetch();
    await route.fulfill({ status: 502 });
  };
  await view.page.route(/markers\/save/, loseAnswer, { times: 1 });
  await clickLane(view, 100);
  await storesNames(server, ["Marker 1"]);
  await isSaved(view);
  await storesNames(server, ["Marker 1"]);
  await showsFlags(view, "Marker 1");
});

test("Clear asks first, and can be undone", async () => {
  const { server, view } = await openFresh();
  for (const x of [100, 300]) await clickLane(view, x);
  await storesNames(server, ["Marker 1", "Marker 2"]);
  const before = await stored(server);
  await view.button("Markers").click();
  await view.button("Clear").click();
  await shows(view.popup.getByRole("alert"), "Delete 2 markers?");
  await view.button("Cancel").click();
  await view.button("Clear").click();
  assert.deepEqual(await stored(server), before);
  await view.button("Delete all").click();
  await shows(view.popup, /^No markers yet/);
  await storesNames(server, []);
  await shows(view.page.locator(":focus"), "Restore 2 deleted markers");
  await view.press("Escape");
  await clickLane(view, 500);
  await view.button("Markers").click();
  await view.button("Restore 2 deleted markers").click();
  await shows(view.page.locator(":focus"), "Clear");
  await storesNames(server, ["Marker 1", "Marker 2", "Marker 3"]);
  assert.deepEqual((await stored(server)).slice(0, 2), before);
});

test("two pages do not give their markers the same number", async () => {
  const { server, view } = await openFresh();
  const other = await openTimeline(open, server);
  await clickLane(view, 100);
  await storesNames(server, ["Marker 1"]);
  await clickLane(other, 300);
  await storesNames(server, ["Marker 1", "Marker 2"]);
  await showsFlags(other, "Marker 1 Marker 2");
});

test("the markers of a profile are found after it was moved", async () => {
  const { server, view } = await openFresh();
  await clickLane(view, 100);
  await storesNames(server, ["Marker 1"]);
  await view.page.close();
  await server.stop();
  const [path] = server.args;
  server.args = [`${path}-moved`];
  renameSync(path, server.args[0]);
  await server.start();
  await hasFlagAt(await openTimeline(open, server), "Marker 1", 100);
});
