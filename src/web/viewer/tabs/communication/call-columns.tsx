// The columns of the two tables of collectives are sized for a window of 1,280 pixels.

import { Name } from "../../../shared/controls";
import type { Cell } from "../../api/tables";
import { COMMUNICATION } from "../../strings/communication";
import { hidden, withWidths } from "../parts/table-panel";
import { speedText } from "./links";

export const CALL_COLUMNS = withWidths(
  {
    ...COMMUNICATION.callColumns,
    ...hidden("ranks", "shortest_ns", "longest_ns"),
    name: { ...COMMUNICATION.callColumns.name, cell: (name) => <Name text={String(name)} /> },
  },
  { name: 180, step: 56, spread_ns: 78, last_rank: 56 },
);

const { timeColumns } = COMMUNICATION;
const speed = (cell: Cell) => (cell === null ? "" : speedText(Number(cell)));

export const TIME_COLUMNS = withWidths(
  {
    ...timeColumns,
    sdma_gb_per_s: { ...timeColumns.sdma_gb_per_s, text: speed },
    rdma_gb_per_s: { ...timeColumns.rdma_gb_per_s, text: speed },
  },
  {
    rank: 56,
    count: 58,
    elapsed_ns: 76,
    transit_ns: 74,
    sync_ns: 74,
    wait_ns: 74,
    idle_ns: 74,
    wait_ratio: 84,
    sync_ratio: 84,
    sdma_gb_per_s: 94,
    rdma_gb_per_s: 94,
  },
);
