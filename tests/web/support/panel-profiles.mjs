// Small profiles whose every figure the tests of the viewer's frame and panels can work out.

import { join } from "node:path";
import { csv, rawNs, stamp, Trace, writeDatabase, writeFiles, writeRank } from "./traces.mjs";

export const ALL_REDUCE = "hcom_allReduce__271_0_1";
const GROUP_HASH = "5862276093215481612";

/** Name, type, core, start, duration, and the types of the inputs. */
const KERNELS = [
  ["MatMul_a", "MatMul", "AI_CORE", 200, 100, "FLOAT16;FLOAT16"],
  ["MatMul_b", "MatMul", "AI_CORE", 450, 60, "FLOAT16;FLOAT16"],
  ["Index_c", "Index", "AI_CPU", 510, 40, "FLOAT;INT64"],
  ["Cast_d", "Cast", "AI_VECTOR_CORE", 550, 10, "FLOAT16"],
  ["LayerNorm_e", "LayerNorm", "AI_VECTOR_CORE", 560, 25, "FLOAT"],
  ["Cast_f", "Cast", "AI_VECTOR_CORE", 585, 15, "FLOAT"],
];

/** One step of 1 ms, in which the device computes for 250 µs, communicates for 100 and idles for 250. */
export function stepTrace() {
  const trace = new Trace();
  const python = trace.process("Python").thread("Thread 1");
  const operator = (name, start, dur, args) =>
    python.slice(name, start, dur, { cat: "cpu_op", args });
  operator("ProfilerStep#1", 0, 1000);
  const first = operator("aten::linear", 100, 200, {
    "Sequence number": 7,
    "Call stack": "model.py(3): forward;\r\ntrain.py(12): step",
  });
  operator("aten::matmul", 120, 50);
  const second = operator("aten::linear", 400, 100);
  operator("LinearBackward", 600, 40);

  const cann = trace.process("CANN").thread("Thread 1");
  const launches = [cann.slice("Node@launch", 130, 10), cann.slice("Node@launch", 410, 30)];

  const stream = trace.process("Ascend Hardware", { device: 0 }).thread("Stream 2");
  const tasks = KERNELS.map(([name, , , start, dur]) => stream.slice(name, start, dur));
  for (const [at, host] of [first, second].entries()) {
    trace.flow("async_npu", host, tasks[at]);
    trace.flow("HostToDevice", launches[at], tasks[at]);
  }

  const communication = trace.process("Communication", { device: 0 });
  communication.thread("Group group_name_0 Communication").slice(ALL_REDUCE, 700, 100);

  const overlap = trace.process("Overlap Analysis", { device: 0 });
  const parts = {
    Communication: [[700, 100]],
    "Communication(Not Overlapped)": [[700, 100]],
    Computing: [
      [200, 100],
      [450, 150],
    ],
    Free: [
      [300, 150],
      [600, 100],
    ],
  };
  for (const [name, spans] of Object.entries(parts)) {
    const lane = overlap.thread(name);
    for (const span of spans) lane.slice(name, ...span);
  }
  return trace;
}

const kernelDetails = () =>
  csv(
    KERNELS.map(([name, type, core, start, dur, types]) => ({
      "Stream ID": 2,
      Name: name,
      Type: type,
      "Accelerator Core": core,
      "Start Time(us)": stamp(start),
      "Duration(us)": dur,
      "Block Dim": 20,
      "Input Shapes": '"32,64;64,8"',
      "Input Data Types": types,
      "Input Formats": "ND;FRACTAL_NZ",
      "Output Shapes": '"32,8"',
      "Output Data Types": "FLOAT16",
      "Output Formats": "ND",
      aic_mac_ratio: 0.25,
    })),
  );

const stepFiles = (trace) => ({ "trace_view.json": trace, "kernel_details.csv": kernelDetails() });

export function writeStep(folder, files = {}) {
  return writeRank(folder, 0, { ...stepFiles(stepTrace()), ...files });
}

/** Ranks that ran the same step at the same time. */
export function writeCluster(folder, ranks) {
  const times = {
    "Start Timestamp(us)": stamp(700),
    "Elapse Time(ms)": 0.1,
    "Transit Time(ms)": 0.1,
  };
  const call = { "Communication Time Info": times, "Communication Bandwidth Info": {} };
  for (let rank = 0; rank < ranks; rank++) {
    writeRank(folder, rank, {
      ...stepFiles(stepTrace()),
      "step_trace_time.csv": csv([{ Step: 1, Computing: 250, Communication: 100, Free: 250 }]),
      "communication.json": { step1: { collective: { [`${ALL_REDUCE}@${GROUP_HASH}`]: call } } },
    });
  }
  return folder;
}

/** A lone trace with one Python thread, whose slices of 1 µs follow each other 2 µs apart. */
export function writeNames(folder, names) {
  const trace = new Trace();
  const thread = trace.process("Python").thread("Thread 1");
  for (const [at, name] of names.entries()) thread.slice(name, 2 * at, 1);
  return writeFiles(folder, { "trace_view.json": trace });
}

/** A rank for each of `hosts`, whose one operator is named after the rank. */
export function writeHosts(folder, hosts) {
  for (const [rank, hostName] of hosts.entries()) {
    const output = join(writeRank(folder, rank, {}), "ASCEND_PROFILER_OUTPUT");
    const [startNs, endNs] = [String(rawNs(0)), String(rawNs(10))];
    writeDatabase(join(output, `ascend_pytorch_profiler_${rank}.db`), {
      STRING_IDS: [{ id: 1, value: `operator_of_${rank}` }],
      PYTORCH_API: [{ startNs, endNs, globalTid: (7n << 32n) | 7n, name: 1, type: 50001 }],
      RANK_DEVICE_MAP: [{ rankId: rank, deviceId: rank % 2 }],
      ...(hostName && { HOST_INFO: [{ hostUid: String(hosts.indexOf(hostName) + 70), hostName }] }),
    });
  }
  return folder;
}

/** What msprof exports for offline inference. */
export function writeOffline(folder) {
  const advice = {
    rule_subtype: "low_cube",
    rule_suggestion: "Check the tiling",
    op_list: ["MatMul_a"],
  };
  const files = {
    msprof_TS_json: stepTrace(),
    prof_rule_0_TS_json: { status: 0, data: [{ rule_type: "Computation", result: [advice] }] },
    api_statistic_TS_csv: csv([
      { Level: "acl", "API Name": "aclrtMalloc", "Time(us)": 30, Count: 3 },
      { Level: "acl", "API Name": "aclmdlExecute", "Time(us)": 900, Count: 1 },
    ]),
    fusion_op_TS_csv: csv([
      { "Fusion Op": "conv_relu", "Original Ops": "conv;relu", "Memory Total(KB)": 2048 },
    ]),
    task_time_TS_csv: csv([
      {
        kernel_name: "MatMul_b",
        "task_time(us)": 60,
        "task_start(us)": stamp(450),
        "task_stop(us)": stamp(510),
      },
    ]),
    step_trace_TS_csv: csv([
      { "Iteration ID": 1, "Iteration End(us)": stamp(800), "Iteration Time(us)": 600 },
    ]),
  };
  const named = Object.entries(files).map(([name, content]) => [
    name.replace("TS_", "20250109164754."),
    content,
  ]);
  writeFiles(
    join(folder, "PROF_000001_20250109164754000_A/mindstudio_profiler_output"),
    Object.fromEntries(named),
  );
  return folder;
}
