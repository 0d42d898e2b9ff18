import { Clipped } from "../../shared/controls";
import type { Slice, SliceDetail, SliceFlow } from "../api/timeline";
import { formatDuration } from "../shell/units";
import { DETAIL } from "../strings/panels";
import { isSameSlice } from "../timeline/state/selector";
import { Block } from "./facts";

interface Props {
  detail: SliceDetail;
  onShow: (slice: Slice) => void;
}

/** Links to the other end of each of a slice's flows. */
export function FlowLinks({ detail, onShow }: Props) {
  function itemOf(flow: SliceFlow, at: number) {
    const isOutgoing = isSameSlice(flow.from, detail.slice);
    const { ts_ns: _, ...other } = isOutgoing ? flow.to : flow.from;
    const delay = formatDuration(flow.to.ts_ns - flow.from.ts_ns);
    return (
      <li key={at}>
        <span class="muted">{isOutgoing ? DETAIL.flowTo : DETAIL.flowFrom}</span>
        <button type="button" class="link" onClick={() => onShow(other)}>
          <Clipped text={other.name} />
        </button>
        <span class="muted">{DETAIL.flow(flow.type, delay, flow.is_of_batch)}</span>
      </li>
    );
  }
  return (
    <Block title={DETAIL.flows}>
      <ul class="flow-links">{detail.flows.map(itemOf)}</ul>
    </Block>
  );
}
