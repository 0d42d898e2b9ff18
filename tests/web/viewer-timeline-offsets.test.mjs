import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { useViewer } from "./support/viewer.mjs";
import { openTimeline } from "./support/viewer-timeline.mjs";
import { writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();
const MINUTES_US = 180e6;
const GROUP = "Group group_name_0 Communication";
const STREAM = [300, 400, 500, 540, 550, 580];
const moved = (pixels, by) => pixels.map((x) => x + by);
let server;

// The clock of rank 1 is 100 µs ahead, and those of ranks 2 and 3 are minutes ahead.
before(async () => {
  server = await serve(writeRanks(folder(), 4, (rank) => [0, 100, MINUTES_US, MINUTES_US][rank]));
});

/** On the first 1,000 µs, with ranks 0 and 1 expanded. */
async function openPair() {
  const view = await openTimeline(open, server, { hash: "#tab=timeline&t.view=0_1000000" });
  await view.toggle("rank 1");
  return view;
}

test("sets of ranks start at 0 until their default offsets are recovered", async () => {
  const view = await openPair();
  await view.choose("Collapse all", "Free");
  await view.draws("rank 0", [0, 1000]);
  await view.draws("rank 1", [100, 1000]);
  await view.draws("rank 2", [0, 1000]);
  await view.pressBeside("rank 2", "Offset");
  assert.equal(await view.popup.getByRole("textbox").inputValue(), "180000000000");
  await view.press("Escape");
  await view.page.locator(".ruler").click({ button: "right" });
  await view.item("Recover ranks default offset").click();
  await shows(view.span, "180.0 s");
  await view.draws("rank 2", [999, 1000], { least: 1 });
  await view.pressBeside("rank 2", "Offset");
  assert.equal(await view.popup.getByRole("textbox").inputValue(), "0");
});

test("an offset moves a rank left or right, or a process alone, and aligns to the start", async () => {
  const view = await openPair();
  const field = view.page.getByLabel("Timestamp Offset(ns)");
  await view.setOffset("rank 0", 200_000);
  await view.draws("rank 0/Ascend Hardware/Stream 1", moved(STREAM, -200));
  await view.setOffset("rank 0", "-50,000");
  await view.draws("rank 0/Ascend Hardware/Stream 1", moved(STREAM, 50));
  await view.setOffset("rank 0/Ascend Hardware", 150_000);
  await view.draws("rank 0/Ascend Hardware/Stream 1", moved(STREAM, -100));
  await view.draws(GROUP, [650, 850]);
  await shows(await view.lane("rank 0/Ascend Hardware"), /\+150\.0 µs/);

  await view.setOffset("rank 1", "soon");
  await shows(view.popup, /whole number/);
  await view.button("Align to Start").click();
  await eventually(async () => assert.equal(await field.inputValue(), "100000"));
  await view.draws("rank 1/Ascend Hardware/Stream 1", moved(STREAM, 100));
  await view.press("Enter");
  await view.draws("rank 1/Ascend Hardware/Stream 1", STREAM);
});

test("L and R align a slice and its device with the base slice", async () => {
  const view = await openPair();
  const baseTag = async () => view.inkNear(await view.point("Thread 2", 690), "--accent");
  const stream = "rank 1/Ascend Hardware/Stream 1";
  await view.choose("Set base slice", "Thread 2", 750);
  await view.click("Thread 1", 420, 1);
  await shows(view.selected, "aten::gelu");
  assert.ok((await baseTag()) > 20);
  await view.press("l");
  await shows(view.notice, /another process/);
  await view.draws("Thread 1", [100, 300], { depth: 2, y: 14 });

  await view.click(stream, 620);
  await shows(view.selected, "Gelu");
  await view.press("l");
  await shows(view.detail, /Start 0\.700 000 ms/);
  await view.draws(`rank 1/Communication/${GROUP}`, [810, 1000], { y: 15 });
  await view.draws("rank 1/Python/Thread 2", [800, 900], { y: 15 });
  await view.press("r");
  await shows(view.detail, /Start 0\.760 000 ms/);

  await view.choose("Clear base slice", "Free", 10);
  await eventually(async () => assert.equal(await baseTag(), 0));
  await view.choose("Set base slice", stream, 780);
  await view.choose("Recover ranks default offset", "Free", 10);
  await shows(view.detail, /Start 0\.600 000 ms/);
  await view.openMenu("Free", 10);
  assert.equal(await view.item("Clear base slice").count(), 0);
});

test("other ranks are aligned on a selected operator", async () => {
  const view = await openPair();
  await view.choose("Align other ranks on its start", GROUP, 700);
  await view.draws(`rank 1/Communication/${GROUP}`, [600, 790]);
  await shows(view.notice, /^Aligned \d ranks? on hcom_allReduce/);
  await view.choose("Align other ranks on its end", GROUP, 700);
  await view.draws(`rank 1/Communication/${GROUP}`, [610, 800]);
});

test("one action aligns the clocks by the ends of collectives, also minutes apart", async () => {
  const apart = await serve(writeRanks(folder(), 2, (rank) => rank * MINUTES_US));
  const view = await openTimeline(open, apart, { hash: "#tab=timeline&t.aligned=no" });
  await view.toggle("rank 1");
  await shows(view.span, "180.0 s");
  await view.button("Align clocks").click();
  await shows(view.notice, "Aligned 2 ranks. Clocks differed by up to 180.0 s.");
  await view.draws(`rank 1/Communication/${GROUP}`, [610, 800]);
});
