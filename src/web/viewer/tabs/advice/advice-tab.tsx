// This tab says why a step is slow, and what to change first.

import { useLayoutEffect } from "preact/hooks";
import { Chip } from "../../../shared/controls";
import { formatNumber } from "../../../shared/format";
import type { Advice } from "../../api/advice";
import { RankPicker } from "../../shell/rank-picker";
import type { Session } from "../../shell/session";
import { UnparsedRank } from "../../shell/unparsed-rank";
import { useRequests } from "../../shell/use-answer";
import { ADVICE } from "../../strings/advice";
import { Field, Figures, Missing, Pending } from "../parts/controls";
import { AdviceList } from "./advice-list";
import { KernelRates } from "./kernel-rates";
import { Roofline } from "./roofline";
import { StepSplit } from "./step-split";

function peakOf(session: Session): number | undefined {
  const peak = Number(session.setting("advice.peak"));
  return Number.isFinite(peak) && peak > 0 ? peak : undefined;
}

export function AdviceTab({ session }: { session: Session }) {
  const card = session.rank(Number(session.setting("advice.card") ?? -1))?.card;
  const request = { card, peak_tflops: peakOf(session) };
  // A rank's advice also depends on its peer, so it expires when any rank is parsed.
  const { value: advice, problem } = useRequests(session, [request, session.epoch], (signal) =>
    session.client.ask("advice", request, signal),
  );
  const unparsed = advice?.unparsed ?? [];
  useLayoutEffect(() => {
    if (unparsed.length > 0) void session.parse(unparsed);
  }, [unparsed.join()]);

  if (!advice) return <Pending problem={problem} />;
  return (
    <div class="tab-page">
      <Tools session={session} advice={advice} isChosen={card !== undefined} />
      <Content session={session} advice={advice} />
    </div>
  );
}

function Tools(props: { session: Session; advice: Advice; isChosen: boolean }) {
  const { session, advice } = props;
  const { step_ns, entry, peak, mfu } = advice;
  const typed = session.setting("advice.peak");
  return (
    <div class="tab-tools">
      {step_ns !== null && <h2 class="advice-headline">{ADVICE.step(step_ns, advice.steps)}</h2>}
      {entry !== null && session.profile.cards.length > 1 && (
        <RankPicker
          session={session}
          entryId={entry}
          onChoose={(id) => session.set({ "advice.card": String(id) })}
        />
      )}
      {props.isChosen && (
        <Chip onClick={() => session.set({ "advice.card": null })}>{ADVICE.busiestRank}</Chip>
      )}
      {advice.flops !== null && (
        <Field
          label={ADVICE.peak}
          caption={ADVICE.peak}
          hint={ADVICE.peakHint(peak.basis)}
          placeholder={peak.tflops === null ? "" : formatNumber(peak.tflops, 4)}
          text={typed}
          isInvalid={typed !== null && peakOf(session) === undefined}
          onText={(text) => session.set({ "advice.peak": text })}
        />
      )}
      <Figures
        figures={[
          {
            term: ADVICE.mfu,
            text: mfu === null ? null : ADVICE.mfuText(mfu, advice.has_all_flops),
          },
        ]}
      />
    </div>
  );
}

function Content({ session, advice }: { session: Session; advice: Advice }) {
  const [unparsed] = advice.unparsed;
  if (unparsed !== undefined) return <UnparsedRank session={session} entryId={unparsed} />;
  if (advice.step_ns === null) return <Missing why={ADVICE.noWork} />;
  return (
    <div class="tab-panels advice-panels">
      <AdviceList session={session} advice={advice} stepNs={advice.step_ns} />
      <div class="advice-side">
        <StepSplit parts={advice.parts} stepNs={advice.step_ns} />
        <Roofline session={session} advice={advice} />
        <KernelRates session={session} advice={advice} />
      </div>
    </div>
  );
}
