import { Panel } from "../../../shared/controls";
import { formatShare } from "../../../shared/format";
import type { EntryId } from "../../api/profile";
import type { Session } from "../../shell/session";
import { useAnswer } from "../../shell/use-answer";
import { OPERATOR } from "../../strings/operator";
import { formatDuration } from "../../strings/units";
import { rowsByName } from "../../table/cells";
import { Missing } from "../parts/controls";

interface Props {
  session: Session;
  entryId: EntryId;
  title: string;
  by: "type" | "core" | "communication_type";
  /** The cell of the bar that is marked. */
  chosen: string | null | undefined;
  onChoose: (cell: string | null) => void;
}

const MAX_BARS = 100;

/** Shows shares of a rank's kernel time, the largest first. */
export function ShareBars({ session, entryId, title, by, chosen, onChoose }: Props) {
  const source = { kind: "operators", card: entryId, by } as const;
  const { value: page, problem } = useAnswer(session, "table", { source, limit: MAX_BARS });
  const bars = rowsByName(page).map((row) => {
    const cell = row[by === "core" ? "core" : "type"] ?? null;
    return { cell: cell === null ? null : String(cell), share: Number(row.share), row };
  });
  const isUnknown = bars.length === 1 && (bars[0]?.cell ?? OPERATOR.unknown) === OPERATOR.unknown;
  const rest = (page?.count ?? 0) - bars.length;
  return (
    <Panel title={title} class="share-panel">
      <ul class="share-bars">
        {bars.map(({ cell, share, row }) => (
          <li key={cell}>
            <button type="button" aria-pressed={cell === chosen} onClick={() => onChoose(cell)}>
              <span class="clip" title={cell ?? undefined}>
                {cell ?? OPERATOR.unknown}
              </span>
              <span
                class="share-bar"
                data-of={by}
                style={{ "--share": share / (bars[0]?.share || 1) }}
              />
              <span>{formatShare(share, 1)}</span>
              <span class="muted">{formatDuration(Number(row.total_ns))}</span>
            </button>
          </li>
        ))}
        {rest > 0 && <li class="muted">{OPERATOR.moreShares(rest)}</li>}
        {isUnknown && <li class="muted">{OPERATOR.noTypes}</li>}
      </ul>
      {problem && <Missing why={problem} />}
    </Panel>
  );
}
