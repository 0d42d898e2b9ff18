import { Chip } from "../../../shared/controls";
import type { Advice, AdviceItem } from "../../api/advice";
import type { Session } from "../../shell/session";
import { ADVICE } from "../../strings/advice";
import { linksOf } from "./evidence";

interface Props {
  session: Session;
  advice: Advice;
  stepNs: number;
}

export function AdviceList(props: Props) {
  const { advice: items, small_advice: small, warnings } = props.advice;
  const smallNs = small.reduce((sum, item) => sum + (item.saving_ns ?? 0), 0);
  return (
    <section class="panel advice-list" aria-label={ADVICE.list}>
      {items.length === 0 && <p class="empty">{ADVICE.nothing}</p>}
      <Items {...props} items={items} />
      {small.length > 0 && (
        <details>
          <summary class="muted">{ADVICE.small(small.length, smallNs)}</summary>
          <Items {...props} items={small} />
        </details>
      )}
      {warnings.map(({ message }) => (
        <p key={message} class="advice-note toned" data-tone="warn">
          {ADVICE.note(message)}
        </p>
      ))}
    </section>
  );
}

function Items({ items, ...props }: Props & { items: AdviceItem[] }) {
  return (
    <ul>
      {items.map((item, place) => (
        <Item key={`${place} ${item.title}`} {...props} item={item} />
      ))}
    </ul>
  );
}

function Item({ session, advice, stepNs, item }: Props & { item: AdviceItem }) {
  return (
    <li class="advice-item">
      <Saving item={item} stepNs={stepNs} />
      <div>
        <h3>
          {item.title}{" "}
          <span class="badge" data-tone="neutral">
            {item.kind}
          </span>
        </h3>
        <p>{item.evidence.join(" ")}</p>
        {item.where.length > 0 && (
          <p>
            <b>{ADVICE.where}:</b> <code>{item.where.join("; ")}</code>
          </p>
        )}
        <p>
          <b>{ADVICE.remedy}:</b> {item.remedy}
        </p>
        <div class="buttons">
          {linksOf(session, advice, item).map(({ label, follow }) => (
            <Chip key={label} onClick={follow}>
              {label}
            </Chip>
          ))}
        </div>
      </div>
    </li>
  );
}

function Saving({ item, stepNs }: { item: AdviceItem; stepNs: number }) {
  const ns = item.saving_ns;
  if (ns === null) return <div class="advice-saving muted">{ADVICE.noEstimate}</div>;
  return (
    <div class="advice-saving">
      <b>{ADVICE.saving(ns, item.is_upper_bound)}</b>
      <span class="muted">{ADVICE.share(ns, stepNs)}</span>
      <span class="saving-bar" data-upper-bound={item.is_upper_bound}>
        <span style={{ width: `${Math.min((100 * ns) / stepNs, 100)}%` }} />
      </span>
    </div>
  );
}
