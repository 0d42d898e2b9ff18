// These are the queries of docs/profile-queries.md. Rows with `entry` and a time are links.

import type { SQL } from "../../strings/sql";

export const EXAMPLES: Record<keyof typeof SQL.examples, string> = {
  types: `SELECT type, count(*) AS calls, sum(dur_ns) / 1e6 AS ms
FROM kernel GROUP BY type ORDER BY ms DESC LIMIT 10`,

  aiCpu: `SELECT name, input_types, input_shapes, sum(dur_ns) / 1e3 AS us
FROM kernel WHERE core = 'AI_CPU' GROUP BY 1, 2, 3 ORDER BY us DESC`,

  idleCube: `SELECT rank, entry, name, start_ns, dur_ns, json_extract(extra, '$.aic_mac_ratio') AS mac
FROM kernel WHERE core IN ('AI_CORE', 'MIX_AIC') AND dur_ns > 20000 AND mac < 0.3`,

  python: `SELECT name, count(*) AS calls, sum(self_ns) / 1e6 AS self_ms
FROM slice WHERE process = 'Python' GROUP BY name ORDER BY self_ms DESC LIMIT 10`,

  free: `SELECT rank, entry, name, start_ns, dur_ns
FROM slice WHERE process = 'Overlap Analysis' AND name = 'Free' ORDER BY dur_ns DESC LIMIT 10`,

  launches: `SELECT flow.entry, host.name AS operator, task.name, task.start_ns, task.start_ns - host.start_ns AS delay_ns
FROM flow
JOIN slice host ON (host.entry, host.lane, host.depth, host.start_ns) = (flow.entry, from_lane, from_depth, from_start_ns)
JOIN slice task ON (task.entry, task.lane, task.depth, task.start_ns) = (flow.entry, to_lane, to_depth, to_start_ns)
WHERE flow.category = 'async_npu' LIMIT 20`,

  reserved: `SELECT rank, component, max(reserved_bytes) / 1048576 AS mib
FROM memory GROUP BY 1, 2`,

  allocations: `SELECT rank, entry, name, bytes, start_ns, dur_ns
FROM allocation ORDER BY bytes DESC LIMIT 10`,

  steps: `SELECT rank, step, computing_ns / 1e6 AS computing, exposed_ns / 1e6 AS exposed, free_ns / 1e6 AS free
FROM step ORDER BY step, rank`,

  spread: `SELECT step, name, group_hash, (max(elapsed_ns) - min(elapsed_ns)) / 1e6 AS spread_ms
FROM communication WHERE class = 'collective' GROUP BY 1, 2, 3 ORDER BY spread_ms DESC LIMIT 10`,

  links: `SELECT source, target, transport, 1.0 * sum(bytes) / sum(dur_ns) AS gb_per_s
FROM link WHERE name = 'Total Op Info' AND source <> target
GROUP BY 1, 2, 3 HAVING sum(bytes) > 1e6 ORDER BY 4 LIMIT 10`,
};
