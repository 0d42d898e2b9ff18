import { followPointer } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import { TIMELINE } from "../../strings/timeline";

const MIN_WIDTH = 220;
const MAX_WIDTH = 640;
const KEY_STEP = 20;

/** Lets the user move the border between the names and the lanes. */
export function ColumnResizer(props: { width: number; onWidth: (width: number) => void }) {
  const { width } = props;
  const resize = (to: number) => props.onWidth(Math.round(clamp(to, MIN_WIDTH, MAX_WIDTH)));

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
      aria-valuemin={MIN_WIDTH}
      aria-valuemax={MAX_WIDTH}
      onKeyDown={onKeyDown}
      onPointerDown={(press) => followPointer((now) => resize(width + now.clientX - press.clientX))}
    />
  );
}
