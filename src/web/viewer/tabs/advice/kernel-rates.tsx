import { formatCount, formatNumber } from "../../../shared/format";
import type { Advice } from "../../api/advice";
import type { Session } from "../../shell/session";
import { ADVICE } from "../../strings/advice";
import { formatDuration } from "../../strings/units";
import { showKernels } from "./evidence";

const LISTED_KERNELS = 15;

/** Lists what the longest kernels reach, and what limits them. */
export function KernelRates({ session, advice }: { session: Session; advice: Advice }) {
  const kernels = advice.kernels.slice(0, LISTED_KERNELS);
  if (kernels.length === 0) return null;
  const { columns } = ADVICE;
  return (
    <section class="panel kernel-rates" aria-label={ADVICE.kernels}>
      <h2>{ADVICE.kernels}</h2>
      <table>
        <thead>
          <tr class="muted">
            <th>{columns.kernel}</th>
            <th class="figure">{columns.time}</th>
            <th class="figure">{columns.tflops}</th>
            <th class="figure">{columns.bandwidth}</th>
          </tr>
        </thead>
        <tbody>
          {kernels.map((kernel, place) => (
            <tr key={`${place} ${kernel.label}`}>
              <td>
                <button
                  type="button"
                  class="link clip"
                  title={kernel.label}
                  onClick={() => showKernels(session, advice, kernel)}
                >
                  {kernel.label}
                </button>
                {kernel.limit && (
                  <p class="muted">
                    {columns.limit}: {kernel.limit}
                  </p>
                )}
              </td>
              <td class="figure">{formatDuration(kernel.time_ns)}</td>
              <td class="figure">{kernel.tflops && formatNumber(kernel.tflops)}</td>
              <td class="figure">{kernel.gb_per_s && formatCount(Math.round(kernel.gb_per_s))}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
