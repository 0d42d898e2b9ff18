// Every page is built from these small components.

import type { ComponentChildren } from "preact";

export type Tone = "neutral" | "good" | "warn" | "bad";

interface Parent {
  children?: ComponentChildren;
}

interface PanelProps extends Parent {
  title: string;
  /** Shown beside the title. */
  tools?: ComponentChildren;
  class?: string;
}

export function Panel(props: PanelProps) {
  return (
    <section class={`panel ${props.class ?? ""}`} aria-label={props.title}>
      <div class="panel-head">
        <h2>{props.title}</h2>
        {props.tools}
      </div>
      {props.children}
    </section>
  );
}

export function Badge({ tone, children }: Parent & { tone: Tone }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** Shows any text on one line. A tooltip has all of it. */
export function Clipped({ text }: { text: string }) {
  return (
    <span class="clip" title={text}>
      {text}
    </span>
  );
}

/** Works like `Clipped`, but cuts off the start of the text. */
export function Name({ text }: { text: string }) {
  return (
    <span class="clip clip-start" title={text}>
      <bdi dir="ltr">{text}</bdi>
    </span>
  );
}

interface ChipProps extends Parent {
  onClick: () => void;
  /** Set this for a chip that is one of several choices. */
  pressed?: boolean;
  title?: string;
}

export function Chip({ onClick, pressed, title, children }: ChipProps) {
  return (
    <button type="button" class="button" aria-pressed={pressed} title={title} onClick={onClick}>
      {children}
    </button>
  );
}

/** Shows a term and its value inside a `dl`. */
export function Fact({ term, hint, children }: Parent & { term: string; hint?: string }) {
  return (
    <div class="fact">
      <dt title={hint}>{term}</dt>
      <dd>{children}</dd>
    </div>
  );
}
