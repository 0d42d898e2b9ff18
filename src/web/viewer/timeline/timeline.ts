import { Observable } from "../../shared/observable";
import type { CardId } from "../api/profile";
import type { Outline, Place, Search, Slice, Span } from "../api/timeline";
import type { Session } from "../shell/session";
import type { Selection, TimelineLink } from "./link";

export class Timeline extends Observable implements TimelineLink {
  selection: Selection | null = null;
  view: Span = { from_ns: 0, to_ns: 1 };
  hidesPython = false;
  eventLanes: TimelineLink["eventLanes"] = null;
  search: Search | null = null;

  constructor(readonly session: Session) {
    super();
  }

  get shownCards(): CardId[] {
    return this.session.profile.cards.filter((card) => card.timeline).map(({ card }) => card);
  }

  setSearch(search: Search | null): void {
    this.search = search;
    this.changed();
  }

  async outline(card: CardId): Promise<Outline> {
    const [outline] = await this.session.client.ask("outlines", { cards: [card] });
    return outline ?? { card, processes: [], has_python_stacks: false };
  }

  shiftOf(_card: CardId, _lane?: number): number {
    return 0;
  }

  async showSlice(slice: Slice): Promise<void> {
    this.selection = {
      kind: "slice",
      slice,
      detail: await this.session.client.ask("slice", slice),
    };
    this.changed();
  }

  async showPlace(place: Place): Promise<void> {
    const slice = await this.session.client.ask("slice/locate", place);
    if (slice) await this.showSlice(slice);
  }

  fitSelection(): void {}
}
