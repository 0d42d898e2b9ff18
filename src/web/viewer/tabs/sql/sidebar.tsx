// The sidebar offers examples, and the tables with their columns, as starts for a query.

import type { Session } from "../../shell/session";
import { useAnswer } from "../../shell/use-answer";
import { SQL } from "../../strings/sql";
import { EXAMPLES } from "./examples";

interface Props {
  session: Session;
  onRun: (text: string) => void;
  /** Inserts a word into the query at the caret. */
  onInsert: (word: string) => void;
}

const EXAMPLE_NAMES = Object.keys(EXAMPLES) as (keyof typeof EXAMPLES)[];

export function Sidebar({ session, onRun, onInsert }: Props) {
  const tables = useAnswer(session, "schema", {}).value ?? [];
  return (
    <aside class="sql-sidebar">
      <section aria-label={SQL.examplesTitle}>
        <h2>{SQL.examplesTitle}</h2>
        {EXAMPLE_NAMES.map((name) => (
          <button key={name} type="button" onClick={() => onRun(EXAMPLES[name])}>
            {SQL.examples[name]}
          </button>
        ))}
      </section>
      <section aria-label={SQL.tablesTitle}>
        <h2>{SQL.tablesTitle}</h2>
        {tables.map(({ name, columns }) => (
          <details key={name}>
            <summary class="code">{name}</summary>
            <button
              type="button"
              class="first-rows"
              onClick={() => onRun(`SELECT * FROM ${name} LIMIT 100`)}
            >
              {SQL.firstRows}
            </button>
            {columns.map((column) => (
              <button
                key={column}
                type="button"
                class="code"
                title={SQL.insert(column)}
                onClick={() => onInsert(column)}
              >
                {column}
              </button>
            ))}
          </details>
        ))}
      </section>
    </aside>
  );
}
