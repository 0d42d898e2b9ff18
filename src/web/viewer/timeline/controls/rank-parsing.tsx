import type { RankInfo } from "../../api/profile";
import type { Session } from "../../shell/session";
import { TIMELINE } from "../../strings/timeline";

interface Props {
  session: Session;
  rank: RankInfo;
  onParse: () => void;
}

const WORDS = TIMELINE.parsing;

/** Shows a button beside the name of an unparsed rank, and its progress in its empty lane. */
export function RankParsing({ session, rank, onParse }: Props) {
  if (rank.is_parsed) return null;
  const { parsing, failed } = session.status;
  const progress = parsing.find((entry) => entry.card === rank.card);
  if (progress)
    return (
      <span class="rank-state">
        <progress aria-label={WORDS.progress} value={progress.done} />
        {progress.done > 0 ? `${Math.floor(100 * progress.done)}%` : WORDS.waiting}
      </span>
    );
  const failure = failed.find((entry) => entry.card === rank.card);
  return (
    <>
      <button type="button" class="link" onClick={onParse}>
        {failure ? WORDS.retry : WORDS.parse}
      </button>
      <span class="rank-state toned" data-tone={failure ? "bad" : "neutral"}>
        {failure?.message ?? WORDS.unparsed}
      </span>
    </>
  );
}
