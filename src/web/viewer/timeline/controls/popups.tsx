// At most one menu or dialog is open. It floats over the lanes, which stay usable.

import { useLayoutEffect, useRef } from "preact/hooks";
import { usePressOutside, useWatched, useWindowEvent } from "../../../shared/hooks";
import { placeInWindow } from "../../../shared/place-in-window";
import { TIMELINE } from "../../strings/timeline";
import { FlowTypes, RankFilter, UnitFilter } from "./choosers";
import { MarkerEditor, MarkerList } from "./marker-dialogs";
import { Menu } from "./menu";
import { OffsetBox } from "./offset-box";
import type { Popup, Stage } from "./stage";

const TITLES: Record<Popup["kind"], string> = {
  ranks: TIMELINE.toolbar.rankFilter,
  units: TIMELINE.toolbar.unitFilter,
  flows: TIMELINE.toolbar.flows,
  markers: TIMELINE.toolbar.markers,
  menu: TIMELINE.menu.label,
  offset: TIMELINE.lanes.offset,
  marker: TIMELINE.markers.editor,
};

export function Popups({ stage }: { stage: Stage }) {
  useWatched(stage.popup);
  const popup = stage.popup.value;
  return popup && <Floating key={popup} stage={stage} popup={popup} />;
}

function Floating({ stage, popup }: { stage: Stage; popup: Popup }) {
  const element = useRef<HTMLElement>(null);
  const close = () => stage.popup.set(null);

  useLayoutEffect(() => {
    const before = document.activeElement;
    const own = element.current;
    if (own) placeInWindow(own, popup.at);
    const first = own?.querySelector<HTMLElement>("input:not([type=color]), button:enabled");
    first?.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => void (before instanceof HTMLElement && before.focus({ preventScroll: true }));
  }, []);
  usePressOutside([element, { current: popup.opener }], close);
  useWindowEvent("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    close();
  });

  return (
    <section class="floating" ref={element} aria-label={TITLES[popup.kind]}>
      {contentOf(stage, popup, close)}
    </section>
  );
}

function contentOf({ timeline }: Stage, popup: Popup, close: () => void) {
  switch (popup.kind) {
    case "ranks":
      return <RankFilter timeline={timeline} />;
    case "units":
      return <UnitFilter timeline={timeline} />;
    case "flows":
      return <FlowTypes timeline={timeline} />;
    case "markers":
      return <MarkerList timeline={timeline} />;
    case "menu":
      return <Menu timeline={timeline} target={popup.target} onClose={close} />;
    case "offset":
      return <OffsetBox timeline={timeline} node={popup.node} onClose={close} />;
    case "marker":
      return <MarkerEditor timeline={timeline} id={popup.marker} onClose={close} />;
  }
}
