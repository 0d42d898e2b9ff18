// The inspector shows the selected tensor. Its height is fixed, so that the table below does not
// move under the pointer.

import { Badge, Chip, Clipped, Fact, Name, Panel } from "../shared/controls";
import { formatNumber } from "../shared/format";
import { DetailViews } from "./detail-views";
import type { Model, Row } from "./model";
import { ErrorSplit, HINTS } from "./operator-parts";
import { operatorStatus } from "./status";

interface Props {
  model: Model;
  selected: number;
  onSelect: (row: number) => void;
}

export function Inspector(props: Props) {
  const { model, selected } = props;
  const row = model.rows[selected];
  if (!row) return null;
  const detail = model.details.find((candidate) => candidate.row === selected);
  const status = operatorStatus(model, row.operator);
  const tools = (
    <>
      <h3>
        <Name text={row.tensor} />
      </h3>
      {status && <Badge tone={status.tone}>{status.word}</Badge>}
      {model.details.length > 1 && <DetailPicker {...props} />}
    </>
  );
  return (
    <Panel
      title="Selected tensor"
      class={model.verdict === null ? "inspector roomy" : "inspector"}
      tools={tools}
    >
      <Identity model={model} row={row} />
      <div class={detail ? "inspector-body" : "inspector-body without-charts"}>
        <Metrics model={model} row={row} />
        {detail ? <DetailViews key={selected} detail={detail} /> : <NoDetail {...props} />}
      </div>
    </Panel>
  );
}

function Identity({ model, row }: { model: Model; row: Row }) {
  const operator = model.operators[row.operator ?? -1];
  const facts = Object.entries({
    Type: row.opType,
    Shape: row.shape,
    "Data types": row.types,
    Golden: row.golden,
    "Counts for": operator && !row.tensor.startsWith(`${operator.name}:`) ? operator.name : "",
    Note: row.error === null ? "" : row.note,
  }).filter(([, text]) => text);
  return (
    <dl class="inline-facts identity">
      {facts.map(([term, text]) => (
        <Fact key={term} term={term}>
          <Clipped text={text} />
        </Fact>
      ))}
      {operator && <ErrorSplit operator={operator} />}
    </dl>
  );
}

function Metrics({ model, row }: { model: Model; row: Row }) {
  return (
    <section class="metrics" aria-label="Metrics">
      <h4>Metrics</h4>
      {row.error === null ? (
        <p class="toned" data-tone="warn">
          Not compared{row.note && `: ${row.note}`}
        </p>
      ) : (
        <dl class="fact-lines">
          <Fact term="Error" hint={HINTS.error}>
            <b>{formatNumber(row.error)}</b>
          </Fact>
          {model.columns.map((name, index) => (
            <Fact key={name} term={name}>
              <Clipped text={row.cells[index] ?? ""} />
            </Fact>
          ))}
        </dl>
      )}
    </section>
  );
}

function DetailPicker({ model, selected, onSelect }: Props) {
  const isDetailed = model.details.some(({ row }) => row === selected);
  return (
    <select
      class="field trailing"
      aria-label="Tensors with charts"
      value={isDetailed ? selected : ""}
      onChange={(event) => onSelect(Number(event.currentTarget.value))}
    >
      <option value="" disabled>
        Tensors with charts
      </option>
      {model.details.map(({ row }) => (
        <option key={row} value={row}>
          {model.rows[row]?.tensor} · {formatNumber(model.rows[row]?.error ?? Number.NaN)}
        </option>
      ))}
    </select>
  );
}

function NoDetail({ model, onSelect }: Props) {
  return (
    <div class="no-detail">
      <p class="muted">
        {model.details.length > 0
          ? "The report has charts for these tensors only:"
          : "The report has no charts of single tensors."}
      </p>
      <div class="buttons">
        {model.details.map(({ row }) => (
          <Chip key={row} onClick={() => onSelect(row)}>
            <Name text={model.rows[row]?.tensor ?? ""} />
            <span class="muted">{formatNumber(model.rows[row]?.error ?? Number.NaN)}</span>
          </Chip>
        ))}
      </div>
    </div>
  );
}
