import { followPointer } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import { TIMELINE } from "../../strings/timeline";

const LEAST_WIDTH = 220;
const MOST_WIDTH = 640;
const KEY_STEP = 20;

/** Lets the user move the border between the names and the lanes. */
export function ColumnResizer(props: { width: number; onWidth: (width: number) => void }) {
  const { width } = props;
  const resize = (to: number) => props.onWidth(Math.round(clamp(to, LEAST_WIDTH, MOST_WIDTH)));

  function onKeyDown({ key }: KeyboardEvent): void {
    const step = { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP }[key];
    if (step) resize(width + step);
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: a rule cannot take the focus
    <div
      class="column-resizer"
      role="separator"
      tabIndex={0}
      aria-label={TIMELINE.toolbar.nameColumn}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={LEAST_WIDTH}
      aria-valuemax={MOST_WIDTH}
      onKeyDown={onKeyDown}
      onPointerDown={(press) => followPointer((now) => resize(width + now.clientX - press.clientX))}
    />
  );
}
