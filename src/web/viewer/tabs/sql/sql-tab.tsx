// Shows a query and its result. The address holds the query that was run last.

import { useRef, useState } from "preact/hooks";
import { keyName } from "../../shell/key-names";
import type { Session } from "../../shell/session";
import { SQL } from "../../strings/sql";
import { RemoteTable } from "../../table/remote-table";
import { Sidebar } from "./sidebar";

export function SqlTab({ session, hidden }: { session: Session; hidden: boolean }) {
  const text = session.setting("sql");
  const [draft, setDraft] = useState(text ?? "");
  // Counting runs lets the user run a cancelled query again without changing it.
  const [runs, setRuns] = useState(0);
  const editor = useRef<HTMLTextAreaElement>(null);

  function run(query: string): void {
    if (!query.trim()) return;
    setDraft(query);
    setRuns(runs + 1);
    session.set({ sql: query });
  }

  function insert(word: string): void {
    const box = editor.current;
    if (!box) return;
    box.setRangeText(word, box.selectionStart, box.selectionEnd, "end");
    box.focus();
    setDraft(box.value);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run(editor.current?.value ?? "");
  }

  return (
    <div class="sql-tab" hidden={hidden}>
      <Sidebar session={session} onRun={run} onInsert={insert} />
      <div class="sql-main">
        <textarea
          ref={editor}
          class="code"
          aria-label={SQL.editor}
          placeholder={SQL.placeholder}
          spellcheck={false}
          value={draft}
          onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <div class="table-bar">
          <button
            type="button"
            class="button run"
            disabled={!draft.trim()}
            onClick={() => run(draft)}
          >
            {SQL.run} <kbd>{keyName(SQL.runKey)}</kbd>
          </button>
          <UnparsedNote session={session} />
          <span class="trailing muted">
            {SQL.inShell} <code class="code">{SQL.command}</code>
          </span>
        </div>
        {text ? (
          <RemoteTable
            key={runs}
            session={session}
            source={{ kind: "sql", text }}
            label={SQL.result}
            exportName={SQL.exportName}
            empty={SQL.empty}
            tools={<span class="clip muted">{SQL.linking}</span>}
          />
        ) : (
          <p class="empty">{SQL.idle}</p>
        )}
      </div>
    </div>
  );
}

function UnparsedNote({ session }: { session: Session }) {
  const count = session.profile.cards.filter((rank) => !rank.is_parsed).length;
  if (count === 0) return null;
  return (
    <span class="clip toned" data-tone="warn">
      {SQL.unparsed(count)}
    </span>
  );
}
