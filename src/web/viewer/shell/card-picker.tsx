// Chooses one rank: first its host, if hosts are known, and then a rank of that host.

import { useState } from "preact/hooks";
import { Select } from "../../shared/choices";
import type { Card, CardId } from "../api/profile";
import { CARDS } from "../strings/shell";
import { cardName, hostName } from "./card-names";
import type { Session } from "./session";

interface Props {
  session: Session;
  card: CardId;
  onChoose: (card: CardId) => void;
  /** Says which ranks are offered. By default all are. */
  filter?: (card: Card) => boolean;
}

/** With more cards than this to choose from, a box narrows the list as the user types. */
const LONGEST_LIST = 100;

const hostOf = (card: Card | undefined) => (card?.host ? hostName(card.host) : CARDS.noHost);

const choiceText = (card: Card) =>
  card.is_parsed ? cardName(card) : CARDS.unparsedChoice(cardName(card));

export function CardPicker({ session, card, onChoose, filter = () => true }: Props) {
  const [typed, setTyped] = useState("");
  const chosen = session.card(card);
  const cards = session.profile.cards.filter((other) => other === chosen || filter(other));
  const ofHost = cards.filter((other) => hostOf(other) === hostOf(chosen));
  const isLong = ofHost.length > LONGEST_LIST;
  const choose = (other: Card | undefined) => other && onChoose(other.card);
  const matching = (text: string) =>
    ofHost.filter((other) => cardName(other).includes(text.trim()));

  function onInput({ currentTarget: { value } }: { currentTarget: HTMLInputElement }): void {
    setTyped(value);
    if (value.trim()) choose(matching(value)[0]);
  }

  if (!chosen) return null;
  const listed = isLong ? matching(typed) : ofHost;
  return (
    <span class="card-picker">
      {cards.some((other) => other.host) && (
        <Select
          label={CARDS.host}
          choices={[...new Set(cards.map(hostOf))]}
          chosen={hostOf(chosen)}
          textOf={(host) => host}
          onChoose={(host) => choose(cards.find((other) => hostOf(other) === host))}
        />
      )}
      <Select
        label={CARDS.rank}
        choices={listed.includes(chosen) ? listed : [chosen, ...listed]}
        chosen={chosen}
        textOf={choiceText}
        onChoose={choose}
      />
      {isLong && (
        <input
          class="field"
          type="search"
          aria-label={CARDS.narrow}
          placeholder={CARDS.narrow}
          value={typed}
          onInput={onInput}
        />
      )}
    </span>
  );
}
