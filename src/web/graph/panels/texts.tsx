// These tabs show each side's lines of text beside the other's.

import type { ComponentChild } from "preact";
import { SIDE_TITLES } from "../drawing/pane";
import type { SideName, Sides } from "../state/module-tree";

export function Stacks({ sides, frames }: { sides: SideName[]; frames: Sides<string[]> }) {
  const empty = "The dump has no call stack for this node.";
  return <Columns sides={sides} lines={frames} empty={empty} show={stackFrame} />;
}

export function MergeFormulas({ sides, merges }: { sides: SideName[]; merges: Sides<string[]> }) {
  const empty = "Nothing was merged.";
  return (
    <Columns sides={sides} lines={merges} empty={empty} show={(line) => <code>{line}</code>} />
  );
}

interface ColumnsProps {
  sides: SideName[];
  lines: Sides<string[]>;
  empty: string;
  show: (line: string) => ComponentChild;
}

function Columns({ sides, lines, empty, show }: ColumnsProps) {
  return (
    <div class="texts">
      {sides.map((side) => (
        <ul key={side} aria-label={SIDE_TITLES[side]}>
          {lines[side].length === 0 && <li class="muted">{empty}</li>}
          {lines[side].map((line, at) => (
            <li key={at}>{show(line)}</li>
          ))}
        </ul>
      ))}
    </div>
  );
}

/** The frames of installed packages are dimmed, so that the model's own stand out. */
function stackFrame(frame: string): ComponentChild {
  const [, file, line, caller, code] =
    /^File (.*?), line (\d+), in (.*?), *\n(.*)$/s.exec(frame) ?? [];
  if (file === undefined) return frame;
  return (
    <div class={/(site|dist)-packages\//.test(file) ? "muted" : "own-frame"}>
      {file}:{line} in {caller}
      <code>{code?.trim()}</code>
    </div>
  );
}
