import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { writeFiles } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";
import { openTimeline } from "./support/viewer-timeline.mjs";
import { rankTrace, writeHostedRank, writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();
let server;
before(async () => {
  server = await serve(writeRanks(folder(), 4));
});

const RANKS = /^rank \d+$/;
const GROUP = "Group group_name_0 Communication";
const pins = (view, ...paths) =>
  view.lists(
    paths.map((path) => `pinned:${path}`),
    /^pinned/,
  );

test("the rank filter and the units filter work alone and together", async () => {
  const view = await openTimeline(open, server);
  await view.lists(["rank 0", "rank 1", "rank 2", "rank 3"], RANKS);
  await view.tick("Rank Filter", "rank 1", "rank 3");
  await view.lists(["rank 1", "rank 3"], RANKS);
  await view.tick("Units Filter", "Overlap Analysis");
  const overlap = ["", "/Computing", "/Communication", "/Free"];
  const of = (rank) => [rank, ...overlap.map((end) => `${rank}/Overlap Analysis${end}`)];
  await view.lists(["rank 1", "rank 3"].flatMap(of));
  await view.button("Rank Filter").click();
  await view.button("Untick all").click();
  await view.lists(["rank 0", "rank 1", "rank 2", "rank 3"].flatMap(of));
  await view.tick("Units Filter", "Overlap Analysis", "Stream 2");
  await view.lists(
    ["rank 2", "rank 2/Ascend Hardware", "rank 2/Ascend Hardware/Stream 2"],
    /^rank 2/,
  );
});

test("pinned lanes name their ranks, stay in view, and are dragged into order", async () => {
  const view = await openTimeline(open, server, { viewport: { width: 1264, height: 800 } });
  for (const lane of ["Stream 1", "CANN", "rank 1"]) await view.pressBeside(lane, "Pin");
  await pins(view, "rank 0/Stream 1", "rank 0/CANN", "rank 1");
  await view.choose("Expand all", "Stream 1", 10);
  await view.toggle("pinned:rank 0/CANN", "pinned:rank 1");
  const place = await view.point("pinned:rank 0/Stream 1", 0);
  await view.hover("Stream 2", 10);
  await view.scrollToEnd();
  await view.lane("rank 3/Overlap Analysis");
  assert.deepEqual(await view.point("pinned:rank 0/Stream 1", 0), place);
  await view.draws("pinned:rank 0/Stream 1", [300, 400, 500, 540, 550, 580]);

  const name = (lane) => view.point(`pinned:${lane}`, -180);
  await view.drag(await name("rank 1"), await name("rank 0/Stream 1"));
  await pins(view, "rank 1", "rank 0/Stream 1", "rank 0/CANN");
  await view.choose("Move down", "pinned:rank 0/Stream 1");
  await pins(view, "rank 1", "rank 0/CANN", "rank 0/Stream 1");
  await view.pressBeside("pinned:rank 0/CANN", "Unpin");
  await pins(view, "rank 1", "rank 0/Stream 1");
});

test("of pinned lanes within each other only the outermost is dragged", async () => {
  const view = await openTimeline(open, server);
  for (const lane of ["Thread 3", "CANN", "rank 0", "rank 1"]) {
    if (lane === "Thread 3") await view.toggle("CANN");
    await view.pressBeside(lane, "Pin");
  }
  const nested = ["rank 0", "rank 0/CANN", "rank 0/CANN/Thread 3"];
  await pins(view, ...nested, "rank 1");
  const name = (lane) => view.point(`pinned:${lane}`, -150);
  await view.drag(await name(nested[2]), await name("rank 1"));
  await view.drag(await name(nested[1]), await name("rank 1"));
  await pins(view, ...nested, "rank 1");
  await view.drag(await name("rank 0"), await name("rank 1"));
  await pins(view, "rank 1", ...nested);
});

test("a group, or all lanes of a name, are pinned on all ranks and unpinned", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Pin (Same Group group_name_0)", GROUP);
  await pins(view, `rank 0/${GROUP}`, `rank 1/${GROUP}`);
  await view.draws(`pinned:rank 1/${GROUP}`, [610, 800]);
  await view.choose("Pin (Same Name Stream 2)", "Stream 2");
  await view.lane("pinned:rank 3/Stream 2");
  await view.choose("Unpin (Same Group group_name_0)", `pinned:rank 1/${GROUP}`);
  await pins(view, ...[0, 1, 2, 3].map((rank) => `rank ${rank}/Stream 2`));
  await view.choose("Unpin (all)", "pinned:rank 2/Stream 2");
  await pins(view);
});

