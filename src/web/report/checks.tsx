// These panels stand beside the verdict. They say which gate conditions failed, and how much was
// compared.

import { Name } from "../shared/controls";
import { counted, formatCount, formatShare } from "../shared/format";
import type { Coverage as CoverageData } from "./data";
import type { Model } from "./model";
import { failureSubset, NOT_COMPARED } from "./row-filter";

interface Props {
  model: Model;
  /** Narrows the table to a subset. It is absent if there is no table. */
  onShowRows: ((subset: string) => void) | undefined;
}

/** A run on a damaged folder can name every file in it. */
const MAX_FILES_LISTED = 200;

export function GateResult({ model: { gate }, onShowRows }: Props) {
  if (!gate || gate.failures.length === 0) return null;
  return (
    <section aria-label="Gate">
      <h2 class="toned" data-tone="bad">
        {counted(gate.failures.length, "gate condition")} failed
      </h2>
      <ul>
        {gate.failures.map(({ condition, summary, rows }, index) => (
          <li key={index}>
            <div class="spread">
              <code>{condition}</code>
              {onShowRows && rows.length > 0 && (
                <button type="button" class="link" onClick={() => onShowRows(failureSubset(index))}>
                  Show {counted(rows.length, "tensor")}
                </button>
              )}
            </div>
            <p class="muted">{summary}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Coverage({ model, onShowRows }: Props) {
  const { compared, total, causes, unreadable } = model.coverage;
  return (
    <section aria-label="Coverage">
      <div class="spread">
        <h2>
          Compared {formatCount(compared)} of {counted(total, "tensor")}
        </h2>
        <span class="muted">{formatShare(compared, total)}</span>
      </div>
      <div
        class="meter"
        data-tone={model.inconclusive ? "warn" : undefined}
        style={{ "--share": total > 0 ? compared / total : 0 }}
      />
      <ul>
        {causes.map(({ cause, count }) => (
          <li key={cause} class="spread">
            <span class="muted">{cause}</span>
            <span>{formatCount(count)}</span>
          </li>
        ))}
      </ul>
      {onShowRows && compared < total && (
        <button type="button" class="link" onClick={() => onShowRows(NOT_COMPARED)}>
          Show what was not compared
        </button>
      )}
      {unreadable.length > 0 && <Unreadable files={unreadable} />}
    </section>
  );
}

function Unreadable({ files }: { files: CoverageData["unreadable"] }) {
  const unlisted = files.length - MAX_FILES_LISTED;
  return (
    <details open={files.length <= 3}>
      <summary class="toned" data-tone="warn">
        {counted(files.length, "file")} could not be read
      </summary>
      <ul>
        {files.slice(0, MAX_FILES_LISTED).map(({ path, cause }, index) => (
          <li key={index}>
            <p class="spread">
              <Name text={path} />
            </p>
            <p class="muted">{cause}</p>
          </li>
        ))}
        {unlisted > 0 && <li class="muted">and {formatCount(unlisted)} more</li>}
      </ul>
    </details>
  );
}
