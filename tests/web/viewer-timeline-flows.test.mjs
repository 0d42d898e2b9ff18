import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, shows } from "./support/browser.mjs";
import { stamp, Trace, writeFiles } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";
import { openTimeline } from "./support/viewer-timeline.mjs";
import { writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();
let server;
before(async () => {
  server = await serve(writeRanks(folder(), 1));
});

/** Whether an arrowhead points at pixel `x` of a lane. */
function hasArrow(view, lane, x, expected = true) {
  return eventually(async () => {
    const ink = await view.inkNear(await view.point(lane, x - 6), "--text", 3);
    assert.equal(ink > 4, expected, `${ink} pixels before ${x} of ${lane}`);
  });
}

test("a click draws a slice's flows, until both of their processes are collapsed", async () => {
  const view = await openTimeline(open, server);
  await hasArrow(view, "Stream 1", 500, false);
  await view.click("Thread 1", 420, 1);
  await hasArrow(view, "Stream 1", 500);
  await hasArrow(view, "Stream 1", 300, false);
  await view.toggle("Ascend Hardware");
  await hasArrow(view, "Ascend Hardware", 500);
  await view.toggle("Python");
  await hasArrow(view, "Ascend Hardware", 500, false);
  await view.toggle("Ascend Hardware");
  await hasArrow(view, "Stream 1", 500);
  await view.pressBeside("Stream 1", "Pin");
  await hasArrow(view, "pinned:rank 0/Stream 1", 500);
});

test("a later operator of a batch shows the flow to the first", async () => {
  const view = await openTimeline(open, server);
  await view.click("Stream 1", 565);
  await shows(view.selected, "Cast");
  await hasArrow(view, "Stream 1", 500);
  await view.press("[");
  await shows(view.selected, "aten::gelu");
});

test("keys and the menu go to the other end of a flow, and expand its lane", async () => {
  const view = await openTimeline(open, server);
  await view.choose("Go to flow start: Node@launch", "Stream 1", 350);
  await shows(view.selected, "Node@launch");
  await view.lane("CANN/Thread 3");
  await shows(view.detail, /Flows/);
  await view.press("]");
  await shows(view.selected, "MatMul");
});

test("the types that were collected are listed, searched and drawn while a layer is expanded", async () => {
  const view = await openTimeline(open, server);
  const list = view.popup.locator(".chooser-list");
  await view.button("Flows").click();
  await shows(list, "HostToDevice 1 async_npu 2 fwdbwd 1");
  await view.page.keyboard.type("NPU");
  await shows(list, "async_npu 2");
  await list.getByRole("checkbox").click();
  await view.press("Escape");
  await hasArrow(view, "Stream 1", 300);
  await hasArrow(view, "Stream 1", 500);
  await hasArrow(view, "Thread 2", 700, false);
  await view.tick("Flows", "fwdbwd");
  await hasArrow(view, "Thread 2", 700);
  await view.toggle("Python", "Ascend Hardware");
  await hasArrow(view, "Ascend Hardware", 500, false);
  await view.reloadWith(/t\.flows=async_npu%0Afwdbwd/);
  await shows(view.button("Flows"), "Flows 2");
});

test("a dozen types are drawn at once, from inside a slice and to several ends", async () => {
  const trace = new Trace();
  const host = trace.process("Python").thread("Host").slice("run", 0, 1000);
  const stream = trace.process("Ascend Hardware", { device: 0 }).thread("Stream");
  const known = ["HostToDevice", "async_npu", "async_task_queue", "fwdbwd", "MsTx"];
  const types = [...known, ..."abcdefg"];
  for (const [at, type] of types.entries())
    trace.flow(type, { ...host, ts: stamp(20) }, stream.slice("task", 100 + 60 * at, 10));
  const lastEnd = trace.events.at(-1);
  trace.events.push({ ...lastEnd, ts: stream.slice("another", 900, 10).ts });
  const view = await openTimeline(
    open,
    await serve(writeFiles(folder(), { "trace_view.json": trace })),
  );
  await view.button("Flows").click();
  await view.button("Tick these 12").click();
  await view.press("Escape");
  for (const at of types.keys()) await hasArrow(view, "Stream", 100 + 60 * at);
  await hasArrow(view, "Stream", 900);
});
