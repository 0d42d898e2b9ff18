import type { Observable } from "../../shared/observable";
import type { CardId } from "../api/profile";
import type { Process, Scope, Search, Slice, SliceDetail, Span } from "../api/timeline";

export type Selection =
  /** `detail` is null until it has arrived. */
  | { kind: "slice"; slice: Slice; detail: SliceDetail | null }
  /** `span` is in drawn time, and each scope is in the time of its rank. */
  | { kind: "area"; span: Span; scopes: Scope[] }
  /** `span` is in drawn time. A point has equal ends. */
  | { kind: "marker"; name: string; span: Span };

export interface EventLanes {
  /** The key of the lane, process or rank in the tree. */
  key: string;
  label: string;
  scope: Scope;
}

/** It changes with each frame of a pan, so compare what you use before you render. */
export interface TimelineLink extends Observable {
  /** Keeps its identity until it changes. */
  readonly selection: Selection | null;
  /** In drawn time. */
  readonly view: Span;
  /** Every request about slices must pass it on. */
  readonly hidesPython: boolean;
  /** Parsed, and let through by the card filter, in the order of the tree. */
  readonly shownCards: CardId[];
  /** That of the selected slice, or the first of the selected area, or else the first shown. */
  readonly currentCard: CardId | undefined;
  /** The lanes that Events View lists. Keeps its identity until the user picks others. */
  readonly eventLanes: EventLanes | null;
  readonly search: Search | null;
  /** Counts up whenever a shift may have changed. */
  readonly shiftRevision: number;

  /** Hits are highlighted, and the rest dimmed. */
  setSearch(search: Search | null): void;
  /** What to add to a moment of the card for its drawn time; with `lane`, that of its process. */
  shiftOf(card: CardId, lane?: number): number;
  /** The same for the card's first process that has this role. */
  shiftOfRole(card: CardId, role: Process["role"]): number;
  /** Selects it, opens its lane and brings it into view. */
  showSlice(slice: Slice): Promise<void>;
  /** Zooms until the selection fills the screen. */
  fitSelection(): void;
}
