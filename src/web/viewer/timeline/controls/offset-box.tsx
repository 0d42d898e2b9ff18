import { useRef, useState } from "preact/hooks";
import { TIMELINE } from "../../strings/timeline";
import { type Movable, offsetOf, offsetToStart, setOffset } from "../actions/alignment";
import type { Timeline } from "../state/timeline";

interface Props {
  timeline: Timeline;
  node: Movable;
  onClose: () => void;
}

const WORDS = TIMELINE.offset;

export function OffsetBox({ timeline, node, onClose }: Props) {
  const [text, setText] = useState(() => String(offsetOf(timeline, node)));
  const [isRefused, setRefused] = useState(false);
  const field = useRef<HTMLInputElement>(null);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter") return;
    // Otherwise the key would also press the button that gets the focus back.
    event.preventDefault();
    const offset = parseOffset(text);
    setRefused(offset === null);
    if (offset === null) return;
    setOffset(timeline, node, offset);
    onClose();
  }

  async function fillInStart(): Promise<void> {
    field.current?.focus();
    setText(String(await offsetToStart(timeline, node)));
  }

  return (
    <div class="small-form">
      <label>
        {WORDS.field}
        <input
          class="field"
          ref={field}
          value={text}
          aria-invalid={isRefused}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <button type="button" class="button" onClick={fillInStart}>
        {WORDS.toStart}
      </button>
      <p class="toned" data-tone={isRefused ? "bad" : "neutral"}>
        {isRefused ? WORDS.invalid : WORDS.hint}
      </p>
    </div>
  );
}

/** Digits may be grouped, as they are where the page shows a time. */
function parseOffset(text: string): bigint | null {
  const digits = text.replace(/[\s,_]/g, "") || "0";
  return /^[+-]?\d{1,18}$/.test(digits) ? BigInt(digits) : null;
}
