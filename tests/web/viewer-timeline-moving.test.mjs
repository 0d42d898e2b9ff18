import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { useViewer } from "./support/viewer.mjs";
import { assertNear, openTimeline } from "./support/viewer-timeline.mjs";
import { writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();
let server;
before(async () => {
  server = await serve(writeRanks(folder(), 2));
});

async function holdUntil(view, key, isThere) {
  await view.page.keyboard.down(key);
  await eventually(async () => assert.ok(await isThere()));
  await view.page.keyboard.up(key);
}

test("W and S zoom about the pointer for as long as they are held, down to 1 ns", async () => {
  const view = await openTimeline(open, server);
  await view.hover("Stream 1", 300);
  await holdUntil(view, "w", async () => (await view.span.innerText()) === "1 ns");
  await view.views([300, 300]);
  await view.draws("Stream 1", [300, 1000]);
  await view.press("Control+0");
  await shows(view.span, "1.00 ms");
  await view.zoomTo(400, 600);
  await holdUntil(view, "s", async () => (await view.span.innerText()) === "1.00 ms");
});

test("A, D and the arrows pan and scroll", async () => {
  const view = await openTimeline(open, server, { viewport: { width: 1264, height: 500 } });
  await view.zoomTo(200, 800);
  const pans = { d: [400, 1000], a: [0, 600], ArrowRight: [400, 1000], ArrowLeft: [0, 600] };
  for (const [key, range] of Object.entries(pans)) {
    await holdUntil(view, key, async () => Math.abs((await view.range())[0] - range[0]) < 0.01);
    await view.views(range);
  }
  await holdUntil(view, "ArrowDown", () => view.page.getByText("rank 1").first().isVisible());
  await holdUntil(view, "ArrowUp", () => view.page.getByText("rank 0").first().isVisible());
});

test("the wheel, drags and buttons zoom and pan, and Backspace undoes each", async () => {
  const view = await openTimeline(open, server);
  const { mouse, keyboard } = view.page;
  const at = (x) => view.point("Stream 1", x);
  await view.drag(await at(200), await at(600), "Alt");
  await view.views([200, 600]);
  await shows(view.span, "400.0 µs");
  const seen = [await view.range()];
  for (const modifier of ["Control", "Shift", "Meta"]) {
    await view.drag(await at(750), await at(500), modifier);
    await view.views(seen.at(-1).map((time) => time + 100));
    seen.push(await view.range());
  }
  await view.button("Zoom in").click();
  await view.views([600, 800]);
  seen.push(await view.range());
  await view.hover("Stream 1", 0);
  await keyboard.down("Control");
  await mouse.wheel(0, -231);
  await keyboard.up("Control");
  await view.views([600, 700]);
  for (const range of [...seen.reverse(), [0, 1000]]) {
    await view.press("Backspace");
    await view.views(range);
  }
});

test("the overview shows the device's activity, and its window is dragged and resized", async () => {
  const view = await openTimeline(open, server);
  const filledAt = (y) =>
    view.page.locator(".overview canvas").evaluate((canvas, y) => {
      const { data } = canvas.getContext("2d").getImageData(0, y, canvas.width, 1);
      const alphas = [...data.filter((_, at) => at % 4 === 3)];
      return [alphas.indexOf(255), alphas.lastIndexOf(255)];
    }, y);
  await eventually(async () => assertNear(await filledAt(24), [300, 580]));
  assertNear(await filledAt(34), [600, 800]);
  const at = (x) => view.pointOn(".overview", x, 0.25);
  await view.drag(await at(100), await at(300));
  await view.views([100, 300]);
  await view.drag(await at(200), await at(600));
  await view.views([500, 700]);
  await view.drag(await at(701), await at(900));
  await view.views([500, 900]);
  await view.page.mouse.click(...(await at(300)));
  await view.views([100, 500]);
});

test("F centres the selection and then fits it; comma and full stop step; Esc clears", async () => {
  const view = await openTimeline(open, server);
  await view.zoomTo(0, 400);
  await view.click("Stream 1", 800);
  await shows(view.selected, "MatMul");
  await view.press("f");
  await view.views([150, 550]);
  await view.press("f");
  await view.views([294, 406]);
  for (const [key, name] of [".Gelu", ".Cast", ",Gelu"].map((text) => [text[0], text.slice(1)])) {
    await view.press(key);
    await shows(view.selected, name);
  }
  await view.press("Shift+Z");
  await view.views([498, 542]);
  await view.press("Escape");
  await shows(view.detail, /^Click a slice/);
});

test("a slice's menu fits it to the screen, and M selects its range", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Fit to screen", "Thread 2", 750);
  await view.views([694, 806]);
  await view.press("m");
  await shows(view.page.locator(".measure-text"), "100.0 µs");
  await shows(view.page.getByRole("tabpanel"), /hcom_allReduce/);
});

