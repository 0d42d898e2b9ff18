// Describes and draws a change.

import type { Tone } from "../../../shared/controls";
import type { Change, Diff } from "../../api/diff";
import { DIFF } from "../../strings/diff";
import { formatDuration } from "../../strings/units";

const MIN_COLOURED_PERCENT = 1;

export const differenceOf = ({ before, after }: Change): number => (after ?? 0) - (before ?? 0);

/** More time or memory is worse. A change that is too small to matter gets no colour. */
export function toneOf(percent: number | null): Tone {
  if (percent === null || Math.abs(percent) < MIN_COLOURED_PERCENT) return "neutral";
  return percent > 0 ? "warn" : "good";
}

export function percentText({ before, after, percent }: Change): string {
  if (percent !== null) return `${percent < 0 ? "" : "+"}${percent.toFixed(1)}%`;
  return before === 0 && after ? DIFF.isNew : "";
}

/** Returns the same first line as profile-diff prints. */
export function verdictOf(diff: Diff): string {
  const subject = diff.measure;
  const { before, after, percent } = subject === "kernels" ? diff.kernel_ns : diff.step_ns;
  if (before === null || after === null || percent === null) return DIFF.nothingInCommon;
  return DIFF.verdict(subject, percent, formatDuration(after), formatDuration(before));
}

/** With `largest`, it adds a bar that grows from the middle, to the right for more time. */
export function Difference({ change, largest }: { change: Change; largest?: number }) {
  const difference = differenceOf(change);
  const text = `${difference > 0 ? "+" : ""}${formatDuration(difference)}`;
  const isNew = change.percent === null && difference > 0;
  return (
    <span class="difference" data-tone={isNew ? "warn" : toneOf(change.percent)}>
      {largest !== undefined && (
        <span class="difference-bar" style={{ "--share": difference / (largest || 1) }} />
      )}
      <span class="toned">{text}</span>
    </span>
  );
}
