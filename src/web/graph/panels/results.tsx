// These controls lead to the run's other results, by step and rank or through a table of links.

import { useMemo } from "preact/hooks";
import { Select } from "../../shared/choices";
import { Badge } from "../../shared/controls";
import { formatCount } from "../../shared/format";
import { useWatched } from "../../shared/hooks";
import { Popover } from "../../shared/popover";
import type { Column } from "../../shared/table/columns";
import { Table } from "../../shared/table/table";
import type { Page, Summary } from "../data";
import { linkTo, type Place, placeOf } from "../state/address";
import type { Session } from "../state/session";
import { verdictOf } from "../state/status";

export function ResultChooser({ session }: { session: Session }) {
  useWatched(session);
  const { page, summary } = session.result;
  const place = placeOf(session);
  const go = (result: Summary) => location.assign(linkTo(page, result, place));
  const ranks = page.results.filter(({ step }) => step === summary.step);
  const steps = oneForEachStep(page.results, summary.rank);
  const textOf = (key: "step" | "rank") => (result: Summary) =>
    `${result[key]}${result.firstDivergence ? " · diverges" : ""}`;
  return (
    <>
      {summary.step !== null && (
        <Select
          label="Step"
          choices={steps}
          chosen={summary}
          textOf={textOf("step")}
          onChoose={go}
        />
      )}
      {summary.rank !== null && (
        <Select
          label="Rank"
          choices={ranks}
          chosen={summary}
          textOf={textOf("rank")}
          onChoose={go}
        />
      )}
      <Popover label="Results" count={page.results.length}>
        <div class="results" style={{ "--rows": page.results.length }}>
          <ResultTable page={page} place={place} shown={summary} />
        </div>
      </Popover>
    </>
  );
}

/** Takes the result of `rank` in each step that has one. */
function oneForEachStep(results: Summary[], rank: number | null): Summary[] {
  const steps = new Map<number | null, Summary>();
  for (const result of results) {
    if (result.rank === rank || !steps.has(result.step)) steps.set(result.step, result);
  }
  return [...steps.values()];
}

export function ResultTable(props: { page: Page; place: Place; shown?: Summary }) {
  const { page, place, shown } = props;
  const columns = useMemo(
    () => resultColumns(page, place, shown),
    [page, shown, place.side, place.node],
  );
  return (
    <Table
      label="Results"
      items={page.results}
      columns={columns}
      selected={shown ? page.results.indexOf(shown) : null}
      followsSelection
      empty="There are no results."
    />
  );
}

function titleOf({ step, rank }: Summary): string {
  const parts = Object.entries({ step, rank }).filter(([, number]) => number !== null);
  return parts.map((part) => part.join(" ")).join(", ") || "the result";
}

function resultColumns(page: Page, place: Place, shown?: Summary): Column<Summary>[] {
  const verdict = (result: Summary) => verdictOf(result, page);
  const count = (title: string, status: keyof Summary["counts"]): Column<Summary> => ({
    title,
    width: 92,
    numeric: true,
    key: ({ counts }) => counts[status],
    cell: ({ counts }) => formatCount(counts[status]),
  });
  return [
    {
      title: "Result",
      width: 150,
      key: titleOf,
      cell: (result) => (
        <a href={linkTo(page, result, place)} aria-current={result === shown}>
          {titleOf(result)}
        </a>
      ),
    },
    {
      title: "Verdict",
      width: 160,
      key: (result) => verdict(result).word,
      cell: (result) => <Badge tone={verdict(result).tone}>{verdict(result).word}</Badge>,
    },
    { title: "Answer", width: 220, grows: true, key: ({ headline }) => headline },
    count("Errors", "error"),
    count("Warnings", "warning"),
    count("Unmatched", "unmatched"),
    { title: "File", width: 160, key: ({ file }) => file },
  ];
}
