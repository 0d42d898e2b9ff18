// This panel lists the pairs made by hand, and saves and loads them.

import type { ComponentChild } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { CommandButton } from "../../shared/commands";
import { Chip, Name } from "../../shared/controls";
import { download } from "../../shared/download";
import { counted } from "../../shared/format";
import type { Column } from "../../shared/table/columns";
import { Table } from "../../shared/table/table";
import { COMMANDS } from "../commands";
import type { Stage } from "../drawing/stage";
import type { Matching } from "../state/matching";
import { NONE } from "../state/module-tree";
import { readPairs, writePairs } from "../state/pairs-file";
import { draftMapping, type MappingDraft } from "../state/rule-writer";
import type { Session } from "../state/session";
import { STATUSES } from "../state/status";

const HOW_TO = "Select a node, press “Match by hand”, then select its partner on the other side.";
const MOST_NAMED = 50;

export function HandPanel({ stage }: { stage: Stage }) {
  const { session } = stage;
  const { matching } = session;
  const picker = useRef<HTMLInputElement>(null);
  // A message is shown only while the pairs that it describes stay unchanged.
  const [outcome, setOutcome] = useState<{ of: Matching; text: ComponentChild } | null>(null);
  const tell = (text: ComponentChild) => setOutcome({ of: session.matching, text });
  const nodes = useMemo(() => [...matching.edits.keys()].sort((a, b) => a - b), [matching]);
  const columns = useMemo(() => pairColumns(matching), [matching]);

  function savePairs(): void {
    download("pairs.json", writePairs(matching));
    session.markSaved();
    tell(<p>Saved {counted(nodes.length, "pair")} as pairs.json.</p>);
  }

  function saveMapping(): void {
    const draft = draftMapping(matching, session.result.page.mapping ?? []);
    download("mapping.yaml", draft.yaml);
    if (draft.leftOut.length === 0) session.markSaved();
    tell(<MappingOutcome draft={draft} matching={matching} />);
  }

  async function onPicked({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    const file = input.files?.[0];
    if (file) tell(<p>{await loadPairs(session, file)}</p>);
    input.value = "";
  }

  return (
    <section aria-label="By hand">
      <div class="controls buttons">
        <Chip onClick={saveMapping}>Save mapping.yaml</Chip>
        <Chip onClick={savePairs}>Save pairs</Chip>
        <Chip onClick={() => picker.current?.click()}>Load pairs</Chip>
        <CommandButton stage={stage} command={COMMANDS.undo} />
        {nodes.length > 0 && <Chip onClick={() => session.discardEdits()}>Discard all</Chip>}
        <input type="file" accept=".json" hidden ref={picker} onChange={onPicked} />
      </div>
      <div class="outcome" role="status">
        {outcome?.of === matching && outcome.text}
      </div>
      <Table
        label="Pairs made by hand"
        items={nodes}
        columns={columns}
        selected={nodes.indexOf(session.selection.target)}
        onSelect={(at) => session.select("target", nodes[at] ?? NONE)}
        followsSelection
        empty={HOW_TO}
      />
    </section>
  );
}

/** Returns what to tell the user. */
async function loadPairs(session: Session, file: File): Promise<string> {
  try {
    const { pairs, missing } = readPairs(await file.text(), session.result.trees);
    await session.edit(() => pairs);
    const loaded = `Loaded ${counted(pairs.length, "pair")}.`;
    if (missing.length === 0) return loaded;
    return `${loaded} Skipped ${missing.length} with a node that is not here, such as ${missing[0]}.`;
  } catch (error) {
    return `${file.name} is not a file of pairs: ${error instanceof Error ? error.message : error}`;
  }
}

function MappingOutcome({ draft, matching }: { draft: MappingDraft; matching: Matching }) {
  const { added, leftOut, gained, changed } = draft;
  return (
    <>
      <p>
        Saved mapping.yaml with {counted(added.length, "new rule")}. Run again with{" "}
        <code>-lm mapping.yaml</code>.{gained > 0 && ` It matches ${counted(gained, "more node")}.`}
        {changed > 0 && ` It changes or removes the partner of ${counted(changed, "other node")}.`}
      </p>
      {leftOut.length > 0 && (
        <p class="toned" data-tone="warn">
          Rules cannot express {counted(leftOut.length, "change")}; “Save pairs” keeps all.
        </p>
      )}
      <ul>
        {leftOut.slice(0, MOST_NAMED).map(({ target, why }) => (
          <li key={target}>
            {matching.trees.target.name(target)}
            <span class="muted">: {why}</span>
          </li>
        ))}
        {leftOut.length > MOST_NAMED && <li>and {leftOut.length - MOST_NAMED} more</li>}
      </ul>
    </>
  );
}

function pairColumns(matching: Matching): Column<number>[] {
  const { target, golden } = matching.trees;
  const partnerName = (node: number) => golden.name(matching.partner("target", node));
  const marked = (text: string, node?: number) => (
    <span class="marked-name">
      {node !== undefined && (
        <span class="dot" data-tone={STATUSES[matching.status("target", node)].tone} />
      )}
      <Name text={text} />
    </span>
  );
  const column = { width: 60, grows: true };
  return [
    {
      ...column,
      title: "Target",
      key: target.name,
      cell: (node) => marked(target.name(node), node),
    },
    {
      ...column,
      title: "Golden",
      key: partnerName,
      cell: (node) => marked(partnerName(node) || "unmatched"),
    },
  ];
}
