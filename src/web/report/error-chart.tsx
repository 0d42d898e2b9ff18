// This chart shows the error along the execution order, with zoom and selection.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { countingTicks, type Span } from "../shared/chart/axis";
import { Plot } from "../shared/chart/plot";
import { contains, fitted, lengthOf, scaled, shifted, wholeView } from "../shared/chart/view";
import { Fact, Panel } from "../shared/controls";
import { counted, formatCount, formatNumber } from "../shared/format";
import { clamp, positionOfLargest } from "../shared/numbers";
import { HEADROOM, markedOperators, paintBackground, paintMarks } from "./error-chart-paint";
import type { Model } from "./model";
import { ErrorSplit } from "./operator-parts";
import { operatorStatus } from "./status";

interface Props {
  model: Model;
  selected: number | null;
  onSelect: (operator: number) => void;
}

const ZOOM_STEP = 3;

export function ErrorChart({ model, selected, onSelect }: Props) {
  const count = model.operators.length;
  const series = useMemo(() => placedSeries(model), [model]);
  const zoom = useZoom(count, selected);
  const scene = { model, ...series, selected };

  function onKeyDown(event: KeyboardEvent): void {
    const step = (distance: number) => onSelect(clamp((selected ?? -1) + distance, 0, count - 1));
    const actions: Record<string, () => void> = {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      Home: () => onSelect(0),
      End: () => onSelect(count - 1),
      "+": zoom.closer,
      "=": zoom.closer,
      "-": zoom.farther,
      "0": zoom.reset,
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  const pick = (first: number, last: number) =>
    markedOperators(model).find((position) => position >= first && position <= last) ??
    positionOfLargest(series.errors, first, last);

  return (
    <Panel title="Error along execution order" tools={<ZoomButtons zoom={zoom} />}>
      <div
        class="error-chart"
        role="slider"
        tabIndex={0}
        aria-label="Selected operator"
        aria-valuemin={1}
        aria-valuemax={count}
        aria-valuenow={(selected ?? 0) + 1}
        aria-valuetext={model.operators[selected ?? -1]?.name}
        onKeyDown={onKeyDown}
        onDblClick={zoom.reset}
      >
        <Plot
          label={`The error of ${counted(count, "operator")}, on a logarithmic scale`}
          count={count}
          view={zoom.view}
          xTicks={(view, width) => countingTicks(view, width, 1)}
          y={model.errorAxis}
          line={series.errors}
          headroom={HEADROOM}
          under={(painter) => paintBackground(painter, scene)}
          over={(painter) => paintMarks(painter, scene)}
          pick={pick}
          tooltip={(position) => <OperatorTip model={model} position={position} />}
          onSelect={onSelect}
          onView={zoom.show}
        />
      </div>
      <Legend model={model} view={zoom.view} />
    </Panel>
  );
}

function placedSeries({ operators, errorAxis: { place } }: Model) {
  return {
    errors: operators.map((operator) => place(operator.error)),
    introduced: operators.map((operator) => place(operator.introduced)),
  };
}

/** The view follows the selection, and zooms around it. */
function useZoom(count: number, selected: number | null) {
  const [view, setView] = useState(() => wholeView(count));
  const show = (wanted: Span) => setView(fitted(wanted, count));
  const middle = (view.min + view.max) / 2;
  const pivot = selected !== null && contains(view, selected) ? selected : middle;
  useLayoutEffect(() => {
    if (selected !== null && !contains(view, selected)) show(shifted(view, selected - middle));
  }, [selected]);
  return {
    view,
    show,
    isWhole: lengthOf(view) >= count,
    closer: () => show(scaled(view, 1 / ZOOM_STEP, pivot)),
    farther: () => show(scaled(view, ZOOM_STEP, pivot)),
    reset: () => show(wholeView(count)),
  };
}

function ZoomButtons({ zoom }: { zoom: ReturnType<typeof useZoom> }) {
  const button = (word: string, title: string, onClick: () => void, disabled = false) => (
    <button type="button" class="button" title={title} disabled={disabled} onClick={onClick}>
      {word}
    </button>
  );
  return (
    <div class="buttons trailing">
      {button("Zoom in", "Key +, or drag across the chart, or Ctrl and the wheel", zoom.closer)}
      {button("Zoom out", "Key -", zoom.farther, zoom.isWhole)}
      {button("Show all", "Key 0, or double-click the chart", zoom.reset, zoom.isWhole)}
    </div>
  );
}

function Legend({ model, view }: { model: Model; view: Span }) {
  const count = model.operators.length;
  const range = `${formatCount(Math.ceil(view.min) + 1)} to ${formatCount(Math.floor(view.max) + 1)}`;
  return (
    <ul class="legend chart-legend">
      <li>
        <span class="swatch-line" /> error
      </li>
      <li>
        <span class="swatch-bar" /> introduced
      </li>
      {model.firstDivergence !== null && (
        <li>
          <span class="dot" data-tone="bad" /> first divergence
        </li>
      )}
      {model.suspects.some((suspect) => suspect !== model.firstDivergence) && (
        <li>
          <span class="dot" data-tone="warn" /> suspect
        </li>
      )}
      <li class="trailing">
        {lengthOf(view) < count && `${range} of `}
        {counted(count, "operator")}
      </li>
    </ul>
  );
}

function OperatorTip({ model, position }: { model: Model; position: number }) {
  const operator = model.operators[position];
  if (!operator) return null;
  const about = [`no. ${formatCount(position + 1)}`, operator.type];
  return (
    <>
      <b class="few-lines">{operator.name}</b>
      <p class="muted">
        {[...about, operatorStatus(model, position)?.word].filter(Boolean).join(" · ")}
      </p>
      <dl class="fact-lines">
        <Fact term="Error">{formatNumber(operator.error)}</Fact>
        <ErrorSplit operator={operator} />
      </dl>
    </>
  );
}
