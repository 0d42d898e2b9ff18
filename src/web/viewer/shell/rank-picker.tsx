// Chooses one rank: first its host, if hosts are known, and then a rank of that host.

import { useState } from "preact/hooks";
import { Select } from "../../shared/choices";
import type { EntryId, RankInfo } from "../api/profile";
import { RANKS } from "../strings/shell";
import { hostName, rankName } from "./rank-names";
import type { Session } from "./session";

interface Props {
  session: Session;
  entryId: EntryId;
  onChoose: (entryId: EntryId) => void;
  /** Says which ranks are offered. By default all are. */
  filter?: (rank: RankInfo) => boolean;
}

/** With more ranks than this to choose from, a box narrows the list as the user types. */
const LONGEST_LIST = 100;

const hostOf = (rank: RankInfo | undefined) => (rank?.host ? hostName(rank.host) : RANKS.noHost);

const choiceText = (rank: RankInfo) =>
  rank.is_parsed ? rankName(rank) : RANKS.unparsedChoice(rankName(rank));

export function RankPicker({ session, entryId, onChoose, filter = () => true }: Props) {
  const [typed, setTyped] = useState("");
  const chosen = session.rank(entryId);
  const ranks = session.profile.cards.filter((other) => other === chosen || filter(other));
  const ofHost = ranks.filter((other) => hostOf(other) === hostOf(chosen));
  const isLong = ofHost.length > LONGEST_LIST;
  const choose = (other: RankInfo | undefined) => other && onChoose(other.card);
  const matching = (text: string) =>
    ofHost.filter((other) => rankName(other).includes(text.trim()));

  function onInput({ currentTarget: { value } }: { currentTarget: HTMLInputElement }): void {
    setTyped(value);
    if (value.trim()) choose(matching(value)[0]);
  }

  if (!chosen) return null;
  const listed = isLong ? matching(typed) : ofHost;
  return (
    <span class="rank-picker">
      {ranks.some((other) => other.host) && (
        <Select
          label={RANKS.host}
          choices={[...new Set(ranks.map(hostOf))]}
          chosen={hostOf(chosen)}
          textOf={(host) => host}
          onChoose={(host) => choose(ranks.find((other) => hostOf(other) === host))}
        />
      )}
      <Select
        label={RANKS.rank}
        choices={listed.includes(chosen) ? listed : [chosen, ...listed]}
        chosen={chosen}
        textOf={choiceText}
        onChoose={choose}
      />
      {isLong && (
        <input
          class="field"
          type="search"
          aria-label={RANKS.narrow}
          placeholder={RANKS.narrow}
          value={typed}
          onInput={onInput}
        />
      )}
    </span>
  );
}
