import { positions } from "../../shared/numbers";
import type { KernelFacts } from "../api/timeline";
import { DETAIL } from "../strings/panels";
import { Block, Facts } from "./facts";

/** An empty shape among others is a scalar's, so it keeps its place. */
function split(list: string | null): string[] {
  const bare = list?.replaceAll('"', "");
  return bare ? bare.split(";") : [];
}

function tensorsOf(kernel: KernelFacts, side: "input" | "output") {
  const shapes = split(kernel[`${side}_shapes`]);
  const types = split(kernel[`${side}_types`]);
  const formats = split(kernel[`${side}_formats`]);
  return positions(Math.max(shapes.length, types.length, formats.length)).map((at) => ({
    name: DETAIL[side](at),
    cells: [shapes.length > 0 ? `[${shapes[at] ?? ""}]` : "", types[at], formats[at]],
  }));
}

function launchFactsOf(kernel: KernelFacts): [string, string][] {
  const parts = ["operator", "module", "source", "launch"] as const;
  return parts.flatMap((part): [string, string][] => {
    const text = kernel[part];
    return text ? [[DETAIL.launchedBy[part], text]] : [];
  });
}

export function KernelBlock({ kernel }: { kernel: KernelFacts }) {
  const tensors = [...tensorsOf(kernel, "input"), ...tensorsOf(kernel, "output")];
  return (
    <Block title={DETAIL.kernel}>
      <p>{DETAIL.kernelSummary(kernel)}</p>
      <Facts facts={launchFactsOf(kernel)} />
      {tensors.length === 0 ? (
        <p class="muted">{DETAIL.noTensors}</p>
      ) : (
        <table class="tensors" aria-label={DETAIL.tensors}>
          <tbody>
            {tensors.map(({ name, cells }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {cells.map((cell, at) => (
                  <td key={at}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Facts facts={kernel.metrics} />
    </Block>
  );
}