test("an area is a time and lanes, across ranks, with edges that can be dragged", async () => {
  const view = await openTimeline(open, server);
  const list = view.page.getByRole("tabpanel", { name: "Slice List" });
  const listed = async () =>
    (await list.innerText()).match(/MatMul|Gelu|Cast|Computing|aten::\w+/g);
  await view.drag(await view.point("Stream 1", 350), await view.point("Stream 2", 520));
  await shows(view.page.locator(".measure-text"), "170.0 µs");
  await eventually(async () => assert.deepEqual(await listed(), ["MatMul", "Gelu"]));
  assert.ok((await view.inkNear(await view.point("Stream 2", 450), "--accent")) > 80);
  assert.equal(await view.inkNear(await view.point("Thread 2", 450), "--accent"), 0);

  await view.drag(await view.point("Thread 2", 520), await view.point("Thread 2", 560));
  await shows(view.page.locator(".measure-text"), "210.0 µs");
  await eventually(async () => assert.deepEqual(await listed(), ["MatMul", "Gelu", "Cast"]));

  await view.drag(await view.point("Free", 410), await view.point("rank 1", 440));
  await eventually(async () =>
    assert.deepEqual((await listed())?.sort(), ["Computing", "aten::gelu"]),
  );
});

test("a slice is selected, and its menu used, by the keyboard alone", async () => {
  const view = await openTimeline(open, server);
  await (await view.lane("Stream 1")).locator(".lane-name").focus();
  await view.press(".");
  await shows(view.selected, "MatMul");
  await view.press("x");
  await view.item("Set base slice").waitFor();
  await view.press("ArrowDown");
  await view.press("Enter");
  await shows(view.page.locator(".measure-text"), "100.0 µs");
  await (await view.lane("Free")).locator(".lane-name").press("Shift+F10");
  await shows(view.page.locator("[role=menuitem]:focus"), "Pin");
  await view.press("Enter");
  await view.lists(["pinned:rank 0/Free"], /^pinned/);
});

test("a reload shows the same range, filters, folds, pins, offsets and selection", async () => {
  const view = await openTimeline(open, server);
  await view.pressBeside("Thread 2", "Pin");
  await view.tick("Rank Filter", "rank 1");
  await view.tick("Units Filter", "Ascend Hardware", "Python");
  await view.toggle("Python");
  await view.choose("Hide", "Stream 2");
  await view.setOffset("Ascend Hardware", 100_000);
  await view.choose("Set base slice", "Stream 1", 250);
  await view.click("Stream 1", 420);
  await view.zoomTo(0, 500);
  await view.reloadWith(/(?=.*t\.view=0_5)(?=.*t\.slice=[\d.]+500000)/);

  const hardware = ["", "/Stream 1", "/1 hidden"].map((end) => `rank 1/Ascend Hardware${end}`);
  await view.lists(["pinned:rank 0/Thread 2", "rank 1", "rank 1/Python", ...hardware]);
  await shows(view.selected, "Gelu");
  await shows(view.span, "500.0 µs");
  await view.hover("Stream 1", 410);
  await shows(view.page.getByRole("tooltip"), /MatMul/);
  assert.ok((await view.inkNear(await view.point("Stream 1", 390), "--accent")) > 20);

  await view.drag(await view.point("Stream 1", 100), await view.point("Stream 1", 500));
  await view.reloadWith(/t\.area=50000_250000/);
  await shows(view.page.locator(".measure-text"), "200.0 µs");
  assertNear((await view.page.locator(".measure").boundingBox()).x, 364);
});

test("the list of keys has the timeline's, with Cmd on a Mac", async () => {
  const view = await openTimeline(open, server);
  await view.page.addInitScript(() => {
    Object.defineProperty(navigator, "platform", { value: "MacIntel" });
  });
  await view.reloadWith(/tab=timeline/);
  await view.press("?");
  await shows(
    view.page.locator(".sheet"),
    /Zoom in, out W S.*Cmd\+wheel.*Reset zoom Cmd\+0.*Cmd\+Enter/,
  );
  await view.press("Escape");
  await view.zoomTo(100, 200);
  await view.press("Meta+0");
  await view.views([0, 1000]);
});
