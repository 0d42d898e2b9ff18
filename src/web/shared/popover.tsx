import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Tone } from "./controls";
import { formatCount } from "./format";
import { isShortcut, usePressOutside, useWindowEvent } from "./hooks";

interface Props {
  label: string;
  count?: number;
  tone?: Tone;
  /** A key that opens it. */
  shortcut?: string;
  children: ComponentChildren;
}

/** Shows a button with a sheet below it. Escape, a click elsewhere or a followed link closes it. */
export function Popover({ label, count, tone, shortcut, children }: Props) {
  const [open, setOpen] = useState(false);
  const element = useRef<HTMLDivElement>(null);
  usePressOutside([element], () => setOpen(false));
  useWindowEvent("keydown", (event) => {
    if (event.key === "Escape" && open) {
      // Otherwise the page would handle the key too, and clear the selection.
      event.preventDefault();
      setOpen(false);
    }
    if (event.key === shortcut && isShortcut(event)) setOpen(!open);
  });
  useWindowEvent("hashchange", () => setOpen(false));
  return (
    <div ref={element}>
      <button type="button" class="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        {tone && <span class="dot" data-tone={tone} />}
        {label} {count !== undefined && <span class="muted">{formatCount(count)}</span>}
      </button>
      {open && (
        <section class="sheet" aria-label={label}>
          {children}
        </section>
      )}
    </div>
  );
}
