// The program and the page each have the rules for statuses, so every case here is judged by both.
// A new case is a row.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pageDataOf } from "./support/dumps.mjs";
import { match, nodeOf, sessionOf, sessionOfPage } from "./support/graph-state.mjs";
import { COLLECTION, call, network, scalar, tensor } from "./support/models.mjs";

const input = (...inputs) => ({ inputs });
const output = (...outputs) => ({ outputs });
const norms = (before, after) => ({ inputs: [tensor(before)], outputs: [tensor(after)] });
const half = (norm, fields) => tensor(norm, { dtype: "torch.bfloat16", ...fields });
const halves = (before, after) => ({ inputs: [half(before)], outputs: [half(after)] });
/** Three earlier calls put the run in bfloat16, with outputs of this norm where the golden has 20. */
const inBfloat16 = (norm) => ({ earlier: halves(10, norm) });
const mask = (dtype, least) => output(tensor(-least, { dtype, Max: 0, Min: least }));
const checked = (norm, sum) => ({ inputs: [], outputs: [tensor(norm, { md5: sum })] });

// The golden's norms are 10 in and 20 out, unless a row says otherwise.
const CASES = [
  ["equal statistics", "p", {}],
  ["an item without a partner", "w", input(tensor(10), tensor(1))],
  ["a null item without a partner", "p", input(tensor(10), null)],
  ["an extra golden item", "p", {}, input(tensor(10), tensor(1))],
  ["null against a tensor", "w", input(null)],
  ["NaN in the target only", "e", output(tensor(20, { Max: "nan" }))],
  [
    "Inf on both sides",
    "p",
    output(tensor(20, { Max: "inf" })),
    output(tensor(20, { Min: "-inf" })),
  ],
  ["another dtype", "e", output(tensor(20, { dtype: "torch.int32" }))],
  ["MindSpore's spelling of the dtype", "p", output(tensor(20, { dtype: "Float32" }))],
  ["another shape", "e", output(tensor(20, { shape: [16] }))],

  ["another requires_grad", "e", output(tensor(20, { requires_grad: false }))],
  ["requires_grad on one side only", "p", output(tensor(20, { requires_grad: null }))],
  ["another input scalar", "e", input(scalar("int", 1)), input(scalar("int", 2))],
  ["another output scalar", "p", output(scalar("int", 20)), output(scalar("int", 21))],
  ["an output scalar over 10% off", "w", output(scalar("int", 1)), output(scalar("int", 2))],
  ["another slice", "p", input(scalar("slice", "1:")), input(scalar("slice", "2:"))],
  [
    "another device",
    "p",
    input(scalar("torch.device", "npu")),
    input(scalar("torch.device", "cuda")),
  ],
  ["good inputs and an output over 50% off", "e", norms(10.5, 31)],
  ["bad inputs and an output over 50% off", "p", norms(12, 31)],
  ["a golden norm of zero", "e", {}, output(tensor(0))],
  ["exact inputs and an output over 10% off", "w", norms(10, 23)],
  ["exact inputs and an output under 10% off", "p", norms(10, 21)],
  ["an error that grows over tenfold", "w", norms(10.01, 20.4)],
  ["rounding noise that grows over tenfold", "p", norms(10.000001, 20.001)],
  ["an API that always passes", "p", output(tensor(99)), {}, { api: "empty_like" }],
  ["a cast that changes the values", "e", norms(10, 99), {}, { api: "to" }],
  ["a cast of memory that was never written", "p", norms(77, 99), {}, { api: "to" }],
  [
    "a cast to another device",
    "p",
    input(tensor(10), scalar("str", "npu")),
    input(tensor(10), scalar("str", "cuda")),
    { api: "to" },
  ],
  ["an output without statistics", "w", output(tensor(20, { Max: null, Min: null, Norm: null }))],
  ["an output without a checksum", "e", checked(20, null), checked(20, "01")],
  ["another input buffer", "p", input(tensor(1, { shape: [1] })), {}, { api: "all_to_all_single" }],
  ["growth after an input buffer", "p", norms(10, 99), {}, { api: "all_to_all_single" }],
  ["a float against an integer", "e", input(scalar("float", 1.5)), input(scalar("int", 1))],
  ["a scalar against a tensor", "e", input(scalar("int", 1))],
  [
    "another dtype as an argument",
    "e",
    input(scalar("torch.dtype", "torch.int8")),
    input(scalar("torch.dtype", "torch.int32")),
  ],
  [
    "float16's mask against float32's",
    "e",
    mask("torch.float16", -65504),
    mask("torch.float32", -3.4e38),
  ],
  ["another precision in one call", "e", halves(10, 20), {}, { earlier: {} }],
  ["another precision in the whole run", "p", halves(10, 20), {}, inBfloat16(20)],
  ["an error like the rounding before it", "p", halves(10, 23), {}, inBfloat16(22)],
  ["an error far above the rounding before it", "w", halves(10, 23), {}, inBfloat16(20.2)],
  [
    "the run's precision as an argument",
    "p",
    input(scalar("torch.dtype", "torch.bfloat16")),
    input(scalar("torch.dtype", "torch.float32")),
    { earlier: halves(10, 20) },
  ],
  ["another checksum", "e", checked(20, "01"), checked(20, "02")],
  ["an equal checksum", "p", checked(99, "01"), checked(20, "01")],
];

