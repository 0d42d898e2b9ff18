import type { EntryId } from "../api/profile";
import { RANKS } from "../strings/shell";
import { rankName } from "./rank-names";
import type { Session } from "./session";

/** This placeholder is shown until a rank is parsed. */
export function UnparsedRank({ session, entryId }: { session: Session; entryId: EntryId }) {
  const known = session.rank(entryId);
  const name = known ? rankName(known) : "";
  const parsing = session.status.parsing.find((job) => job.card === entryId);
  const failure = session.status.failed.find((job) => job.card === entryId);
  if (parsing) {
    const text = parsing.done > 0 ? RANKS.parsing(name) : RANKS.waiting(name);
    return (
      <div class="empty unparsed-rank">
        <p role="status">{text}</p>
        <progress aria-label={text} value={parsing.done} />
      </div>
    );
  }
  return (
    <div class="empty unparsed-rank">
      <p>{RANKS.unparsed(name)}</p>
      {failure && (
        <p class="toned" data-tone="bad" role="alert">
          {failure.message}
        </p>
      )}
      <button type="button" class="button" onClick={() => session.parse([entryId])}>
        {RANKS.parse(name)}
      </button>
    </div>
  );
}
