// Lists what the import could not read, or had to leave out.

import { Badge, Name } from "../../shared/controls";
import { Popover } from "../../shared/popover";
import type { Session } from "../shell/session";
import { PROBLEMS } from "../strings/shell";

const MAX_LISTED = 200;

function problemsOf(session: Session) {
  const failures = session.status.failed.map(({ card: entryId, message }) => ({
    kind: PROBLEMS.failed,
    is_loss: true,
    message,
    path: session.rank(entryId)?.path ?? null,
  }));
  const warnings = session.profile.problems.map((problem) => ({
    ...problem,
    kind: problem.is_loss ? PROBLEMS.loss : PROBLEMS.note,
  }));
  return [...failures, ...warnings].sort((a, b) => Number(b.is_loss) - Number(a.is_loss));
}

export function Problems({ session }: { session: Session }) {
  const problems = problemsOf(session);
  if (problems.length === 0) return null;
  return (
    <Popover label={PROBLEMS.label(problems.length)} tone={problems[0]?.is_loss ? "bad" : "warn"}>
      <ul class="warnings problems">
        {problems.slice(0, MAX_LISTED).map(({ kind, is_loss, message, path }, at) => (
          <li key={at}>
            <Badge tone={is_loss ? "bad" : "warn"}>{kind}</Badge>
            {path && <Name text={path} />}
            <p>{message}</p>
          </li>
        ))}
      </ul>
      {problems.length > MAX_LISTED && (
        <p class="muted colophon">{PROBLEMS.more(problems.length - MAX_LISTED)}</p>
      )}
    </Popover>
  );
}
