import type { ComponentChildren } from "preact";
import type { EntryId } from "../api/profile";
import type { Session } from "../shell/session";
import { UnparsedRank } from "../shell/unparsed-rank";

interface Props {
  session: Session;
  entryId: EntryId;
  /** The picker stays visible while the rank has nothing to show. */
  picker: ComponentChildren;
  children: ComponentChildren;
}

/** Shows its children once the rank is parsed. */
export function RankPane({ session, entryId, picker, children }: Props) {
  if (session.rank(entryId)?.is_parsed) return <>{children}</>;
  return (
    <div class="remote-table">
      <div class="table-bar">{picker}</div>
      <UnparsedRank session={session} entryId={entryId} />
    </div>
  );
}