/** Compares the last calls of two dumps. The program matches them only if their names are equal. */
async function compareLast(names, targetFields, goldenFields, earlier) {
  // A wrong weight comes first, so that the last call is not drawn as the first divergence.
  const checksum = (norm) => (targetFields.outputs?.[0]?.md5 ? { md5: `${norm}` } : {});
  const weighted = (norm) => ({
    inputs: [null, tensor(norm, checksum(norm))],
    outputs: [tensor(20, checksum(20))],
  });
  const model = (name, fields, earlierFields, weight) => [
    call("Functional.linear.0.forward", [], weighted(weight)),
    ...(earlier ? [0, 1, 2] : []).map((at) => call(`Torch.sub.${at}.forward`, [], earlierFields)),
    call(name, [], fields),
  ];
  const session = await sessionOfPage(
    pageDataOf(model(names[0], targetFields, earlier, 1), model(names[1], goldenFields, {}, 2)),
  );
  const pair = [nodeOf(session, "target", names[0]), nodeOf(session, "golden", names[1])];
  assert.equal(session.result.isByProgram(pair), names[0] === names[1]);
  return session.result.compare(pair);
}

const verdictsOf = ({ rows }) => rows.map(({ status, reasons }) => [status, reasons]);

for (const [what, status, target, golden = {}, { api = "add", earlier } = {}] of CASES) {
  test(`${what} gives status ${status} in the program and on the page`, async () => {
    const name = `Torch.${api}.0.forward`;
    const byProgram = await compareLast([name, name], target, golden, earlier);
    const byHand = await compareLast([name, "Torch.other.0.forward"], target, golden, earlier);
    assert.equal(byProgram.status, status);
    assert.equal(byHand.status, status);
    assert.deepEqual(verdictsOf(byHand), verdictsOf(byProgram));
    if (byHand.error !== null) {
      assert.equal(byHand.error.toPrecision(6), byProgram.error.toPrecision(6));
    }
  });
}

async function statusByHand(fields, page) {
  const [target, golden] = ["Torch.add.0.forward", "Torch.other.0.forward"];
  const session = await sessionOf([call(target, [], fields)], [call(golden)], page);
  await match(session, target, golden);
  assert.equal(session.matching.status("golden", 0), session.matching.status("target", 0));
  return session.matching.status("target", 0);
}

test("shapes are not judged after a parallel merge", async () => {
  assert.equal(await statusByHand({ ...output(tensor(20, { shape: [16] })), merges: ["x"] }), "p");
});

test("a tensor dump is judged by its statistics", async () => {
  assert.equal(await statusByHand(norms(10, 31), { mode: "tensor" }), "e");
});

test("a mask of float16's least number against float32's has no error", async () => {
  const masks = [mask("torch.float16", -65504), mask("torch.float32", -3.4e38)];
  const names = ["Torch.full.0.forward", "Tensor.fill.0.forward"];
  assert.equal((await compareLast(names, ...masks)).error, 0);
});

test("a collection takes its worst child's status", async () => {
  const changes = { "Torch.mean.0.forward": output(tensor(99)) };
  const session = await sessionOf(network({ changes }), network());
  const status = () => session.matching.status("target", nodeOf(session, "target", COLLECTION));
  await match(session, "Torch.mean.0.forward", "Tensor.item.0.forward");
  assert.equal(status(), "e");
  await session.unmatchSelected();
  assert.equal(status(), "p");
});
