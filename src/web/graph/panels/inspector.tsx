// The inspector shows the selected node beside its partner: full names, data, call stacks and merge
// formulas.

import { useState } from "preact/hooks";
import { Checkbox, Tabs } from "../../shared/choices";
import { applies, CommandButton } from "../../shared/commands";
import { Badge, Fact, Name } from "../../shared/controls";
import { formatNumber } from "../../shared/format";
import { useLoaded } from "../../shared/hooks";
import { COMMANDS } from "../commands";
import { SIDE_TITLES } from "../drawing/pane";
import type { Stage } from "../drawing/stage";
import { counterparts } from "../state/address";
import type { Comparison } from "../state/comparison";
import { NONE, SIDES, type SideName, type Sides } from "../state/module-tree";
import type { Result } from "../state/result";
import type { Session } from "../state/session";
import { OVERFLOWS, STATUSES } from "../state/status";
import { ItemTable } from "./item-table";
import { MergeFormulas, Stacks } from "./texts";

type Tab = "Data" | "Call stacks" | "Merge";

export function Inspector({ stage }: { stage: Stage }) {
  const { session } = stage;
  const { result, selection } = session;
  const [wanted, setWanted] = useState<Tab>("Data");
  const { value, problem } = useLoaded(
    () => inspect(result, selection),
    [selection.target, selection.golden],
  );
  if (session.node === NONE || !value) {
    return (
      <section class="panel inspector" aria-label="Selected node">
        <p class="empty">{problem ?? "Click a node to see its data. A double click expands it."}</p>
      </section>
    );
  }
  const { nodes, comparison, frames, merges } = value;
  const merged = merges.target.length + merges.golden.length > 0;
  const tab = wanted === "Merge" && !merged ? "Data" : wanted;
  const tabs: Tab[] = merged ? ["Data", "Call stacks", "Merge"] : ["Data", "Call stacks"];
  const sides = SIDES.filter((side) => nodes[side] !== NONE);
  return (
    <section class="panel inspector" aria-label="Selected node">
      <div class="panel-head">
        <Tabs tabs={tabs} shown={tab} onShow={setWanted} />
        <Finding session={session} comparison={comparison} />
        <Counterparts session={session} />
        {result.hasGolden && <HandActions stage={stage} />}
      </div>
      <dl class={session.pairing ? "names pairing" : "names"}>
        {(result.hasGolden ? SIDES : sides).map((side) => (
          <FullName key={side} session={session} side={side} node={nodes[side]} />
        ))}
      </dl>
      <div class="inspector-body" role="tabpanel" aria-label={tab}>
        {tab === "Data" && <ItemTable rows={comparison.rows} mode={result.page.mode} />}
        {tab === "Call stacks" && <Stacks sides={sides} frames={frames} />}
        {tab === "Merge" && <MergeFormulas sides={sides} merges={merges} />}
      </div>
    </section>
  );
}

async function inspect(result: Result, nodes: Sides<number>) {
  const { target, golden } = result.details;
  const [targetData, goldenData] = await Promise.all([
    target.of(nodes.target),
    golden.of(nodes.golden),
  ]);
  return {
    nodes,
    comparison: await result.compare([nodes.target, nodes.golden]),
    frames: { target: await target.frames(targetData), golden: await golden.frames(goldenData) },
    merges: { target: targetData.merges, golden: goldenData.merges },
  };
}

function Finding({ session, comparison }: { session: Session; comparison: Comparison }) {
  const { side, node, pairing, matching, result } = session;
  const { word, tone } = STATUSES[pairing ? comparison.status : matching.status(side, node)];
  const { firstDivergence, floor } = result.summary;
  const isFirst = !pairing && firstDivergence?.node === session.selection.target;
  const hint = `The largest relative error of its outputs. Up to ${formatNumber(floor)} is rounding.`;
  return (
    <p class="buttons finding-of-node">
      {word && <Badge tone={tone}>{word}</Badge>}
      {isFirst && <Badge tone="bad">first divergence</Badge>}
      {comparison.error !== null && (
        <span class="clip" title={hint}>
          <span class="muted">output error</span> {formatNumber(comparison.error)}
          {isFirst && (
            <span class="muted">, at most {formatNumber(firstDivergence.earlier)} before</span>
          )}
        </span>
      )}
      {isFirst && word === STATUSES.p.word && (
        <span class="clip muted">(a status marks only where error is amplified)</span>
      )}
      {!pairing && matching.isByHand(side, node) && <span class="muted">by hand</span>}
    </p>
  );
}

function Counterparts({ session }: { session: Session }) {
  const others = counterparts(session);
  if (others.length === 0) return null;
  return (
    <nav class="counterparts" aria-label="Counterparts">
      <span class="muted">Counterpart on</span>
      {others.map(({ rank, link }) => (
        <a key={rank} href={link}>
          rank {rank}
        </a>
      ))}
    </nav>
  );
}

function HandActions({ stage }: { stage: Stage }) {
  const { session } = stage;
  const { findPartner, startPairing, unmatch, match, cancelPairing } = COMMANDS;
  const offered = session.pairing
    ? [match, cancelPairing]
    : [...(session.linked ? [] : [findPartner]), unmatch, startPairing].filter((command) =>
        applies(command, stage),
      );
  return (
    <div class="buttons trailing">
      <Checkbox
        label="With descendants"
        hint="Matching and unmatching take in the nodes inside too"
        checked={session.withDescendants}
        onChange={(withDescendants) => session.setOptions({ withDescendants })}
      />
      {offered.map((command) => (
        <CommandButton key={command.label} stage={stage} command={command} />
      ))}
    </div>
  );
}

function FullName({ session, side, node }: { session: Session; side: SideName; node: number }) {
  const tree = session.result.trees[side];
  const overflow = OVERFLOWS[tree.overflow(node)];
  return (
    <Fact term={SIDE_TITLES[side]}>
      {node !== NONE ? (
        <Name text={tree.name(node)} />
      ) : session.pairing ? (
        <b>Select its partner in the {side} graph or list.</b>
      ) : (
        <span class="muted">no partner</span>
      )}
      {overflow.word && (
        <span class="tag" data-tone={overflow.tone} title={overflow.hint}>
          overflow: {overflow.word}
        </span>
      )}
    </Fact>
  );
}
