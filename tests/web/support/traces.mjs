// Writes small profiles in the profiler's own formats. Times are microseconds from `EPOCH_US`.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const EPOCH_US = 1_736_412_474_000_000n;

/** Nanoseconds since 1970. */
export const rawNs = (us) => EPOCH_US * 1000n + BigInt(Math.round(us * 1000));

/** Microseconds since 1970, as text, since a double would lose the nanoseconds. */
export const stamp = (us) => String(rawNs(us)).replace(/\d{3}$/, ".$&");

/** A trace that is built up call by call: `trace.process("Python").thread("Thread 1").slice(…)`. */
export class Trace {
  events = [];
  #processes = 0;
  #flows = 0;

  /** With a `device` it is a process of that NPU. */
  process(name, { device } = {}) {
    const order = ++this.#processes;
    const pid = (4100 << 10) | (order << 5) | (device ?? 31);
    this.#describe({ pid }, "process_name", { name });
    this.#describe({ pid }, "process_labels", { labels: device === undefined ? "CPU" : "NPU" });
    this.#describe({ pid }, "process_sort_index", { sort_index: order });
    let threads = 0;
    return {
      thread: (name) => this.#thread({ pid, tid: ++threads }, name),
      /** `values` are by member. */
      counter: (name, at, values) =>
        this.events.push({ ph: "C", pid, tid: 0, name, ts: stamp(at), args: values }),
    };
  }

  /** Between two results of `slice`. */
  flow(cat, from, to) {
    const id = ++this.#flows;
    const end = ({ pid, tid, ts }) => ({ cat, id, name: cat, pid, tid, ts });
    this.events.push({ ph: "s", ...end(from) }, { ph: "f", bp: "e", ...end(to) });
  }

  toJSON() {
    return this.events;
  }

  #thread(lane, name) {
    this.#describe(lane, "thread_name", { name });
    this.#describe(lane, "thread_sort_index", { sort_index: lane.tid });
    return {
      /** `more` may have `cat` and `args`. */
      slice: (name, start, dur, more = {}) => {
        const event = { ph: "X", ...lane, name, ts: stamp(start), dur, ...more };
        this.events.push(event);
        return event;
      },
    };
  }

  #describe(owner, name, args) {
    this.events.push({ ph: "M", tid: 0, ...owner, name, args });
  }
}

/** Rows are objects whose keys are the headings. */
export function csv(rows) {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const line = (cells) => cells.map((cell) => `"${String(cell ?? "").replaceAll('"', '""')}"`);
  const lines = [headings, ...rows.map((row) => headings.map((heading) => row[heading]))];
  return `${lines.map(line).join("\n")}\n`;
}

/** Files by their paths within `folder`. What is not text is written as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

/** A PyTorch rank within `folder`, with `files` in its ASCEND_PROFILER_OUTPUT. Gives its path. */
export function writeRank(folder, rank, files) {
  const path = join(folder, `worker_${1000 + rank}_20250109164754000_ascend_pt`);
  writeFiles(path, { [`profiler_info_${rank}.json`]: { rank_id: rank } });
  writeFiles(join(path, "ASCEND_PROFILER_OUTPUT"), files);
  return path;
}

const RUN_SCRIPT =
  "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())";

/** Tables by name, each a list of rows as objects. Give a large integer as a BigInt. */
export function writeDatabase(path, tables) {
  const literal = (value) =>
    typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value ?? "NULL");
  const statements = Object.entries(tables).flatMap(([name, rows]) => {
    const columns = [...new Set(rows.flatMap(Object.keys))];
    const values = (row) => columns.map((column) => literal(row[column]));
    return [
      `CREATE TABLE ${name} (${columns.map((column) => `"${column}"`)});`,
      ...rows.map((row) => `INSERT INTO ${name} VALUES (${values(row)});`),
    ];
  });
  mkdirSync(dirname(path), { recursive: true });
  const input = ["BEGIN;", ...statements, "COMMIT;"].join("\n");
  execFileSync("python3", ["-c", RUN_SCRIPT, path], { input });
  return path;
}
