// Clusters for the Summary and Communication tabs: simulated ones, and ones with round figures.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./browser.mjs";
import { csv, EPOCH_US, Trace, writeFiles, writeRank } from "./traces.mjs";

export const SLOW = join(ROOT, "examples/slow-rank/slow");
export const HEALTHY = join(ROOT, "examples/slow-rank/healthy");

export function simulate(folder, ...options) {
  execFileSync("python3", ["-B", join(ROOT, "tools/bench/make_cluster.py"), folder, ...options]);
  return folder;
}

/** Times are in microseconds. `computing` includes what is overlapped. */
export function stepRow(step, { computing, exposed, overlapped = 0, free = 0, preparing = 0 }) {
  return {
    Step: step,
    Computing: computing,
    "Communication(Not Overlapped)": exposed,
    Overlapped: overlapped,
    Communication: exposed + overlapped,
    Free: free,
    Preparing: preparing,
  };
}

/** Times are in milliseconds, and sizes in millions of bytes. */
export function call({ start, elapsed, transit = 0, wait = 0, sync = 0, sdma = 0, rdma = 0 }) {
  const moved = (size) => ({
    "Transit Size(MB)": size,
    "Transit Time(ms)": size && transit,
    "Bandwidth(GB/s)": size && size / transit,
  });
  return {
    "Communication Time Info": {
      "Start Timestamp(us)": Number(EPOCH_US) + start * 1000,
      "Elapse Time(ms)": elapsed,
      "Transit Time(ms)": transit,
      "Wait Time(ms)": wait,
      "Synchronization Time(ms)": sync,
      "Idle Time(ms)": elapsed - transit - wait,
    },
    "Communication Bandwidth Info": { HCCS: moved(sdma), SDMA: moved(sdma), RDMA: moved(rdma) },
  };
}

export const link = (transport, size, ms) => ({
  "Transport Type": transport,
  "Transit Size(MB)": size,
  "Transit Time(ms)": ms,
  "Bandwidth(GB/s)": size / ms,
});

/** How the profiler's files name the group `group_name_0`. */
const WORLD = "5862276093215481612";
export const REDUCE = "hcom_allReduce__612_0_1";
export const GATHER = "hcom_allGather__612_1_1";

/**
 * Four ranks and two steps, 100 ms apart. In each, rank 2 reaches an allReduce 6 ms after the others,
 * and rank 1 an allGather 1 ms after them. Rank 3's clock is 20 ms ahead. Each rank sends 40 MB to
 * the next in 2 ms, and copies 400 MB to itself, except that 1 to 2 is RDMA and takes 4 ms, and that
 * in step 2 the link from 0 to 1 takes 8 ms.
 */
export function writeFourRanks(folder, { withTimeline = true } = {}) {
  for (const rank of [0, 1, 2, 3]) {
    const trace = new Trace();
    const lane = trace.process("Communication", { device: rank }).thread("Group 0 Communication");
    const [calls, links, steps] = [{}, {}, []];
    for (const step of [1, 2]) {
      const own = callsOf(rank, (step - 1) * 100 + (rank === 3 ? 20 : 0));
      for (const [name, { start, elapsed }] of own) lane.slice(name, start * 1000, elapsed * 1000);
      const keyed = own.map(([name, times]) => [`${name}@${WORLD}`, call(times)]);
      calls[`step${step}`] = { collective: Object.fromEntries(keyed) };
      links[`step${step}`] = { collective: { [`allreduce-total@${WORLD}`]: linksOf(rank, step) } };
      const late = rank === 2 ? 6000 : 0;
      const times = { computing: 20_000 + late, exposed: 12_000 - late, overlapped: 2000 };
      steps.push(stepRow(step, { ...times, free: 1000 * step, preparing: 500 }));
    }
    const path = writeRank(folder, rank, {
      "step_trace_time.csv": csv(steps),
      "communication.json": calls,
      "communication_matrix.json": links,
      ...(withTimeline && { "trace_view.json": trace }),
    });
    const group = { group_name: "dp", group_rank: rank, global_ranks: [0, 1, 2, 3] };
    writeFiles(path, {
      "profiler_metadata.json": { parallel_group_info: { group_name_0: group } },
    });
  }
  return folder;
}

function callsOf(rank, zero) {
  const [first, second] = [rank === 2 ? 6 : 0, rank === 1 ? 1 : 0];
  const reduce = { transit: 2, wait: 7 - first, sync: 6 - first, sdma: 40, rdma: 10 };
  return [
    [REDUCE, { start: zero + first, elapsed: 10 - first, ...reduce }],
    [GATHER, { start: zero + 40 + second, elapsed: 4 - second, transit: 2, wait: 1, sdma: 40 }],
  ];
}

function linksOf(rank, step) {
  const next =
    rank === 1 ? link("RDMA", 40, 4) : link("HCCS", 40, rank === 0 && step === 2 ? 8 : 2);
  return { [`${rank}-${rank}`]: link("LOCAL", 400, 1), [`${rank}-${(rank + 1) % 4}`]: next };
}

/**
 * A cluster_analysis_output alone, of one step, in groups of four that each form a ring. The rank
 * `slow` computes half as long again, and the link from `slowSource` to the next rank is slow.
 */
export function writeLargeAnalysis(folder, { ranks, slow, slowSource }) {
  const all = Array.from({ length: ranks }, (_, rank) => rank);
  const groups = all.filter((rank) => rank % 4 === 0).map((first) => all.slice(first, first + 4));
  const byGroup = (contentOf) =>
    Object.fromEntries(
      groups.map((group, hash) => [`(${group.join(", ")})`, { step1: contentOf(group, hash + 1) }]),
    );
  const each = (group, entryOf) => Object.fromEntries(group.map(entryOf));
  const late = (rank) => (rank === slow ? 5 : 0);
  const times = (rank) => ({
    computing: 10_000 + 1000 * late(rank),
    exposed: 8000 - 1000 * late(rank),
  });
  writeFiles(join(folder, "cluster_analysis_output"), {
    "cluster_step_trace_time.csv": csv(
      all.map((rank) => ({ Step: 1, Type: "rank", Index: rank, ...stepRow(1, times(rank)) })),
    ),
    "communication_group.json": { collective: groups, p2p: [] },
    "cluster_communication.json": byGroup((group, hash) => ({
      [`${REDUCE}@${hash}`]: each(group, (rank) => [
        rank,
        call({ start: late(rank), elapsed: 8 - late(rank) }),
      ]),
    })),
    "cluster_communication_matrix.json": byGroup((group, hash) => {
      const ring = each(group, (rank, at) => [
        `${rank}-${group[(at + 1) % 4]}`,
        link("HCCS", 40, rank === slowSource ? 8 : 2),
      ]);
      return { [`allreduce-total@${hash}`]: ring, [`Total Op Info@${hash}`]: ring };
    }),
  });
  return folder;
}
