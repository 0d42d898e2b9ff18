import { useMemo, useRef } from "preact/hooks";
import { Checkbox, Select } from "../../../shared/choices";
import { Panel } from "../../../shared/controls";
import { useSize } from "../../../shared/use-size";
import type { Cluster, Matrix, Traffic } from "../../api/cluster";
import type { Session } from "../../shell/session";
import { choiceSetting, numberSetting } from "../../shell/settings";
import { useAnswer } from "../../shell/use-answer";
import { COMMUNICATION } from "../../strings/communication";
import { linkText } from "../parts/communication-address";
import { Field, Missing, Pending, Segments, ZoomReset } from "../parts/controls";
import { HeatLegend, heatScale } from "./heat-scale";
import { Heatmap } from "./heatmap";
import { LinkList } from "./link-list";
import {
  type Link,
  type LinkFilter,
  linksOf,
  MEASURES,
  type Window,
  windowWithin,
  worstFirst,
} from "./links";

interface Props {
  session: Session;
  cluster: Cluster;
  traffic: Traffic;
}

const ALL_OPERATORS = "Total Op Info";
/** This many ranks are shown around a link that was chosen elsewhere. */
const ZOOMED_RANKS = 32;

export function LinksView({ session, cluster, traffic }: Props) {
  const name = session.setting("comm.operator") ?? ALL_OPERATORS;
  const { value: matrix, problem } = useAnswer(session, "cluster/matrix", { ...traffic, name });
  const filter: LinkFilter = {
    measure: choiceSetting(session, "comm.measure", MEASURES) ?? "gb_per_s",
    least: numberSetting(session, "comm.least"),
    most: numberSetting(session, "comm.most"),
    showsLocal: session.setting("comm.local") !== null,
  };
  if (!matrix) return <Pending problem={problem} />;
  const hasOtherNames = matrix.names.some((other) => other !== name && other !== ALL_OPERATORS);
  return (
    <>
      <LinkTools session={session} names={matrix.names} name={name} filter={filter} />
      {matrix.source.length > 0 ? (
        <LinkPanels session={session} cluster={cluster} matrix={matrix} filter={filter} />
      ) : (
        <Missing
          why={COMMUNICATION.noLinks}
          remedy={hasOtherNames ? COMMUNICATION.chooseOperator : COMMUNICATION.howToRecord}
        />
      )}
    </>
  );
}

function LinkTools(props: { session: Session; names: string[]; name: string; filter: LinkFilter }) {
  const { session, name } = props;
  const { measure, showsLocal } = props.filter;
  const bound = (key: string) => ({
    text: session.setting(key),
    isInvalid: session.setting(key) !== null && numberSetting(session, key) === undefined,
    onText: (text: string | null) => session.set({ [key]: text }),
  });
  return (
    <div class="tab-tools">
      <Select
        label={COMMUNICATION.operator}
        choices={[...new Set([ALL_OPERATORS, ...props.names, name])]}
        chosen={name}
        textOf={(one) => (one === ALL_OPERATORS ? COMMUNICATION.allOperators : one)}
        onChoose={(one) => session.set({ "comm.operator": one === ALL_OPERATORS ? null : one })}
      />
      <Segments
        label={COMMUNICATION.show}
        choices={MEASURES}
        chosen={measure}
        textOf={(one) => COMMUNICATION.measures[one]}
        onChoose={(one) =>
          session.set({ "comm.measure": one, "comm.least": null, "comm.most": null })
        }
      />
      {measure !== "transport" && (
        <span class="buttons">
          <Field
            label={COMMUNICATION.least}
            caption={COMMUNICATION.least}
            {...bound("comm.least")}
          />
          <Field
            label={COMMUNICATION.mostLabel}
            caption={COMMUNICATION.most}
            {...bound("comm.most")}
          />
          <span class="muted">{COMMUNICATION.units[measure]}</span>
        </span>
      )}
      <Checkbox
        label={COMMUNICATION.local}
        hint={COMMUNICATION.localHint}
        checked={showsLocal}
        onChange={(checked) => session.set({ "comm.local": checked ? "1" : null })}
      />
    </div>
  );
}

function LinkPanels(props: Omit<Props, "traffic"> & { matrix: Matrix; filter: LinkFilter }) {
  const { session, cluster, matrix, filter } = props;
  const room = useRef<HTMLDivElement>(null);
  const size = useSize(room);
  const all = useMemo(() => linksOf(matrix, cluster.findings), [matrix, cluster]);
  const links = useMemo(() => worstFirst(all, filter), [all, ...Object.values(filter)]);
  const scale = useMemo(() => heatScale(links, filter.measure), [links]);
  const wanted = session.setting("comm.link");
  const selected = useMemo(() => links.find((link) => linkText(link) === wanted), [links, wanted]);
  const whole = { row: 0, column: 0, count: matrix.ranks.length };
  const window = windowWithin(windowSetting(session) ?? zoomedOn(selected) ?? whole, whole.count);

  const windowText = (one: Window) => Object.values(windowWithin(one, whole.count)).join("_");
  const onWindow = (one: Window) => session.set({ "comm.cells": windowText(one) });
  const select = (link: Link, keepsWindow: boolean) =>
    session.set({
      "comm.link": linkText(link),
      "comm.cells": keepsWindow ? windowText(window) : null,
    });

  return (
    <div class="tab-panels link-panels">
      <Panel
        title={COMMUNICATION.heatmap}
        tools={<ZoomReset isZoomed={window.count < whole.count} onReset={() => onWindow(whole)} />}
      >
        <div class="drawing-room" ref={room}>
          <Heatmap
            {...size}
            {...{ links, scale, window, selected, onWindow }}
            ranks={matrix.ranks}
            onSelect={select}
          />
        </div>
        <HeatLegend scale={scale} hasSlow={links[0]?.finding !== undefined} />
      </Panel>
      <LinkList
        {...{ links, scale, selected }}
        unfiltered={all.length}
        onSelect={(link) => select(link, false)}
      />
    </div>
  );
}

function windowSetting(session: Session): Window | undefined {
  const [row = 0, column = 0, count = 0] = (session.setting("comm.cells") ?? "")
    .split("_")
    .map(Number);
  return row >= 0 && column >= 0 && count > 0 ? { row, column, count } : undefined;
}

/** Starts at a multiple of 8, so that the ranks of a host stay together. */
function zoomedOn(link: Link | undefined): Window | undefined {
  const before = (place: number) => 8 * Math.round((place - ZOOMED_RANKS / 2) / 8);
  return link && { row: before(link.row), column: before(link.column), count: ZOOMED_RANKS };
}
