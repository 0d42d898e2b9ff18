import type { ComponentChildren } from "preact";
import type { CardId } from "../api/profile";
import type { Session } from "../shell/session";
import { UnparsedCard } from "../shell/unparsed-card";

interface Props {
  session: Session;
  card: CardId;
  /** The picker stays visible while the rank has nothing to show. */
  picker: ComponentChildren;
  children: ComponentChildren;
}

/** Shows its children once the rank is parsed. */
export function CardPane({ session, card, picker, children }: Props) {
  if (session.card(card)?.is_parsed) return <>{children}</>;
  return (
    <div class="remote-table">
      <div class="table-bar">{picker}</div>
      <UnparsedCard session={session} card={card} />
    </div>
  );
}
