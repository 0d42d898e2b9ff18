// This menu opens at the pointer, and offers what can be done with the selected node.

import { useLayoutEffect, useRef } from "preact/hooks";
import { copyText } from "../../shared/clipboard";
import { applies, type Command } from "../../shared/commands";
import type { Point } from "../../shared/geometry";
import { usePressOutside } from "../../shared/hooks";
import { placeInWindow } from "../../shared/place-in-window";
import { COMMANDS } from "../commands";
import { counterparts } from "../state/address";
import type { Stage } from "./stage";

const IN_MENU: Command<Stage>[] = [
  COMMANDS.findPartner,
  COMMANDS.expandInside,
  COMMANDS.collapseInside,
  COMMANDS.startPairing,
  COMMANDS.match,
  COMMANDS.cancelPairing,
  COMMANDS.unmatch,
];

export function NodeMenu(props: { stage: Stage; at: Point; onClose: () => void }) {
  const { stage, at, onClose } = props;
  const { session } = stage;
  const menu = useRef<HTMLDivElement>(null);
  const items = () => [...(menu.current?.querySelectorAll<HTMLElement>("[role=menuitem]") ?? [])];

  useLayoutEffect(() => {
    const opener = document.activeElement;
    if (menu.current) placeInWindow(menu.current, at);
    items()[0]?.focus();
    return () => void (opener instanceof HTMLElement && opener.focus());
  }, [at]);
  usePressOutside([menu], onClose);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const focused = items().findIndex((item) => item.matches(":focus"));
      items()
        .at((focused + step) % items().length)
        ?.focus();
    } else if (!["Enter", " ", "Shift"].includes(event.key)) onClose();
  }

  const name = session.result.trees[session.side].name(session.node);
  return (
    <div class="menu" role="menu" ref={menu} onClick={onClose} onKeyDown={onKeyDown}>
      {IN_MENU.filter((command) => applies(command, stage)).map((command) => (
        <button
          key={command.label}
          type="button"
          role="menuitem"
          onClick={() => command.run(stage)}
        >
          {command.label} <kbd>{command.key}</kbd>
        </button>
      ))}
      <button type="button" role="menuitem" onClick={() => copyText(name)}>
        Copy name
      </button>
      {counterparts(session).map(({ rank, link }) => (
        <a key={rank} role="menuitem" href={link}>
          Counterpart on rank {rank}
        </a>
      ))}
    </div>
  );
}
