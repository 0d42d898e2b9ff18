import { Observable } from "../../../shared/observable";
import type { EntryId } from "../../api/profile";
import { type LaneNode, selfAndAncestors } from "./tree";

export type PaneName = "pinned" | "main";

/** Records what the user expanded and collapsed in one pane. */
export class Folds {
  /** Set by "Expand all" or "Collapse all", which also apply to lanes that are loaded later. */
  all: boolean | null = null;
  choices = new Map<string, boolean>();

  /** Returns null if the user has made no choice. */
  choiceFor(node: LaneNode): boolean | null {
    return this.choices.get(node.key) ?? (node.kind === "host" ? null : this.all);
  }
}

/** Decides which lanes are listed, and how. All lanes are named by their keys. */
export class Arrangement extends Observable {
  readonly folds: Record<PaneName, Folds> = { pinned: new Folds(), main: new Folds() };
  /** An empty filter lets everything through. */
  rankFilter = new Set<EntryId>();
  unitFilter = new Set<string>();
  hidden = new Set<string>();
  pins: string[] = [];
  /** The pins that were made by a jump to a collective, and not by the user. */
  private peerPins = new Set<string>();

  readonly showsRank = (entryId: EntryId): boolean =>
    this.rankFilter.size === 0 || this.rankFilter.has(entryId);

  passesFilters(node: LaneNode): boolean {
    if (node.kind === "host") return node.ranks.some(({ entryId }) => this.showsRank(entryId));
    if (node.kind === "host-side") return true;
    if (node.kind === "rank") return this.showsRank(node.entryId);
    if (this.unitFilter.size === 0) return true;
    const related = node.kind === "process" ? node.children : [node.parent];
    return [node, ...related].some(({ name }) => this.unitFilter.has(name));
  }

  /** Call this when the lanes themselves change, as when Python calls are hidden. */
  refresh(): void {
    this.changed();
  }

  setRankFilter(entryIds: EntryId[]): void {
    this.rankFilter = new Set(entryIds);
    this.changed();
  }

  /** Also opens closed nodes, because the user wants to see those lanes on every rank. */
  setUnitFilter(names: string[]): void {
    const { main } = this.folds;
    main.all ||= null;
    main.choices = new Map([...main.choices].filter(([, isOpen]) => isOpen));
    this.unitFilter = new Set(names);
    this.changed();
  }

  setOpen(pane: PaneName, key: string, isOpen: boolean): void {
    this.folds[pane].choices.set(key, isOpen);
    this.changed();
  }

  setAllOpen(isOpen: boolean): void {
    for (const folds of Object.values(this.folds)) {
      folds.all = isOpen;
      folds.choices.clear();
    }
    this.changed();
  }

  hide(keys: Iterable<string>): void {
    for (const key of keys) this.hidden.add(key);
    this.changed();
  }

  unhide(keys: Iterable<string>): void {
    for (const key of [...keys]) this.hidden.delete(key);
    this.changed();
  }

  /** Undoes whatever keeps the node, or any row of it, out of the main pane. */
  reveal(node: LaneNode): void {
    if ("entryId" in node && !this.showsRank(node.entryId)) this.rankFilter.add(node.entryId);
    if (!this.passesFilters(node)) this.unitFilter.add(node.name);
    for (const { key } of selfAndAncestors(node)) {
      this.hidden.delete(key);
      this.folds.main.choices.set(key, true);
    }
    this.changed();
  }

  setPins(keys: string[]): void {
    this.pins = [...new Set(keys)];
    this.changed();
  }

  pin(keys: string[]): void {
    for (const key of keys) this.peerPins.delete(key);
    this.setPins([...this.pins, ...keys]);
  }

  /** These pins replace those of the previous jump, so that they do not pile up. */
  pinPeers(keys: string[]): void {
    const own = new Set(this.pins.filter((key) => !this.peerPins.has(key)));
    this.peerPins = new Set(keys.filter((key) => !own.has(key)));
    this.setPins([...own, ...keys]);
  }

  unpin(keys: string[]): void {
    const gone = new Set(keys);
    this.setPins(this.pins.filter((key) => !gone.has(key)));
  }

  /** Moves a pin to the place of `target`: before it from below, and after it from above. */
  movePin(key: string, target: string): void {
    const pins = this.pins.filter((pin) => pin !== key);
    pins.splice(this.pins.indexOf(target), 0, key);
    this.setPins(pins);
  }
}
