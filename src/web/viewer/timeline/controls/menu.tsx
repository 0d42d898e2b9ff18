import { Fragment } from "preact";
import { useMemo } from "preact/hooks";
import { keyName } from "../../shell/key-names";
import { type MenuItem, type MenuTarget, menuFor } from "../actions/menu";
import type { Timeline } from "../state/timeline";

interface Props {
  timeline: Timeline;
  target: MenuTarget;
  onClose: () => void;
}

export function Menu({ timeline, target, onClose }: Props) {
  const sections = useMemo(() => menuFor(timeline, target), [timeline, target]);

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    const focused = items.findIndex((item) => item.matches(":focus"));
    const moves = { ArrowDown: focused + 1, ArrowUp: focused - 1, Home: 0, End: -1 };
    const next = moves[event.key as keyof typeof moves];
    if (next !== undefined) items.at(next % items.length)?.focus();
    else if (event.key === "Tab") onClose();
    else return;
    event.preventDefault();
  }

  function choose(item: MenuItem): void {
    onClose();
    item.run?.();
  }

  return (
    <div class="timeline-menu" role="menu" onKeyDown={onKeyDown}>
      {sections.map((items, section) => (
        <Fragment key={section}>
          {section > 0 && <hr />}
          {items.map((item, at) => (
            <button
              key={at}
              type="button"
              role="menuitem"
              aria-label={item.label}
              title={item.hint}
              disabled={!item.run}
              onPointerMove={({ currentTarget }) => currentTarget.focus()}
              onClick={() => choose(item)}
            >
              <span class="clip">{item.label}</span>
              {item.key && <kbd>{keyName(item.key)}</kbd>}
            </button>
          ))}
        </Fragment>
      ))}
    </div>
  );
}
