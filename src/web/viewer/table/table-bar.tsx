// The bar above a remote table has its owner's tools, the row count, Copy and Export.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { copyText } from "../../shared/clipboard";
import { download } from "../../shared/download";
import { ServerError } from "../api/client";
import type { TablePage } from "../api/tables";
import { TABLE } from "../strings/columns";
import type { RemoteRows } from "./remote-rows";

interface Props {
  rows: RemoteRows;
  exportName: string;
  asText: (page: TablePage) => string;
  children: ComponentChildren;
}

const OUTCOME_MS = 4000;

export function TableBar({ rows, exportName, asText, children }: Props) {
  const [outcome, setOutcome] = useState("");
  const [isWorking, setWorking] = useState(false);
  useLayoutEffect(() => setOutcome(""), [rows]);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setOutcome(""), OUTCOME_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function attempt(work: () => Promise<string>, failure: string): Promise<void> {
    setWorking(true);
    setOutcome(
      await work().catch((error) => (error instanceof ServerError ? error.message : failure)),
    );
    setWorking(false);
  }

  async function copy(): Promise<string> {
    const page = await rows.firstRows();
    await copyText(asText(page));
    return TABLE.copied(page.rows.length, page.count);
  }

  async function save(): Promise<string> {
    download(`${exportName}.csv`, await rows.csv());
    return "";
  }

  const { head } = rows;
  const isIdle = Boolean(head?.count) && !isWorking;
  return (
    <div class="table-bar">
      {children}
      <span class="table-count muted" role="status">
        {outcome || (head && TABLE.rows(head.count, head.is_cut))}
      </span>
      {!rows.isSettled && (
        <button type="button" class="button when-slow" onClick={() => rows.cancel()}>
          {TABLE.cancel}
        </button>
      )}
      <button
        type="button"
        class="button"
        title={TABLE.copyHint}
        disabled={!isIdle}
        onClick={() => attempt(copy, TABLE.copyFailed)}
      >
        {TABLE.copy}
      </button>
      <button
        type="button"
        class="button"
        title={TABLE.exportHint}
        disabled={!isIdle}
        onClick={() => attempt(save, TABLE.exportFailed)}
      >
        {TABLE.export}
      </button>
    </div>
  );
}
