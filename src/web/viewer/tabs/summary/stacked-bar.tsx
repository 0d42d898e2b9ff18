import { SUMMARY } from "../../strings/summary";
import { formatDuration } from "../../strings/units";
import { PARTS, type Times } from "./rank-times";

/** Fills a table cell with the parts of a step, and then their total. */
export function StackedBar({ times, longest }: { times: Times; longest: number }) {
  return (
    <span class="stacked-cell">
      <span class="stacked-bar">
        {PARTS.map(([part, colour]) => (
          <span
            key={part}
            title={`${SUMMARY.parts[part]}: ${formatDuration(times[part])}`}
            style={{ width: `${(100 * times[part]) / longest}%`, background: `var(--${colour})` }}
          />
        ))}
      </span>
      {formatDuration(times.total_ns)}
    </span>
  );
}
