// Unpacks the page's data into four lists of things that can be selected.

import { once } from "../../shared/once";
import { unpack } from "../../shared/unpack";
import type { Page } from "../data";
import { NO_GROUP } from "../layout/grid";
import { Network } from "./network";

export const LIST_NAMES = ["Groups", "Blocked", "Findings", "Operators"] as const;
export type ListName = (typeof LIST_NAMES)[number];

/** An item is a recommended group, a blocked edge, a finding or an operator. */
export interface Item {
  list: ListName;
  /** The index in its list. Except for operators, it is also the index in the list of `Page`. */
  position: number;
  network: Network;
  operators: number[];
  /** The key of the list's summary: an index into `Page.totals`, a reason, a kind or a type. */
  category: string;
}

export class Advice {
  private readonly lists: Record<ListName, () => Item[]>;

  static async open(page: Page): Promise<Advice> {
    const networks = page.graphs.map(
      async ({ name, operators }) => new Network(name, await unpack(operators)),
    );
    return new Advice(page, await Promise.all(networks));
  }

  private constructor(
    readonly page: Page,
    readonly networks: Network[],
  ) {
    const groups = this.listOf("Groups", page.recommendations, (one) => [
      one.operators,
      String(one.total),
    ]);
    const blocked = this.listOf("Blocked", page.blocked, (one) => [
      [one.producer, one.consumer],
      one.reason,
    ]);
    const findings = this.listOf("Findings", page.findings, (one) => [one.operators, one.kind]);
    this.lists = {
      Groups: () => groups,
      Blocked: () => blocked,
      Findings: () => findings,
      Operators: once(() => operatorItems(networks)),
    };
    for (const { network, operators, position } of groups) {
      for (const operator of operators) network.groups[operator] = position;
    }
    for (const { graph, producer, consumer } of page.blocked) {
      const network = networks[graph];
      network?.blockedPairs.add(network.pairKey(producer, consumer));
    }
    for (const { network, operators } of findings) {
      for (const operator of operators) network.flagged.add(operator);
    }
  }

  items(list: ListName): Item[] {
    return this.lists[list]();
  }

  operatorItem(network: Network, operator: number): Item | undefined {
    const earlier = this.networks.slice(0, this.networks.indexOf(network));
    return this.items("Operators")[earlier.reduce((sum, { size }) => sum + size, operator)];
  }

  groupItem(network: Network, operator: number): Item | undefined {
    const group = network.groupOf(operator);
    return group === NO_GROUP ? undefined : this.items("Groups")[group];
  }

  /** Returns the other groups, blocked edges and findings that share an operator with `item`. */
  related(item: Item): Item[] {
    const own = new Set(item.operators);
    const overlaps = (other: Item) =>
      other !== item && other.network === item.network && other.operators.some((o) => own.has(o));
    return (["Groups", "Blocked", "Findings"] as const).flatMap((list) =>
      this.items(list).filter(overlaps),
    );
  }

  titleOf({ list, category }: Pick<Item, "list" | "category">): string {
    const { totals, reasons, kinds } = this.page;
    if (list === "Groups") return totals[Number(category)]?.types.join("+") ?? "";
    if (list === "Operators") return category;
    return (list === "Blocked" ? reasons : kinds)[category]?.title ?? category;
  }

  private listOf<Entry extends { graph: number }>(
    list: ListName,
    entries: Entry[],
    describe: (entry: Entry) => [operators: number[], category: string],
  ): Item[] {
    return entries.map((entry, position) => {
      const network = this.networks[entry.graph];
      if (!network) throw new Error(`graph ${entry.graph} is not in this file`);
      const [operators, category] = describe(entry);
      return { list, position, network, operators, category };
    });
  }
}

function operatorItems(networks: Network[]): Item[] {
  let position = 0;
  return networks.flatMap((network) =>
    network.columns.types.map(
      (category, operator): Item => ({
        list: "Operators",
        position: position++,
        network,
        operators: [operator],
        category,
      }),
    ),
  );
}
