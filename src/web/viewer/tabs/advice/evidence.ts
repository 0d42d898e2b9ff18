// These functions lead from the advice to its evidence in the other tabs.

import type { Advice, AdviceItem, KernelForm } from "../../api/advice";
import type { Session } from "../../shell/session";
import { ADVICE } from "../../strings/advice";

export interface EvidenceLink {
  label: string;
  follow: () => void;
}

/** Without a `kernel`, it shows them all. */
export function showKernels(session: Session, advice: Advice, kernel: KernelForm | null): void {
  session.set({
    tab: "operator",
    "operator.view": "operators",
    "operator.card": String(advice.entry),
    "operator.by": "shape",
    "operator.group":
      kernel && JSON.stringify({ type: kernel.type, input_shapes: kernel.input_shapes }),
  });
}

export function linksOf(session: Session, advice: Advice, item: AdviceItem): EvidenceLink[] {
  const { example, kernel, kind } = item;
  const rank = advice.entry === null ? undefined : session.rank(advice.entry);
  const links: EvidenceLink[] = [];
  if (example && rank?.timeline) {
    const place = { card: rank.card, raw_ns: example.start_ns, dur_ns: example.dur_ns };
    const follow = () => session.showPlace(place, { isSpan: true });
    links.push({ label: ADVICE.inTimeline, follow });
  }
  const isAboutRanks = kind === "imbalance" || kind === "communication";
  const hasKernels = advice.kernels.length > 0;
  if (kernel || (links.length === 0 && hasKernels && !isAboutRanks)) {
    links.push({ label: ADVICE.inKernels, follow: () => showKernels(session, advice, kernel) });
  }
  const { tabs } = session.profile;
  if (tabs.includes("summary") && (kind === "imbalance" || (!hasKernels && !isAboutRanks))) {
    links.push({ label: ADVICE.inSummary, follow: () => session.set({ tab: "summary" }) });
  }
  if (kind === "communication" && tabs.includes("communication")) {
    const follow = () => session.set({ tab: "communication" });
    links.push({ label: ADVICE.inCommunication, follow });
  }
  return links;
}
