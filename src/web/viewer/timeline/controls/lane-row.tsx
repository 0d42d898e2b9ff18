// A lane row shows the name of a lane, and the buttons beside it.

import { formatRound } from "../../../shared/format";
import { clamp } from "../../../shared/numbers";
import { Icon, IconButton } from "../../shell/icons";
import { TIMELINE } from "../../strings/timeline";
import { formatDuration } from "../../strings/units";
import type { Movable } from "../actions/alignment";
import { parseAndOpen } from "../actions/lanes";
import type { Pane } from "../state/pane";
import { type HiddenNode, ROW_HEIGHT, type Row } from "../state/rows";
import type { Timeline } from "../state/timeline";
import type { LaneNode } from "../state/tree";
import { followPress } from "./drag";
import { yIn } from "./pointer";
import { RankParsing } from "./rank-parsing";
import type { Stage } from "./stage";

const WORDS = TIMELINE.lanes;

interface Props {
  stage: Stage;
  pane: Pane;
  row: Row;
  isPinned: boolean;
}

export function LaneRow(props: Props) {
  const { stage, pane, row } = props;
  const { node } = row;
  const top = row.top - pane.scrollTop;
  // The name of a tall lane stays in view for as long as any of the lane is.
  const nameTop = row.isOpen ? clamp(-top, 0, row.height - ROW_HEIGHT) : 0;
  return (
    <li
      class="lane"
      data-lane={node.key}
      data-kind={node.kind}
      style={{ top: `${top}px`, height: `${row.height}px`, "--level": row.level }}
      onFocusIn={({ target }) => {
        const isByKey = target instanceof Element && target.matches(":focus-visible");
        if (isByKey) pane.bringIntoView(row.top + nameTop);
      }}
    >
      <div class="lane-head" style={{ top: `${nameTop}px` }}>
        {node.kind === "hidden" ? (
          <HiddenLanes timeline={stage.timeline} node={node} />
        ) : (
          <LaneHead {...props} node={node} />
        )}
      </div>
      {node.kind === "counter" && (
        <span class="counter-range clip">
          {WORDS.range(formatRound(node.counter.min), formatRound(node.counter.max))}
        </span>
      )}
    </li>
  );
}

function HiddenLanes({ timeline, node }: { timeline: Timeline; node: HiddenNode }) {
  const show = () => timeline.arrangement.unhide(node.keys);
  return (
    <button type="button" class="link" title={WORDS.showHidden} onClick={show}>
      {WORDS.hidden(node.keys.length)}
    </button>
  );
}

function LaneHead({ stage, pane, row, isPinned, node }: Props & { node: LaneNode }) {
  const { timeline } = stage;
  const { arrangement } = timeline;
  const isOutermostPin = pane.name === "pinned" && row.level === 0;
  const isAmongRanks = node.parent?.kind === "host-side" && node.parent.parent.ranks.length > 1;
  const owner = isOutermostPin || isAmongRanks ? ownerOf(timeline, node) : undefined;
  const isMovable = node.kind === "process" || (node.kind === "rank" && row.canOpen);
  const onPointerDown = isOutermostPin
    ? (event: PointerEvent) => reorder(stage, pane, node, event)
    : undefined;
  return (
    <>
      {isOutermostPin && (
        <span class="lane-grip" title={WORDS.drag} onPointerDown={onPointerDown}>
          <Icon name="grip" />
        </span>
      )}
      <button
        type="button"
        class="lane-name"
        title={node.kind === "rank" ? node.facts.path : titleOf(node)}
        aria-expanded={row.canOpen ? row.isOpen : undefined}
        onPointerDown={onPointerDown}
        onClick={() => row.canOpen && arrangement.setOpen(pane.name, node.key, !row.isOpen)}
      >
        <Icon name="chevron" />
        {owner && <span class="lane-owner">{owner} /</span>}
        <span class="clip">{node.name}</span>
        <span class="lane-note">{noteOf(node)}</span>
      </button>
      {node.kind === "rank" && (
        <RankParsing
          session={timeline.session}
          rank={node.facts}
          onParse={() => parseAndOpen(timeline, pane.name, node)}
        />
      )}
      {isMovable && <OffsetButton stage={stage} node={node} />}
      <IconButton
        icon="pin"
        label={isPinned ? WORDS.unpin : WORDS.pin}
        pressed={isPinned}
        onClick={() => (isPinned ? arrangement.unpin([node.key]) : arrangement.pin([node.key]))}
      />
    </>
  );
}

/** Shows how far the user has moved the lane, if at all. */
function OffsetButton({ stage, node }: { stage: Stage; node: Movable }) {
  const own = Number(stage.timeline.offsets.of(node.key));
  return (
    <button
      type="button"
      class="lane-offset"
      data-active={own !== 0}
      title={WORDS.offset}
      aria-label={WORDS.offset}
      onClick={({ currentTarget }) => stage.toggle({ kind: "offset", node }, currentTarget)}
    >
      {own === 0 ? WORDS.offset : `${own > 0 ? "+" : ""}${formatDuration(own)}`}
    </button>
  );
}

function ownerOf({ tree }: Timeline, node: LaneNode): string | undefined {
  if (node.kind === "host-side") return node.parent.name;
  return node.kind === "rank" || node.kind === "host" ? undefined : tree.rank(node.entryId)?.name;
}

function titleOf(node: LaneNode): string {
  return node.parent?.kind === "process" ? `${node.parent.name} / ${node.name}` : node.name;
}

function noteOf(node: LaneNode): string {
  if (node.kind === "rank") return WORDS.devices(node.facts.devices, node.facts.kind === "kineto");
  if (node.kind !== "process") return "";
  const { device, label } = node.process;
  const hasSeveralDevices = node.parent.kind === "rank" && node.parent.facts.devices.length > 1;
  return hasSeveralDevices && device !== null ? WORDS.devices([device], label === "GPU") : label;
}

/** The lane swaps with the pin under the pointer, unless that would swap back at once. */
function reorder(stage: Stage, pane: Pane, { key }: LaneNode, press: PointerEvent): void {
  if (press.button !== 0) return;
  followPress(press, {
    move: (now) => {
      const y = clamp(yIn(stage, pane, now), 0, pane.fullHeight - 1);
      const outermost = pane.rows.filter(({ level }) => level === 0);
      const blockOf = (at: number) => {
        const [top = 0, bottom = pane.fullHeight] = [outermost[at]?.top, outermost[at + 1]?.top];
        return { top, bottom, key: outermost[at]?.node.key ?? key };
      };
      const own = blockOf(outermost.findIndex(({ node }) => node.key === key));
      const over = blockOf(outermost.filter(({ top }) => top <= y).length - 1);
      const height = own.bottom - own.top;
      const wouldHold = over.top < own.top ? y < over.top + height : y >= over.bottom - height;
      if (over.key !== key && wouldHold) stage.timeline.arrangement.movePin(key, over.key);
    },
    end: ignoreNextClick,
  });
}

/** The release that ends a drag of a name must not fold its lane. */
function ignoreNextClick(): void {
  const ignore = (event: Event) => event.stopPropagation();
  addEventListener("click", ignore, { capture: true });
  setTimeout(() => removeEventListener("click", ignore, { capture: true }));
}
