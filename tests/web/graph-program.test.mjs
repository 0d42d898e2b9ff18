// From dumps through the program to the page, and back.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { BINARY, shows, useBrowser } from "./support/browser.mjs";
import { dumpsOf } from "./support/dumps.mjs";
import {
  areLevel,
  box,
  find,
  hasStatus,
  inspector,
  item,
  matchByHand,
  openTab,
  outcome,
  ready,
  save,
  selects,
} from "./support/graph-page.mjs";
import {
  allReduce,
  call,
  gelu,
  layer,
  linear,
  moduleName,
  network,
  scalar,
  tensor,
} from "./support/models.mjs";
import { region } from "./support/report-page.mjs";

const { scratch, openFile } = useBrowser();
const withFault = (fields) =>
  network({ changes: { [gelu(1)]: { outputs: [tensor(32)], ...fields } } });

test("the page opens on the fault, with its numbers and call stack", async () => {
  const stack = ["File /src/</script>.py, line 7, in forward, \n x = gelu(x)"];
  const page = await ready(openFile(dumpsOf(scratch, withFault({ stack }), network())().page));
  await shows(
    region(page, "Verdict"),
    /^Divergence .*Functional\.gelu\.1\.forward.*Matched 32 of 32/,
  );
  await areLevel(page, gelu(1));
  await hasStatus(page, "Golden", gelu(1), "error");
  await shows(
    item(page, "output.0"),
    /^output.0 error .* 60.0% target float32 \[2, 8\] .* 32 yes golden .* 20 yes .*50%/,
  );
  await openTab(page, "Call stacks");
  await shows(
    inspector(page).getByRole("list", { name: "Target" }),
    "/src/</script>.py:7 in forward x = gelu(x)",
  );
});

test("one dump is drawn alone, with its overflow levels", async () => {
  const run = dumpsOf(scratch, withFault({ outputs: [tensor(1, { Max: "inf" })] }));
  const page = await ready(openFile(run("-oc").page));
  await shows(region(page, "Verdict"), /^Not compared/);
  await shows(box(page, "Target", gelu(1)), /critical$/);
  await shows(item(page, "output.0"), /∞/);
});

test("it opens on the rank where the error began, and a rank that received it says so", async () => {
  const received = network({ changes: { [allReduce(2)]: { outputs: [tensor(320)] } } });
  const ranks = (first, second) => ({ "step3/rank0": first, "step3/rank1": second });
  const run = dumpsOf(scratch, ranks(received, withFault()), ranks(network(), network()));
  const page = await ready(openFile(run().page));
  await selects(page, gelu(1));
  await shows(region(page, "Verdict"), /Rank 0 only received it/);
  await find(page, "Target", allReduce(2));
  await page.getByRole("link", { name: "rank 0" }).click();
  await shows(region(page, "Verdict"), /first error is in step 3, rank 1, at Functional\.gelu\.1/);
});

test("it opens on the rank that diverges, and a collective leads to the other", async () => {
  const ranks = (second) => ({ "step3/rank0": network(), "step3/rank1": second });
  const page = await ready(openFile(dumpsOf(scratch, ranks(withFault()), ranks(network()))().page));
  await selects(page, gelu(1));
  await find(page, "Target", allReduce(2));
  await page.getByRole("link", { name: "rank 0" }).click();
  await shows(region(page, "Verdict"), /^No divergence/);
  await selects(page, allReduce(2));
});

test("a saved mapping gives the pairs that were made by hand, with the same statuses", async () => {
  const changes = {
    [linear(1, "up")]: { outputs: [tensor(32)] },
    "Functional.linear.2.forward": { outputs: [tensor(23)] },
    [linear(1, "down")]: { inputs: [tensor(10), scalar("int", 3)] },
  };
  const head = (path, api) => layer(path, "Head", [layer(`${path}.0`, "Linear"), call(api)]);
  const run = dumpsOf(
    scratch,
    [...network({ changes }), head("tail.head", "Torch.logical_or.0.forward")],
    [...network({ linears: ["fc1", "fc2"] }), head("on", "Tensor.__or__.0.forward")],
  );
  const byHand = [
    [linear(1, "up"), linear(1, "fc1"), "error"],
    ["Functional.linear.2.forward", "Functional.linear.2.forward", "warning"],
    [linear(1, "down"), linear(1, "fc2"), "warning"],
    [moduleName("tail.head", "Head"), moduleName("on", "Head"), "pass"],
    ["Torch.logical_or.0.forward", "Tensor.__or__.0.forward", "pass"],
  ];
  const page = await openFile(run().page);
  for (const [target, golden, status] of byHand) {
    await matchByHand(page, target, golden);
    await hasStatus(page, "Target", target, status);
  }
  const { path } = await save(page, "Save mapping.yaml");
  await shows(outcome(page), /4 new rules.* It matches 8 more nodes\.$/);

  const again = run("-lm", path);
  const nodes = new Map(again.results[0].target.map((node) => [node.id, node]));
  const pairOf = ([target]) => [target, nodes.get(target).matched, nodes.get(target).status];
  assert.deepEqual(byHand.map(pairOf), byHand);
  assert.equal(again.results[0].counts.unmatched, 0);
  const saved = await save(await openFile(again.page), "Save mapping.yaml");
  for (const rule of ["up: fc1", 'tail.head: "on"'])
    assert.ok(saved.text.includes(rule), saved.text);
});

test("the page gives the cause, and never draws the named node as a pass", async () => {
  const slightlyOff = network({ changes: { [gelu(1)]: { outputs: [tensor(21)] } } });
  const { page: file, results } = dumpsOf(scratch, slightlyOff, network())();
  assert.equal(results[0].target.find(({ id }) => id === gelu(1)).status, "pass");
  const page = await ready(openFile(file));
  await shows(region(page, "Verdict"), /The error jumps at gelu in .* about 5.0% off/);
  await hasStatus(page, "Target", gelu(1), "error");
});

test("a replay without a golden has a verdict, with the line of the model", async () => {
  const dump = fileURLToPath(new URL("../../examples/wrong-kernel/dump", import.meta.url));
  const file = join(scratch, "replay.html");
  execFileSync(BINARY, ["compare", "-tp", dump, "-o", scratch, "--report", file], {
    stdio: "pipe",
  });
  const page = await ready(openFile(file));
  await shows(
    region(page, "Verdict"),
    /^Divergence .*the last row is off.*make_dump.py:\d+: return hidden.*Replayed 10 of 10 calls/,
  );
  await hasStatus(page, "Target", "Functional.linear.3.forward", "error");
});
