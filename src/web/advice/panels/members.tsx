// Lists the operators of the selection, without shortening anything.

import { Fact } from "../../shared/controls";
import type { Item } from "../state/advice";
import { CLASS_NAMES, type Network } from "../state/network";
import type { Session } from "../state/session";
import { formatTime } from "../state/units";

export function Members({ session, item }: { session: Session; item: Item }) {
  const { network, operators } = item;
  const heading = operators.length > 1 ? "Operators" : "Operator";
  return (
    <section class="part" aria-label={heading}>
      <h3>
        {heading}
        {session.advice.networks.length > 1 && <span class="muted"> of {network.name}</span>}
      </h3>
      <ul class="members">
        {operators.map((operator) => (
          <Member key={operator} network={network} operator={operator} />
        ))}
      </ul>
    </section>
  );
}

function Member({ network, operator }: { network: Network; operator: number }) {
  const time = network.columns.timesUs[operator] ?? null;
  const producers = new Set(network.edgesInto(operator).map(([producer]) => producer));
  const constants = [...producers].filter((producer) => network.isConstant(producer));
  const facts = {
    Name: [network.nameOf(operator)],
    "Original names": [...new Set(network.originsOf(operator))],
    Outputs: network.outputsOf(operator).filter(Boolean),
    Constants: constants.map((constant) => network.nameOf(constant)),
  };
  return (
    <li>
      <p>
        <b>{network.typeOf(operator)}</b>{" "}
        <span class="muted">
          {CLASS_NAMES[network.classOf(operator)]}
          {network.isFused(operator) && ", fused already"}
        </span>{" "}
        {time !== null && <span class="trailing">{formatTime(time)}</span>}
      </p>
      <dl>
        {Object.entries(facts).map(
          ([term, texts]) =>
            texts.length > 0 && (
              <Fact key={term} term={term}>
                {texts.map((text, at) => (
                  <bdi key={at}>{text}</bdi>
                ))}
              </Fact>
            ),
        )}
      </dl>
    </li>
  );
}
