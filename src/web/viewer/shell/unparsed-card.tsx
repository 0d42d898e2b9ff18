import type { CardId } from "../api/profile";
import { CARDS } from "../strings/shell";
import { cardName } from "./card-names";
import type { Session } from "./session";

/** This placeholder is shown until a rank is parsed. */
export function UnparsedCard({ session, card }: { session: Session; card: CardId }) {
  const known = session.card(card);
  const name = known ? cardName(known) : "";
  const parsing = session.status.parsing.find((job) => job.card === card);
  const failure = session.status.failed.find((job) => job.card === card);
  if (parsing) {
    const text = parsing.done > 0 ? CARDS.parsing(name) : CARDS.waiting(name);
    return (
      <div class="empty unparsed-card">
        <p role="status">{text}</p>
        <progress aria-label={text} value={parsing.done} />
      </div>
    );
  }
  return (
    <div class="empty unparsed-card">
      <p>{CARDS.unparsed(name)}</p>
      {failure && (
        <p class="toned" data-tone="bad" role="alert">
          {failure.message}
        </p>
      )}
      <button type="button" class="button" onClick={() => session.parse([card])}>
        {CARDS.parse(name)}
      </button>
    </div>
  );
}
