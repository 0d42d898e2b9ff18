// The grid holds the graph as rows of cells, in which every line joins two neighbouring rows.

export const NO_GROUP = -1;

/** The members of one `group` are kept together. */
export interface Node {
  width: number;
  group: number;
}

/** Joins two nodes by their indices. It is a loop edge unless `from` is the smaller. */
export interface Link {
  from: number;
  to: number;
}

/** A cell is a node, or a passage: the place where a long link passes through a row. */
export interface Cell extends Node {
  /** Null for a passage. */
  node: number | null;
  row: number;
  /** Its position in the row. */
  column: number;
  /** The position of its centre. */
  x: number;
  above: Cell[];
  below: Cell[];
  /** The passages below a node, one for each row. All its long links share them. */
  trunk: Cell[];
}

export interface Route {
  from: Cell;
  to: Cell;
  /** Set only if the link runs beside the graph, and not through the rows. */
  laneX?: number;
}

export interface Grid {
  /** One for each node. */
  cells: Cell[];
  rows: Cell[][];
  /** One for each link. */
  routes: Route[];
  /** The routes without passages: loop edges and the longest links. */
  bypasses: Route[];
}

const MAX_ROWS_PASSED = 200;
/** Keeps the grid linear in size, however many long links there are. */
const passageBudget = (nodeCount: number) => 10_000 + nodeCount;

export function buildGrid(nodes: Node[], links: Link[], rowOf: number[]): Grid {
  const cells = nodes.map((node, at) => newCell(node, at, rowOf[at] ?? 0));
  const routes = links.map(({ from, to }) => ({ from: cells[from], to: cells[to] }) as Route);
  const limit = longestSpanWithin(routes, passageBudget(nodes.length));
  const passes = (route: Route) => span(route) > 0 && span(route) <= limit;
  // Short links go first, so that long ones start on the same side throughout the graph.
  for (const route of routes.filter(passes).sort((a, b) => span(a) - span(b))) addPassages(route);
  return { cells, rows: rowsDepthFirst(cells), routes, bypasses: routes.filter((r) => !passes(r)) };
}

const span = ({ from, to }: Route) => to.row - from.row;

function newCell({ width, group }: Node, node: number | null, row: number): Cell {
  return { width, group, node, row, column: -1, x: 0, above: [], below: [], trunk: [] };
}

function longestSpanWithin(routes: Route[], budget: number): number {
  const long = routes.filter((route) => span(route) > 1);
  for (let limit = MAX_ROWS_PASSED; ; limit = Math.floor(limit / 2)) {
    const trunks = new Map<Cell, number>();
    for (const route of long) {
      if (span(route) > limit) continue;
      trunks.set(route.from, Math.max(trunks.get(route.from) ?? 0, span(route) - 1));
    }
    if ([...trunks.values()].reduce((sum, length) => sum + length, 0) <= budget) return limit;
  }
}

function addPassages({ from, to }: Route): void {
  const { trunk } = from;
  while (from.row + trunk.length + 1 < to.row) {
    const passage = newCell({ width: 0, group: NO_GROUP }, null, from.row + trunk.length + 1);
    join(trunk.at(-1) ?? from, passage);
    trunk.push(passage);
  }
  join(trunk[to.row - from.row - 2] ?? from, to);
}

function join(upper: Cell, lower: Cell): void {
  upper.below.push(lower);
  lower.above.push(upper);
}

/** This order already has no crossings where branches nest, as most do. */
function rowsDepthFirst(cells: Cell[]): Cell[][] {
  const rowCount = cells.reduce((count, cell) => Math.max(count, cell.row + 1), 0);
  const rows = Array.from({ length: rowCount }, (): Cell[] => []);
  const sources = cells.filter((cell) => cell.above.length === 0);
  const stack = sources.sort((a, b) => a.row - b.row).reverse();
  for (let cell = stack.pop(); cell; cell = stack.pop()) {
    if (cell.column >= 0) continue;
    cell.column = (rows[cell.row]?.push(cell) ?? 0) - 1;
    for (const lower of [...cell.below].reverse()) stack.push(lower);
  }
  return rows;
}
