// Small parts that the analysis tabs are put together from.

import type { ComponentChildren } from "preact";
import { Tabs } from "../../../shared/choices";
import { Chip, Fact } from "../../../shared/controls";
import { keyName } from "../../shell/key-names";
import { TABLE } from "../../strings/columns";
import { TABS } from "../../strings/tabs";

interface SegmentsProps<Choice> {
  label: string;
  choices: readonly Choice[];
  chosen: Choice;
  textOf: (choice: Choice) => string;
  onChoose: (choice: Choice) => void;
}

/** A few choices, all in view. */
export function Segments<Choice extends string>(props: SegmentsProps<Choice>) {
  return (
    <fieldset class="segments" aria-label={props.label}>
      <span class="muted">{props.label}</span>
      {props.choices.map((choice) => (
        <Chip key={choice} pressed={choice === props.chosen} onClick={() => props.onChoose(choice)}>
          {props.textOf(choice)}
        </Chip>
      ))}
    </fieldset>
  );
}

interface FieldProps {
  label: string;
  /** Shown before the field. */
  caption?: string;
  placeholder?: string;
  hint?: string;
  isWide?: boolean;
  isInvalid?: boolean;
  text: string | null;
  /** Gets null for an empty field. */
  onText: (text: string | null) => void;
}

export function Field(props: FieldProps) {
  return (
    <label class="labelled" title={props.hint}>
      {props.caption && <span class="muted">{props.caption}</span>}
      <input
        class={props.isWide ? "field wide-field" : "field narrow-field"}
        aria-label={props.label}
        aria-invalid={props.isInvalid}
        placeholder={props.placeholder}
        value={props.text ?? ""}
        onInput={({ currentTarget }) => props.onText(currentTarget.value || null)}
      />
    </label>
  );
}

/** Stands in for what is missing: why it is, and how to get it. */
export function Missing({ why, remedy }: { why: string; remedy?: string }) {
  return (
    <div class="missing" role="status">
      <p>{why}</p>
      {remedy && <p class="muted">{remedy}</p>}
    </div>
  );
}

/** Stands in for an answer that has not come, or that the server refused. */
export function Pending({ problem }: { problem: string | undefined }) {
  return problem ? (
    <Missing why={problem} />
  ) : (
    <p class="missing muted when-slow">{TABLE.loading}</p>
  );
}

export function ZoomReset(props: { isZoomed: boolean; hint?: string; onReset: () => void }) {
  return (
    <span class="trailing">
      {props.isZoomed ? (
        <Chip onClick={props.onReset}>{TABS.resetZoom}</Chip>
      ) : (
        <span class="muted" title={props.hint && keyName(props.hint)}>
          {TABS.zoomHint}
        </span>
      )}
    </span>
  );
}

/** `colour` is a CSS colour. */
export function Swatch({ colour }: { colour: string }) {
  return <span class="colour-swatch" style={{ background: colour }} />;
}

/** The content of a tooltip: a heading, figures a line each, and perhaps a remark. */
export function Tip(props: {
  title: string;
  remark?: string | false;
  children: ComponentChildren;
}) {
  return (
    <>
      <b>{props.title}</b>
      <dl class="fact-lines">{props.children}</dl>
      {props.remark && <p class="muted">{props.remark}</p>}
    </>
  );
}

export function Remark({ text }: { text: string }) {
  return (
    <span class="muted clip" title={text}>
      {text}
    </span>
  );
}

interface ViewTabsProps<View extends string> {
  views: readonly View[];
  titles: Record<View, string>;
  shown: View;
  onShow: (view: View) => void;
}

/** The views within one tab. With only one there is nothing to choose. */
export function ViewTabs<View extends string>({ views, ...rest }: ViewTabsProps<View>) {
  return views.length > 1 ? <Tabs tabs={[...views]} {...rest} /> : null;
}

export interface Figure {
  term: string;
  hint?: string;
  /** Null leaves the figure out. */
  text: ComponentChildren;
}

/** For the end of a line of tools. */
export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <dl class="figures">
      {figures
        .filter(({ text }) => text !== null)
        .map(({ term, hint, text }) => (
          <Fact key={term} term={term} hint={hint}>
            {text}
          </Fact>
        ))}
    </dl>
  );
}
