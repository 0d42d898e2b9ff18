// Draws one step as a bar that is split by cause.

import { formatShare } from "../../../shared/format";
import type { Activity, StepPart } from "../../api/advice";
import { ADVICE } from "../../strings/advice";
import { formatDuration } from "../../strings/units";
import { Swatch } from "../parts/controls";

const HUES: Record<Activity, string> = {
  computing: "--curve-1",
  communication: "--curve-2",
  copy: "--curve-4",
  idle: "--curve-3",
  other: "--curve-8",
};

/** Smaller parts are drawn, but not listed. */
const LEAST_LISTED_SHARE = 0.005;

/** The causes of one activity share its hue, and alternate in strength. */
function colourOf(part: StepPart, parts: StepPart[]): string {
  const place = parts.filter(({ activity }) => activity === part.activity).indexOf(part);
  const strength = [100, 62, 82, 44][place % 4] ?? 30;
  return `color-mix(in srgb, var(${HUES[part.activity]}) ${strength}%, var(--surface))`;
}

export function StepSplit({ parts, stepNs }: { parts: StepPart[]; stepNs: number }) {
  const listed = parts.filter((part) => part.time_ns >= LEAST_LISTED_SHARE * stepNs);
  return (
    <section class="panel step-split" aria-label={ADVICE.split}>
      <h2>{ADVICE.split}</h2>
      <div class="split-bar">
        {parts.map((part) => (
          <span
            key={part.cause}
            title={`${part.label}: ${formatDuration(part.time_ns)}`}
            style={{ flex: `${part.time_ns / stepNs} 0 0`, background: colourOf(part, listed) }}
          />
        ))}
      </div>
      <table>
        <tbody>
          {listed.map((part, place) => (
            <tr key={part.cause}>
              <td class="muted">
                {listed[place - 1]?.activity !== part.activity && ADVICE.activities[part.activity]}
              </td>
              <td>
                <Swatch colour={colourOf(part, listed)} /> {part.label}
              </td>
              <td class="figure">{formatDuration(part.time_ns)}</td>
              <td class="figure muted">{formatShare(part.time_ns, stepNs)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
