// Profiles for the timeline's tests. A rank lasts 1,000 µs.

import { join } from "node:path";
import { rawNs, Trace, writeDatabase, writeRank } from "./traces.mjs";

export const MARKUP = '<img src=x onerror="document.title=1">';

export const groupName = (rank) => `group_name_${Math.floor(rank / 2)}`;

/** Everything is `late` µs later, and the collective starts `10 * rank` µs later still. */
export function rankTrace(rank = 0, late = 0) {
  const trace = new Trace();
  const lane = (process, name) => {
    const thread = process.thread(name);
    return (slice, start, dur, more) => thread.slice(slice, late + start, dur, more);
  };
  const device = { device: rank % 8 };

  const python = trace.process("Python");
  const main = lane(python, "Thread 1");
  main("ProfilerStep#1", 0, 1000);
  main("train.py(9): forward", 90, 220, { cat: "python_function" });
  const linear = main("aten::linear", 100, 200, { cat: "cpu_op" });
  const gelu = main("aten::gelu", 400, 50, { cat: "cpu_op" });
  const backward = lane(python, "Thread 2")("LinearBackward", 700, 100);
  const launch = lane(trace.process("CANN"), "Thread 3")("Node@launch", 130, 40);

  const hardware = trace.process("Ascend Hardware", device);
  const stream = lane(hardware, "Stream 1");
  const matMul = stream("MatMul", 300, 100, { args: { connection_id: 1 } });
  const first = stream("Gelu", 500, 40, { args: { connection_id: 2 } });
  stream("Cast", 550, 30, { args: { connection_id: 2 } });
  const other = lane(hardware, "Stream 2");
  other("MatMul", 50, 100);
  other("Tiny", 650.4, 0.001);
  other(MARKUP, 850, 100);

  const communication = trace.process("Communication", device);
  const group = lane(communication, `Group ${groupName(rank)} Communication`);
  group("hcom_allReduce__1_0_1", 600 + 10 * rank, 200 - 10 * rank);
  const overlap = trace.process("Overlap Analysis", device);
  lane(overlap, "Computing")("Computing", 300, 280);
  lane(overlap, "Communication")("Communication", 600, 200);
  lane(overlap, "Free")("Free", 800, 50);
  const frequency = trace.process("AI Core Freq", device);
  const samples = { 0: 900, 500: 1800, 750: 900, 880.2: 1800, 880.3: 900 };
  for (const [at, MHz] of Object.entries(samples))
    frequency.counter("Freq", late + Number(at), { MHz });

  trace.flow("async_npu", linear, matMul);
  trace.flow("async_npu", gelu, first);
  trace.flow("HostToDevice", launch, matMul);
  trace.flow("fwdbwd", linear, backward);
  return trace;
}

/** Ranks are in groups of two. `lateOf` gives each rank's clock error in µs. */
export function writeRanks(folder, count, lateOf = () => 0) {
  for (let rank = 0; rank < count; rank++) {
    const global_ranks = [rank - (rank % 2), rank - (rank % 2) + 1];
    const group = { group_name: "dp", group_rank: rank % 2, global_ranks };
    writeRank(folder, rank, {
      "trace_view.json": rankTrace(rank, lateOf(rank)),
      "../profiler_metadata.json": { parallel_group_info: { [groupName(rank)]: group } },
    });
  }
  return folder;
}

/** A rank as a database: one Python call from 0 to 1,000 µs and one task from 400 to 600 µs. */
export function writeHostedRank(folder, { rank, device, hostName, hostUid }) {
  const output = join(writeRank(folder, rank, {}), "ASCEND_PROFILER_OUTPUT");
  const time = (from, to) => ({ startNs: rawNs(from), endNs: rawNs(to) });
  writeDatabase(join(output, `ascend_pytorch_profiler_${rank}.db`), {
    STRING_IDS: ["aten::mm", "KERNEL_AICORE"].map((value, id) => ({ id, value })),
    HOST_INFO: [{ hostUid, hostName }],
    RANK_DEVICE_MAP: [{ rankId: rank, deviceId: device }],
    PYTORCH_API: [{ ...time(0, 1000), globalTid: (7n << 32n) | 7n, name: 0, type: 50001 }],
    TASK: [{ ...time(400, 600), deviceId: device, streamId: 2, globalTaskId: 1, taskType: 1 }],
  });
}
