import { test } from "node:test";
import { shows } from "./support/browser.mjs";
import { EPOCH_US, writeFiles } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";
import { block, lists, openView, selectByName } from "./support/viewer-panels.mjs";

const { folder, serve, open } = useViewer();

function gpuTrace() {
  const host = { pid: 100, tid: 100 };
  const stream = { pid: 0, tid: 7 };
  const slice = (cat, name, lane, ts, dur) => ({ ph: "X", cat, name, ...lane, ts, dur });
  const traceEvents = [
    slice("user_annotation", "ProfilerStep#1", host, 0, 100),
    slice("python_function", "net.py(21): forward", host, 5, 40),
    slice("python_function", "nn.Module: Linear_0", host, 6, 38),
    slice("cpu_op", "aten::linear", host, 10, 30),
    slice("cuda_runtime", "cudaLaunchKernel", host, 20, 5),
    slice("kernel", "gemm", stream, 30, 50),
    { ph: "s", cat: "ac2g", id: 1, ...host, ts: 20 },
    { ph: "f", cat: "ac2g", id: 1, ...stream, ts: 30 },
  ];
  return JSON.stringify({ baseTimeNanoseconds: Number(EPOCH_US) * 1000, traceEvents });
}

test("a GPU's kernel says where it comes from, and CUDA's calls have a view", async () => {
  const path = folder();
  writeFiles(path, { "worker.pt.trace.json": gpuTrace() });
  const page = await open(await serve(path));
  await selectByName(page, "gemm");
  await shows(
    block(page, "Kernel"),
    /Operator aten::linear Module Linear_0 Source line net.py\(21\): forward Launch cudaLaunchKernel/,
  );
  await lists(await openView(page, "CUDA API"), [/^cudaLaunchKernel \| 100%/]);
});
