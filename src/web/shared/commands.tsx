// A command acts on a drawing, and has both a key and a button.

import type { ComponentChildren } from "preact";
import { isShortcut, useWatched, useWindowEvent } from "./hooks";
import type { Observable } from "./observable";

/** A stage is a drawing with the session that it shows. */
type AnyStage = Observable & { session: unknown; zoom: number };

export interface Command<Stage extends AnyStage> {
  label: string;
  /** A value of `KeyboardEvent.key`, with letters in upper case. */
  key: string;
  /** By default the command always applies. */
  applies?: (session: Stage["session"]) => boolean;
  run: (stage: Stage) => void;
}

export function applies<Stage extends AnyStage>(command: Command<Stage>, stage: Stage): boolean {
  return command.applies?.(stage.session) ?? true;
}

/** A key runs the first of its commands that applies. */
export function useCommandKeys<Stage extends AnyStage>(stage: Stage, commands: Command<Stage>[]) {
  useWindowEvent("keydown", (event) => {
    const command = commands.find(
      (one) => one.key.toLowerCase() === event.key.toLowerCase() && applies(one, stage),
    );
    if (!command || !isShortcut(event)) return;
    event.preventDefault();
    command.run(stage);
  });
}

export function CommandButton<Stage extends AnyStage>(props: {
  stage: Stage;
  command: Command<Stage>;
  /** The default is the command's label. */
  children?: ComponentChildren;
}) {
  const { stage, command, children } = props;
  return (
    <button
      type="button"
      class="button"
      aria-label={command.label}
      title={`${command.label} (${command.key})`}
      disabled={!applies(command, stage)}
      onClick={() => command.run(stage)}
    >
      {children ?? command.label}
    </button>
  );
}

export function ZoomButtons<Stage extends AnyStage>(props: {
  stage: Stage;
  commands: Record<"zoomOut" | "resetZoom" | "zoomIn" | "fit", Command<Stage>>;
}) {
  const { stage, commands } = props;
  useWatched(stage);
  return (
    <div class="buttons trailing">
      <CommandButton stage={stage} command={commands.zoomOut}>
        −
      </CommandButton>
      <CommandButton stage={stage} command={commands.resetZoom}>
        <span class="zoom">{stage.zoom < 0.01 ? "<1" : Math.round(100 * stage.zoom)}%</span>
      </CommandButton>
      <CommandButton stage={stage} command={commands.zoomIn}>
        +
      </CommandButton>
      <CommandButton stage={stage} command={commands.fit}>
        Fit
      </CommandButton>
    </div>
  );
}
