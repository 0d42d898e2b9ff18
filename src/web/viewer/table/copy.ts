// Writes a table as tab-separated text, which spreadsheets and documents paste as a table.

import type { Cell } from "../api/tables";
import { TABLE } from "../strings/columns";
import type { ShownColumn } from "./columns";

/** Numbers have their unit only in the heading, so that they can be summed. */
export function tabSeparated(columns: ShownColumn[], rows: Cell[][]): string {
  const headings = columns.map(({ title, kind }) => TABLE.withUnit(title, kind));
  return [headings, ...rows].map((cells) => `${cells.map(field).join("\t")}\n`).join("");
}

/** A spreadsheet would run some names as formulas. */
function field(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = cell.replace(/[\t\r\n]+/g, " ").replace(/^(?!-\d+$)[=+\-@]/, "'$&");
  return text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text;
}
