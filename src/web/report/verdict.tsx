// This panel says what was found and where, and how far it can be trusted.

import { Badge, Chip, Clipped, Fact, Name } from "../shared/controls";
import { formatCount, formatNumber } from "../shared/format";
import { type Model, type Operator, severity } from "./model";
import { HINTS } from "./operator-parts";
import { gateStatus, operatorStatus, overallStatus, verdictStatus } from "./status";

interface Props {
  model: Model;
  onSelect: (operator: number) => void;
}

export function Verdict({ model, onSelect }: Props) {
  const statuses = [verdictStatus(model), gateStatus(model)].filter((status) => status !== null);
  return (
    <section class="panel verdict" aria-label="Verdict" data-tone={overallStatus(model).tone}>
      <div class="headline">
        {statuses.map(({ word, tone }) => (
          <Badge key={word} tone={tone}>
            {word}
          </Badge>
        ))}
        <h1 title={model.headline}>{model.headline}</h1>
      </div>
      {model.explanation && <p class="explanation">{model.explanation}</p>}
      <FirstDivergence model={model} onSelect={onSelect} />
      {model.notes.length > 0 && (
        <ul class="notes">
          {model.notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
      {model.suspects.length > 0 && <Suspects model={model} onSelect={onSelect} />}
    </section>
  );
}

function FirstDivergence({ model, onSelect }: Props) {
  const position = model.firstDivergence;
  const operator = position === null ? undefined : model.operators[position];
  if (position === null || !operator) return null;
  return (
    <dl class="key-facts">
      <Fact term="First divergence">
        <button type="button" class="link" onClick={() => onSelect(position)}>
          <Name text={operator.name} />
        </button>
      </Fact>
      <Fact term="Type">
        <Clipped text={operator.type || "–"} />
      </Fact>
      <Fact term="Origins" hint="The layers of the original model that it was made from">
        <Clipped text={operator.origins || "–"} />
      </Fact>
      <Fact term="Position" hint="In execution order, among the operators that were compared">
        {formatCount(position + 1)} <small>of {formatCount(model.operators.length)}</small>
      </Fact>
      <Fact term="Error" hint={HINTS.error}>
        <span class="toned">{formatNumber(operator.error)}</span>
      </Fact>
      <Fact term="Error of its inputs" hint={HINTS.inherited}>
        <InputQuality operator={operator} floor={model.floor} />
      </Fact>
    </dl>
  );
}

function InputQuality({ operator: { inherited }, floor }: { operator: Operator; floor: number }) {
  if (inherited === null) return <small>none compared</small>;
  return (
    <>
      {formatNumber(inherited)}{" "}
      <small>{severity(inherited) > floor ? "above the floor" : "within the floor"}</small>
    </>
  );
}

function Suspects({ model, onSelect }: Props) {
  return (
    <div class="buttons suspects">
      <span class="muted" title="The operators whose error most exceeds all that came before">
        Suspects
      </span>
      {model.suspects.map((position) => {
        const operator = model.operators[position];
        if (!operator) return null;
        return (
          <Chip key={position} title={operator.type} onClick={() => onSelect(position)}>
            <span class="dot" data-tone={operatorStatus(model, position)?.tone} />
            <Name text={operator.name} />
            <span class="muted">{formatNumber(operator.error)}</span>
          </Chip>
        );
      })}
    </div>
  );
}
