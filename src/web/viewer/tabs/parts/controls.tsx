// The analysis tabs are built from these small components.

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

/** Shows a few choices side by side. */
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
  /** This is shown before the field. */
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

/** Explains why data is missing, and how to get it. */
export function Missing({ why, remedy }: { why: string; remedy?: string }) {
  return (
    <div class="missing" role="status">
      <p>{why}</p>
      {remedy && <p class="muted">{remedy}</p>}
    </div>
  );
}

/** This placeholder is shown while an answer loads, or if the server reported an error. */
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

export function Swatch({ colour }: { colour: string }) {
  return <span class="colour-swatch" style={{ background: colour }} />;
}

/** Fills a tooltip with a heading, one figure on each line, and an optional remark. */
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

/** Switches between the views of one tab. It is hidden if there is only one view. */
export function ViewTabs<View extends string>({ views, ...rest }: ViewTabsProps<View>) {
  return views.length > 1 ? <Tabs tabs={[...views]} {...rest} /> : null;
}

export interface Figure {
  term: string;
  hint?: string;
  /** Null leaves the figure out. */
  text: ComponentChildren;
}

/** These figures go at the end of a toolbar. */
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
