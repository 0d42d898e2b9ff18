// Slice Detail is built from these blocks.

import type { ComponentChildren } from "preact";
import { Fact } from "../../shared/controls";

export function Block({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="detail-block" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** Shows terms with their values, and leaves out those without a value. */
export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="detail-facts">
      {facts.map(
        ([term, value], at) =>
          value !== null &&
          value !== undefined && (
            <Fact key={at} term={term} hint={term}>
              {value}
            </Fact>
          ),
      )}
    </dl>
  );
}
