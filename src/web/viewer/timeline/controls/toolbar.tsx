import { formatCount } from "../../../shared/format";
import { useWatched } from "../../../shared/hooks";
import { Icon, IconButton } from "../../shell/icons";
import { keyName } from "../../shell/key-names";
import { lengthOf } from "../../shell/spans";
import { TIMELINE } from "../../strings/timeline";
import { formatDuration } from "../../strings/units";
import { alignClocks } from "../actions/alignment";
import { COMMANDS } from "../actions/commands";
import { parsedRanks, unparsedRanks } from "../actions/lanes";
import type { TimeRange } from "../state/time-range";
import type { Timeline } from "../state/timeline";
import type { PopupContent, Stage } from "./stage";

const WORDS = TIMELINE.toolbar;
const ZOOM_STEP = 2;

export function Toolbar({ stage }: { stage: Stage }) {
  const { timeline } = stage;
  const { arrangement, flows, markers } = timeline;
  useWatched(arrangement);
  useWatched(flows);
  useWatched(markers);
  useWatched(timeline.session);
  useWatched(stage.popup);

  const opener = (label: string, content: PopupContent, count = 0) => (
    <button
      type="button"
      class="button"
      aria-expanded={
        stage.popup.value?.opener !== undefined && stage.popup.value.kind === content.kind
      }
      data-active={count > 0 && content.kind !== "markers"}
      onClick={({ currentTarget }) => stage.toggle(content, currentTarget)}
    >
      {label} {count > 0 ? <span class="muted">{formatCount(count)}</span> : <Icon name="down" />}
    </button>
  );
  return (
    <div class="timeline-tools">
      <div>
        {opener(WORDS.rankFilter, { kind: "ranks" }, arrangement.rankFilter.size)}
        {opener(WORDS.unitFilter, { kind: "units" }, arrangement.unitFilter.size)}
      </div>
      <div>
        {opener(WORDS.flows, { kind: "flows" }, flows.types.length)}
        {opener(WORDS.markers, { kind: "markers" }, markers.all.length)}
        {opener(WORDS.more, { kind: "menu", target: {} })}
      </div>
      <div>
        <Zoom range={timeline.range} />
        {parsedRanks(timeline).length > 1 && (
          <button
            type="button"
            class="button"
            title={WORDS.alignClocksHint}
            onClick={() => alignClocks(timeline)}
          >
            {WORDS.alignClocks}
          </button>
        )}
      </div>
    </div>
  );
}

function Zoom({ range }: { range: TimeRange }) {
  useWatched(range);
  const zoom = (factor: number) => () => {
    range.remember();
    range.zoom(factor);
  };
  return (
    <div class="timeline-zoom">
      <IconButton class="button" icon="minus" label={WORDS.zoomOut} onClick={zoom(1 / ZOOM_STEP)} />
      <button
        type="button"
        class="button visible-span"
        title={WORDS.span(keyName(COMMANDS.reset.key))}
        onClick={() => range.reset()}
      >
        {formatDuration(lengthOf(range.span))}
      </button>
      <IconButton class="button" icon="plus" label={WORDS.zoomIn} onClick={zoom(ZOOM_STEP)} />
    </div>
  );
}

/** The bar is shown for as long as any rank is unparsed. */
export function ParsingBar({ timeline }: { timeline: Timeline }) {
  const { session, tree } = timeline;
  useWatched(session);
  const unparsed = unparsedRanks(timeline);
  if (unparsed.length === 0) return null;
  const underWay = new Set(session.status.parsing.map((job) => job.card));
  return (
    <div class="parsing-bar">
      <button
        type="button"
        class="button"
        disabled={unparsed.every((entryId) => underWay.has(entryId))}
        onClick={() => session.parse(unparsed)}
      >
        {TIMELINE.parsing.all}
      </button>
      {TIMELINE.parsing.count(tree.ranks.length - unparsed.length, tree.ranks.length)}
      <span class="muted">{TIMELINE.parsing.hint}</span>
    </div>
  );
}
