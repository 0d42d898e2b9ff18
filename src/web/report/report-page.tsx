import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Chip, Name } from "../shared/controls";
import { Keys, Sources, TopBar } from "../shared/top-bar";
import { Coverage, GateResult } from "./checks";
import type { Report, Result } from "./data";
import { ErrorChart } from "./error-chart";
import { Inspector } from "./inspector";
import { type Model, toModel } from "./model";
import { Ranking } from "./ranking";
import { NO_FILTER, type RowFilter } from "./row-filter";
import { overallStatus } from "./status";
import { TensorTable } from "./tensor-table";
import { Verdict } from "./verdict";

const KEYS = [
  { key: "/", label: "Filter tensors" },
  { key: "← → Home End", label: "Select an operator, in the chart" },
  { key: "+ −", label: "Zoom the chart" },
  { key: "0", label: "Show all of the chart" },
  { key: "↑ ↓ PgUp PgDn Home End", label: "Select a row, in a table" },
];

export function ReportPage({ report }: { report: Report }) {
  const [shown, setShown] = useState(report.leading);
  const result = report.results[shown];
  useLayoutEffect(() => {
    if (result) document.title = `${overallStatus(result).word} · ascendtool compare`;
  }, [result]);
  return (
    <>
      <TopBar command="compare">
        <Sources
          sources={
            result ? { Target: result.target, Golden: result.golden, Network: result.network } : {}
          }
        />
        <Keys keys={KEYS} version={report.version} />
      </TopBar>
      <main>
        {report.results.length > 1 && (
          <Switcher results={report.results} shown={shown} onShow={setShown} />
        )}
        {result ? <ResultView key={shown} result={result} /> : <p class="empty">No results.</p>}
      </main>
      <footer>Written by ascendtool {report.version}</footer>
    </>
  );
}

function Switcher(props: { results: Result[]; shown: number; onShow: (index: number) => void }) {
  return (
    <nav class="buttons switcher" aria-label="Results">
      {props.results.map((result, index) => {
        const { word, tone } = overallStatus(result);
        return (
          <Chip key={index} pressed={index === props.shown} onClick={() => props.onShow(index)}>
            <span class="dot" data-tone={tone} />
            <Name text={result.name} />
            <span class="muted">{word}</span>
          </Chip>
        );
      })}
    </nav>
  );
}

/** Holds the one selection that every panel shows. */
function ResultView({ result }: { result: Result }) {
  const model = useMemo(() => toModel(result), [result]);
  const [row, setRow] = useState(() => firstRowToShow(model));
  const [filter, setFilter] = useState(NO_FILTER);
  const table = useRef<HTMLDivElement>(null);

  const operator = model.rows[row]?.operator ?? null;
  const selectOperator = (position: number) => setRow(model.operators[position]?.row ?? row);
  const byOperator = { model, selected: operator, onSelect: selectOperator };
  const hasTable = model.verdict !== null || model.rows.length > 1;

  function showRows(subset: RowFilter["subset"]): void {
    setFilter({ ...NO_FILTER, subset });
    table.current?.scrollIntoView({ block: "nearest" });
  }
  const onShowRows = hasTable ? showRows : undefined;

  return (
    <>
      <div class="summary">
        <Verdict model={model} onSelect={selectOperator} />
        <div class="panel checks">
          <GateResult model={model} onShowRows={onShowRows} />
          <Coverage model={model} onShowRows={onShowRows} />
        </div>
      </div>
      {model.operators.length > 0 && (
        <div class="operators">
          <ErrorChart {...byOperator} />
          <Ranking {...byOperator} />
        </div>
      )}
      <Inspector model={model} selected={row} onSelect={setRow} />
      {hasTable && (
        <div ref={table}>
          <TensorTable
            model={model}
            selected={row}
            onSelect={setRow}
            filter={filter}
            onFilter={setFilter}
          />
        </div>
      )}
    </>
  );
}

function firstRowToShow({ details, operators, firstDivergence }: Model): number {
  return details[0]?.row ?? operators[firstDivergence ?? 0]?.row ?? 0;
}
