import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { unlessComposing, useSearchKey } from "./hooks";

interface Props {
  label: string;
  text: string;
  onText: (text: string) => void;
  onMove: (step: 1 | -1) => void;
  /** Called when a key asks for the box, which the owner must then make visible. */
  onWanted: () => void;
}

export function SearchBox({ label, text, onText, onMove, onWanted }: Props) {
  const input = useRef<HTMLInputElement>(null);
  // The box can take the focus only after the render that makes it visible.
  const [requests, setRequests] = useState(0);
  useLayoutEffect(() => void (requests > 0 && input.current?.select()), [requests]);
  useSearchKey(() => {
    onWanted();
    setRequests(requests + 1);
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter") onMove(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") input.current?.blur();
  }

  return (
    <input
      class="field"
      type="search"
      ref={input}
      aria-label={label}
      placeholder={`${label} ( / )`}
      value={text}
      onInput={({ currentTarget }) => onText(currentTarget.value)}
      onKeyDown={unlessComposing(onKeyDown)}
    />
  );
}
