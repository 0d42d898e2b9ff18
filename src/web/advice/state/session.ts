// The session holds the user's choices: a list, a category, a search and a selection.

import { Observable } from "../../shared/observable";
import { once } from "../../shared/once";
import type { Advice, Item, ListName } from "./advice";
import type { Network } from "./network";

export class Session extends Observable {
  list: ListName = "Groups";
  /** Null means all categories. */
  category: string | null = null;
  query = "";
  /** The operators that match `query`; null without one. */
  hits: Item[] | null = null;
  /** The part of the list that is shown. */
  shown: Item[] = [];
  selected: Item | null = null;
  /** The graph that is drawn. */
  network: Network | undefined;
  /** Counts how often the drawing was asked to go to the selection. */
  reveals = 0;
  private readonly searchTexts = once(() => this.advice.items("Operators").map(searchText));

  constructor(readonly advice: Advice) {
    super();
    this.network = advice.networks[0];
    this.refresh();
  }

  /** Returns the items of all categories that match the search. */
  get items(): Item[] {
    return (this.list === "Operators" && this.hits) || this.advice.items(this.list);
  }

  /** `inPlace` is for a click in the drawing, which must not move under the pointer. */
  select(item: Item, { inPlace = false } = {}): void {
    this.selected = item;
    this.network = item.network;
    if (!inPlace) this.reveals++;
    // Selecting an operator keeps the list that the user is working through.
    if (item.list !== "Operators" && !this.shown.includes(item)) this.show(item.list, null);
    this.changed();
  }

  /** Selects the operator's group, or the operator if it has none or its group is selected. */
  pick(network: Network, operator: number, options?: { inPlace: boolean }): void {
    const group = this.advice.groupItem(network, operator);
    const item =
      group && group !== this.selected ? group : this.advice.operatorItem(network, operator);
    if (item) this.select(item, options);
  }

  /** Shows a list or one category of it, and selects its first item unless the selection is in it. */
  browse(list: ListName, category: string | null = null): void {
    this.show(list, category);
    const [first] = this.shown;
    const stays = this.selected !== null && this.shown.includes(this.selected);
    if (first && !stays && (list !== "Operators" || category !== null)) this.select(first);
    else this.changed();
  }

  /** Selects the next or previous of the shown items, and wraps around at the ends. */
  step(by: 1 | -1): void {
    const at = this.selected ? this.shown.indexOf(this.selected) : -1;
    const item = this.shown.at(at < 0 ? Math.min(by, 0) : (at + by) % this.shown.length);
    if (item) this.select(item);
  }

  /** Keeps the operators that have every word in their name, type or original names. */
  search(query: string): void {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = ({ position }: Item) =>
      words.every((word) => this.searchTexts()[position]?.includes(word));
    this.query = query;
    this.hits = words.length > 0 ? this.advice.items("Operators").filter(matches) : null;
    this.show("Operators", null);
    this.changed();
  }

  showNetwork(network: Network): void {
    const item = this.shown.find((one) => one.network === network);
    if (item) this.select(item);
    else {
      this.network = network;
      this.selected = null;
      this.changed();
    }
  }

  private show(list: ListName, category: string | null): void {
    this.list = list;
    this.category = category;
    this.refresh();
  }

  private refresh(): void {
    const { items, category } = this;
    this.shown = category === null ? items : items.filter((item) => item.category === category);
  }
}

function searchText({ network, operators: [operator = 0], category }: Item): string {
  return [network.nameOf(operator), category, ...network.originsOf(operator)]
    .join(" ")
    .toLowerCase();
}
