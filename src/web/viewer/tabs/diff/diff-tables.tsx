import { useMemo } from "preact/hooks";
import { Panel } from "../../../shared/controls";
import { formatCount, formatNumber } from "../../../shared/format";
import type { Column } from "../../../shared/table/columns";
import { Table } from "../../../shared/table/table";
import { HEAD_HEIGHT, ROW_HEIGHT } from "../../../shared/table/use-row-window";
import type { Change, Diff, OperatorChange, StepChange } from "../../api/diff";
import { DIFF } from "../../strings/diff";
import { SUMMARY } from "../../strings/summary";
import { formatDuration } from "../../strings/units";
import { Remark } from "../parts/controls";
import { Difference, differenceOf, percentText } from "./changes";

const TITLES = DIFF.columns;
const MAX_STEPS_IN_VIEW = 6;
/** A full bar is at least this share of the time before, so that noise never fills a bar. */
const MIN_FULL_BAR = 0.05;

/** Holds the headings of the two sides. */
type Sides = Record<"before" | "after", string>;

interface Props {
  diff: Diff;
  sides: Sides;
}

/** Returns columns for before, after, the difference with its bar, and the change in percent. */
function changeColumns<Item>(
  items: Item[],
  sides: Sides,
  of: (item: Item) => Change,
): Column<Item>[] {
  const weight = (change: Change) =>
    Math.max(Math.abs(differenceOf(change)), MIN_FULL_BAR * (change.before ?? 0));
  const largest = items.reduce((most, item) => Math.max(most, weight(of(item))), 0);
  const side = (name: "before" | "after"): Column<Item> => ({
    title: sides[name],
    width: 92,
    numeric: true,
    key: (item) => of(item)[name],
    cell: (item) => formatDuration(of(item)[name] ?? 0),
  });
  return [
    side("before"),
    side("after"),
    {
      title: TITLES.difference,
      width: 200,
      grows: true,
      numeric: true,
      key: (item) => differenceOf(of(item)),
      cell: (item) => <Difference change={of(item)} largest={largest} />,
    },
    {
      title: TITLES.percent,
      width: 84,
      numeric: true,
      key: (item) => of(item).percent,
      cell: (item) => percentText(of(item)),
    },
  ];
}

function stepName({ before, after }: StepChange): string {
  const names = [before, after].map((name) => name ?? DIFF.wholeCapture);
  return [...new Set(names)].join(" / ");
}

function stepColumns(steps: StepChange[], sides: Sides): Column<StepChange>[] {
  const part = (title: string, of: (step: StepChange) => Change): Column<StepChange> => ({
    title,
    width: Math.max(100, 8 * title.length + 10),
    numeric: true,
    key: (step) => differenceOf(of(step)),
    cell: (step) => <Difference change={of(step)} />,
  });
  const { parts } = SUMMARY;
  return [
    { title: TITLES.step, width: 90, key: stepName },
    ...changeColumns(steps, sides, (step) => step.step_ns),
    part(parts.pure_computing_ns, (step) => step.computing_ns),
    part(parts.exposed_ns, (step) => step.exposed_ns),
    part(parts.free_ns, (step) => step.free_ns),
    part(parts.preparing_ns, (step) => step.preparing_ns),
  ];
}

function operatorColumns(operators: OperatorChange[], sides: Sides): Column<OperatorChange>[] {
  const count = (calls: number) =>
    Number.isInteger(calls) ? formatCount(calls) : formatNumber(calls);
  return [
    { title: TITLES.type, width: 200, grows: true, key: ({ type }) => type },
    ...changeColumns(operators, sides, (operator) => operator.time_ns),
    {
      title: TITLES.calls,
      width: 130,
      numeric: true,
      key: ({ calls }) => calls.after,
      cell: ({ calls }) => DIFF.calls(count(calls.before), count(calls.after)),
    },
  ];
}

export function StepChanges({ diff: { steps, unpaired_steps }, sides }: Props) {
  const columns = useMemo(() => stepColumns(steps, sides), [steps, sides.before, sides.after]);
  const unpaired = unpaired_steps > 0 ? ` ${DIFF.unpaired(unpaired_steps)}` : "";
  const rows = Math.min(MAX_STEPS_IN_VIEW, steps.length || 3);
  return (
    <Panel title={DIFF.steps} tools={<Remark text={DIFF.stepsHint + unpaired} />}>
      <div class="table-room" style={{ height: `${HEAD_HEIGHT + rows * ROW_HEIGHT}px` }}>
        <Table label={DIFF.steps} items={steps} columns={columns} empty={DIFF.noSteps} />
      </div>
    </Panel>
  );
}

export function OperatorChanges({ diff: { operators }, sides }: Props) {
  const columns = useMemo(
    () => operatorColumns(operators, sides),
    [operators, sides.before, sides.after],
  );
  return (
    <Panel title={DIFF.operators} tools={<Remark text={DIFF.operatorsHint} />}>
      <Table label={DIFF.operators} items={operators} columns={columns} empty={DIFF.noOperators} />
    </Panel>
  );
}
