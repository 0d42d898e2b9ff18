import type { Timeline } from "./timeline";

export function TimelineView(_props: { timeline: Timeline }) {
  return <div class="timeline" />;
}
