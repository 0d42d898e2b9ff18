// These parts make an operator and its errors look the same wherever they appear.

import { Fact, Name } from "../shared/controls";
import { formatNumber } from "../shared/format";
import { BarCell } from "../shared/table/table";
import type { Model, Operator } from "./model";
import { operatorStatus } from "./status";

export const HINTS = {
  error: "Relative Euclidean distance: ‖target − golden‖ / ‖golden‖",
  inherited: "The largest error among the operator's inputs",
  introduced: "How far the error of its outputs exceeds that of its inputs",
};

export function ErrorSplit({ operator: { inherited, introduced } }: { operator: Operator }) {
  return (
    <>
      <Fact term="Inherited" hint={HINTS.inherited}>
        {inherited === null ? "unknown" : formatNumber(inherited)}
      </Fact>
      <Fact term="Introduced" hint={HINTS.introduced}>
        {formatNumber(introduced)}
      </Fact>
    </>
  );
}

/** Shows a name in a table. A dot marks the first divergence and the suspects. */
export function MarkedName(props: { model: Model; operator: number | null; name: string }) {
  const status = operatorStatus(props.model, props.operator);
  return (
    <span class="marked-name">
      {status && <span class="dot" data-tone={status.tone} title={status.word} />}
      <Name text={props.name} />
    </span>
  );
}

export function ErrorCell(props: { model: Model; error: number | null; series: 1 | 2 }) {
  const { model, error, series } = props;
  if (error === null) return <span class="muted">–</span>;
  return (
    <BarCell text={formatNumber(error)} share={model.errorAxis.share(error)} series={series} />
  );
}