test("lanes are hidden and restored, and all are expanded or collapsed", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Hide", "Computing");
  await view.choose("Hide", "Free");
  const overlap = (...ends) => ends.map((end) => `rank 0/Overlap Analysis/${end}`);
  await view.lists(overlap("Communication", "2 hidden"), /Analysis\//);
  await view.button("2 hidden").click();
  await view.lists(overlap("Computing", "Communication", "Free"), /Analysis\//);
  await view.drag(await view.point("Stream 1", 10), await view.point("Stream 2", 40));
  await view.choose("Hide selected lanes", "Stream 1");
  await view.lists(["rank 0/Ascend Hardware/2 hidden"], /Hardware\//);
  await view.choose("Collapse all", "Free");
  await view.lists(["rank 0", "rank 1", "rank 2", "rank 3"]);
  await view.button("More").click();
  await view.item("Expand all").click();
  await view.lane("rank 1/CANN/Thread 3");
});

test("hiding Python call stacks closes their rows and keeps the selection", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Hide Python call stacks", "Thread 1", 200, 2);
  await eventually(async () => {
    assert.equal((await (await view.lane("Thread 1")).boundingBox()).height, 2 * 18);
  });
  await shows(view.selected, "aten::linear");
  await view.press(".");
  await shows(view.selected, "aten::gelu");
  await view.press("Escape");
  await view.draws("Thread 1", [100, 300, 400, 450], { depth: 1 });
  await view.choose("Show Python call stacks", "Thread 1");
  await view.draws("Thread 1", [90, 310, 400, 450], { depth: 1 });
});

test("a slice's menu copies its name", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Copy name", "Stream 1", 350);
  const copied = () => view.page.evaluate(() => navigator.clipboard.readText());
  await eventually(async () => assert.equal(await copied(), "MatMul"));
});

test("a lane's menu lists its slices in Events View", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Show in Events View", "Stream 1");
  const events = view.page.getByRole("tabpanel", { name: "Events View" });
  await shows(events, /rank 0 \/ Ascend Hardware \/ Stream 1.*MatMul.*Gelu.*Cast/);
});

test("every trace under a folder is a rank", async () => {
  const files = { "a/b/trace_view.json": rankTrace(), "c/msprof_20250109164754.json": rankTrace() };
  const view = await openTimeline(open, await serve(writeFiles(folder(), files)));
  await view.choose("Collapse all", "Free");
  await view.lists(["b/trace_view.json", "c/msprof_20250109164754.json"]);
});

test("ranks of databases are under their hosts, by their number there, each process with an offset", async () => {
  const path = folder();
  for (const [rank, [hostUid, device]] of [
    [11, 5],
    [11, 2],
    [22, 0],
  ].entries())
    writeHostedRank(path, { rank, device, hostName: "ubuntu", hostUid });
  const view = await openTimeline(open, await serve(path));
  const [first, second] = ["ubuntu 11", "ubuntu 22"];
  await view.lists(
    [
      first,
      `${first}/Host`,
      `${first}/rank 1`,
      `${first}/rank 0`,
      second,
      `${second}/Host`,
      `${second}/rank 2`,
    ],
    /^[^/]*(\/[^/]*)?$/,
  );
  await shows(await view.lane("rank 1"), /^rank 1 NPU 2/);
  await view.draws(`${first}/rank 0`, [400, 600]);
  await view.setOffset("Host/rank 0/Python", 300_000);
  await view.draws("Host/rank 0/Python", [0, 700]);
  await view.setOffset("rank 1/Ascend Hardware", 100_000);
  await view.draws("rank 1/Ascend Hardware/Stream 2", [300, 500]);
  await view.toggle(first);
  await view.lists([first], /^ubuntu 11/);
});

test("a rank whose heading has scrolled away is named above its lanes", async () => {
  const view = await openTimeline(open, server, { hash: "#tab=timeline&t.all=open" });
  const whereabouts = view.page.locator(".scrolled-out-heading");
  assert.equal(await whereabouts.count(), 0);
  const stream = await view.lane("rank 1/Ascend Hardware/Stream 1");
  const top = await stream.evaluate((row) => row.offsetTop);
  await view.page.locator(".lane-pane.main").evaluate((pane, top) => pane.scrollTo(0, top), top);
  await shows(whereabouts.locator("span"), "rank 1 / Ascend Hardware");
});

test("System View is about the rank of the selected area", async () => {
  const view = await openTimeline(open, server);
  await view.drag(await view.point("rank 2", 100), await view.point("rank 2", 400));
  await view.page.getByRole("tab", { name: "System View" }).click();
  await shows(view.page.getByLabel("Rank ID").locator("option:checked"), "rank 2");
});
