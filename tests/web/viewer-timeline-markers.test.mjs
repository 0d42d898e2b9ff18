import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { useViewer } from "./support/viewer.mjs";
import { assertNear, openTimeline } from "./support/viewer-timeline.mjs";
import { MARKUP, writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();

async function openFresh() {
  const server = await serve(writeRanks(folder(), 1));
  return { server, view: await openTimeline(open, server) };
}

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
  const listed = (name) => view.popup.getByRole("listitem").filter({ hasText: name });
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
  await listed("Marker 1").getByLabel("Colour").fill("#112233");
  await hasRule(view, 680, "#112233");
  await listed("Marker 1").getByText("Marker 1").click();
  await shows(view.detail, /^Marker 1 .*Duration 60\.00 µs/);

  await view.zoomTo(400, 600);
  await view.button("Markers").click();
  await listed("Marker 1").getByRole("button", { name: "Go to" }).click();
  await view.views([550, 750]);
  await listed("Marker 1").getByRole("button", { name: "Delete" }).click();
  await shows(view.popup.getByRole("list"), /^Marker 2 [^M]* Marker 3 [^M]*$/);
  await shows(view.detail, /^Click a slice/);
  await view.button("Clear").click();
  await shows(view.popup, /^No markers yet/);
});

test("K sets one marker, however long it is held", async () => {
  const { view } = await openFresh();
  for (let repeats = 0; repeats < 4; repeats++) await view.page.keyboard.down("k");
  await view.page.mouse.click(...(await view.pointOn(".marker-lane", 850)));
  await eventually(async () =>
    assertNear((await flag(view, "Marker 2").boundingBox()).x - 264, 850),
  );
});
