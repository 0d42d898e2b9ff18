import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { Trace, writeFiles } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";
import { assertNear, openTimeline } from "./support/viewer-timeline.mjs";
import { MARKUP, writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();
let server;
before(async () => {
  server = await serve(writeRanks(folder(), 1));
});

const variable = (view, name) =>
  view.canvas.evaluate((canvas, name) => getComputedStyle(canvas).getPropertyValue(name), name);

test("one rank opens with its main processes expanded and its counters folded below", async () => {
  const view = await openTimeline(open, server, {
    hash: "#tab=timeline",
    viewport: { width: 1280, height: 720 },
  });
  const lanes = {
    Python: ["Thread 1", "Thread 2"],
    CANN: [],
    "Ascend Hardware": ["Stream 1", "Stream 2"],
    Communication: ["Group group_name_0 Communication"],
    "Overlap Analysis": ["Computing", "Communication", "Free"],
    "AI Core Freq": [],
  };
  const paths = Object.entries(lanes).flatMap(([name, of]) => [
    name,
    ...of.map((n) => `${name}/${n}`),
  ]);
  await view.lists(["rank 0", ...paths.map((path) => `rank 0/${path}`)]);
  assert.equal((await (await view.lane("Stream 1")).boundingBox()).height, 18);
  assert.equal((await (await view.lane("Thread 1")).boundingBox()).height, 3 * 18);
  await shows(view.page.locator(".ruler"), /^0\.0 ms 0\.1 ms 0\.2 ms/);
  const size = await view.page.locator("html").evaluate((e) => [e.scrollWidth, e.scrollHeight]);
  assert.deepEqual(size, [1280, 720]);
});

test("slices are drawn where they are, in the colour of their name, and none vanishes", async () => {
  const view = await openTimeline(open, server);
  await view.draws("Stream 1", [300, 400, 500, 540, 550, 580]);
  await view.draws("Thread 1", [100, 300], { depth: 2 });
  await view.draws("Stream 2", [50, 150, 650, 651, 850, 950], { least: 1 });
  const matMul = await view.colourAt("Stream 1", 390);
  assert.equal(await view.colourAt("Stream 2", 140), matMul);
  assert.notEqual(await view.colourAt("Stream 1", 535), matMul);
  for (const [lane, x] of Object.entries({ Computing: 570, Communication: 790, Free: 845 })) {
    const colour = await variable(view, `--${lane.toLowerCase()}`);
    assert.equal(await view.colourAt(`Overlap Analysis/${lane}`, x), colour);
  }
});

test("a collapsed thread is a thumbnail, and a collapsed process or rank is grey", async () => {
  const view = await openTimeline(open, server);
  await view.toggle("Thread 1", "Ascend Hardware");
  assert.equal((await (await view.lane("Thread 1")).boundingBox()).height, 18);
  await view.draws("Thread 1", [0, 1000], { y: 2 });
  await view.draws("Thread 1", [90, 310, 400, 450], { y: 8 });
  await view.draws("Thread 1", [100, 300], { y: 14 });
  await view.draws("Ascend Hardware", [50, 150, 300, 400, 500, 540, 550, 580, 850, 950]);
  const grey = (await view.line("Ascend Hardware", 8))[350].match(/\w\w/g);
  const channels = grey.map((digits) => Number.parseInt(digits, 16));
  assert.ok(Math.max(...channels) - Math.min(...channels) < 16);
  await view.click("Ascend Hardware", 350);
  await view.lane("Stream 1");
  await view.toggle("rank 0");
  await view.draws("rank 0", [0, 1000]);
});

test("counters are bars that lose no peak, and feed no preview", async () => {
  const view = await openTimeline(open, server);
  await view.draws("AI Core Freq", []);
  await view.toggle("AI Core Freq");
  await view.draws("MHz", [0, 1000], { y: 30 });
  await view.draws("MHz", [500, 750, 880, 881], { y: 8, least: 1 });
  await shows(await view.lane("MHz"), /900 to 1800$/);
  await view.hover("MHz", 600);
  await shows(view.page.getByRole("tooltip"), /^1,800 .*MHz$/);
});

test("hovering gives name and duration, as text, and a rank's folder", async () => {
  const view = await openTimeline(open, server);
  await view.hover("Stream 1", 350);
  await shows(view.page.getByRole("tooltip"), "100.0 µs MatMul");
  await view.hover("Stream 2", 652);
  await shows(view.page.getByRole("tooltip"), "1 ns Tiny");
  await view.hover("Stream 2", 900);
  await shows(view.page.getByRole("tooltip"), `100.0 µs ${MARKUP}`);
  assert.equal(await view.page.locator("img").count(), 0);
  const name = (await view.lane("rank 0")).locator(".lane-name");
  assert.match(await name.getAttribute("title"), /\/worker_1000_\d+_ascend_pt$/);
});

test("the label of a long slice stays in view", async () => {
  const view = await openTimeline(open, server);
  await view.zoomTo(600, 700);
  await view.views([600, 700]);
  const line = await view.line("Thread 1", 9);
  assert.ok(new Set(line.slice(0, 100)).size > 2);
  assert.equal(new Set(line.slice(200, 900)).size, 1);
});

test("a search highlights its hits, also in previews, and dims the rest", async () => {
  const view = await openTimeline(open, server);
  const [plain, hit] = [await view.colourAt("Stream 1", 535), await variable(view, "--warn-mark")];
  await view.toggle("Ascend Hardware");
  await view.press("/");
  await view.page.keyboard.type("matmul");
  await eventually(async () => assert.equal((await view.line("Ascend Hardware", 8))[350], hit));
  await view.press("Enter");
  await shows(view.selected, "MatMul");
  await eventually(async () => assert.equal(await view.colourAt("Stream 1", 390), hit));
  const dimmed = await view.colourAt("Stream 1", 535);
  assert.ok(![plain, hit, ""].includes(dimmed));
  assert.equal(await view.colourAt("Thread 2", 790), dimmed);
});

test("the canvas has a pixel for each of the screen's, and follows the theme", async () => {
  const view = await openTimeline(open, server, { scale: 1.5, theme: "dark" });
  assert.equal(await view.canvas.evaluate(({ width }) => width), 1500);
  await view.draws("Stream 1", [450, 600, 750, 810, 825, 870]);
  assert.equal(new Set((await view.line("Stream 1", 2)).slice(440, 610)).size, 2);
  const dark = await view.colourAt("Free", 1260);
  await view.page.emulateMedia({ colorScheme: "light" });
  await eventually(async () => assert.notEqual(await view.colourAt("Free", 1260), dark));
  assert.equal(await view.colourAt("Free", 1260), await variable(view, "--free"));
});

test("the column of names is resized by dragging and by keys", async () => {
  const view = await openTimeline(open, server);
  await view.drag([262, 400], [442, 400]);
  await view.page.getByRole("separator", { name: "Width of the names" }).press("ArrowRight");
  await view.draws("Stream 1", [240, 320, 400, 432, 440, 464]);
  assertNear((await view.canvas.boundingBox()).x, 464, 0);
});

test("slices that overlap without nesting all show, and a click picks one out of a run", async () => {
  const trace = new Trace();
  const process = trace.process("Model");
  const [crossing, dense] = [process.thread("Crossing"), process.thread("Dense")];
  crossing.slice("early", 0, 600);
  crossing.slice("late", 400, 600);
  for (let at = 0; at < 20_000; at++) dense.slice(`op${at}`, 200 + at / 100, 0.005);
  const view = await openTimeline(
    open,
    await serve(writeFiles(folder(), { "trace_view.json": trace })),
  );
  await view.draws("Crossing", [0, 600]);
  await view.draws("Crossing", [400, 1000], { depth: 1 });
  await view.draws("Dense", [200, 400]);
  await view.hover("Dense", 300);
  await shows(view.page.getByRole("tooltip"), /\d+ slices/);
  await view.click("Dense", 300);
  await shows(view.selected, "op10000");
  const measures = await view.page.evaluate(() => performance.getEntriesByName("redraw").length);
  assert.ok(measures > 0);
});

test("panning and zooming do not wait for the server", async () => {
  const view = await openTimeline(open, server);
  await view.page.route("**/api/v1/viewport*", () => {});
  // The picture never completes, so the test cannot wait for that.
  view.settled = async () => {};
  await view.zoomTo(250, 750);
  await view.draws("Stream 1", [100, 300, 500, 580, 600, 660]);
  await view.drag(await view.point("Stream 1", 700), await view.point("Stream 1", 800), "Shift");
  await view.draws("Stream 1", [200, 400, 600, 680, 700, 760]);
});
