// The dock has the timeline above, and below it the panels, which can be resized and folded.

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Tabs } from "../../shared/choices";
import { followPointer, isShortcut, useWatched, useWindowEvent } from "../../shared/hooks";
import { clamp } from "../../shared/numbers";
import { IconButton } from "../shell/icons";
import { PANELS } from "../strings/panels";
import type { SliceSearch } from "../timeline/slice-search";
import { EventsView } from "./events-view";
import { FindPanel } from "./find-panel";
import { PANEL_NAMES, type Panels } from "./panels";
import { SliceDetailPanel } from "./slice-detail";
import { SliceList } from "./slice-list";
import { SystemView } from "./system-view";

const MIN_SHARE = 0.15;
const MAX_SHARE = 0.85;
const SHARE_PER_KEY = 0.05;

interface Props {
  panels: Panels;
  sliceSearch: SliceSearch;
}

export function PanelDock({
  panels,
  sliceSearch,
  children,
}: Props & { children: ComponentChildren }) {
  useWatched(panels);
  useWindowEvent("keydown", (event) => {
    if (event.key.toLowerCase() === "q" && isShortcut(event)) panels.toggleFold();
  });
  const { shown, isFolded, share } = panels;
  return (
    <div class="dock">
      <div class="dock-above">{children}</div>
      <section
        class="dock-panel"
        aria-label={PANELS.label}
        style={{ height: isFolded ? "auto" : `${100 * share}%` }}
      >
        <Resizer panels={panels} />
        <div class="dock-head">
          <Tabs
            tabs={[...PANEL_NAMES]}
            titles={PANELS.titles}
            shown={shown}
            onShow={(name) => panels.show(name)}
          />
          <IconButton
            icon={isFolded ? "up" : "down"}
            label={isFolded ? PANELS.unfold : PANELS.fold}
            onClick={() => panels.toggleFold()}
          />
        </div>
        {!isFolded && (
          <div class="dock-body" role="tabpanel" aria-label={PANELS.titles[shown]}>
            {contentOf({ panels, sliceSearch })}
          </div>
        )}
      </section>
    </div>
  );
}

function contentOf({ panels, sliceSearch }: Props) {
  switch (panels.shown) {
    case "detail":
      return <SliceDetailPanel panels={panels} />;
    case "list":
      return <SliceList panels={panels} />;
    case "system":
      return <SystemView panels={panels} />;
    case "events":
      return <EventsView panels={panels} />;
    case "find":
      return <FindPanel panels={panels} sliceSearch={sliceSearch} />;
  }
}

function Resizer({ panels }: { panels: Panels }) {
  const edge = useRef<HTMLHRElement>(null);
  const resize = (share: number) => panels.resize(clamp(share, MIN_SHARE, MAX_SHARE));

  function onPointerDown(start: PointerEvent): void {
    const dock = edge.current?.closest(".dock")?.getBoundingClientRect();
    if (!dock || start.button !== 0) return;
    start.preventDefault();
    edge.current?.setPointerCapture(start.pointerId);
    followPointer(({ clientY }) => resize((dock.bottom - clientY) / dock.height));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowUp: SHARE_PER_KEY, ArrowDown: -SHARE_PER_KEY }[event.key];
    if (!step) return;
    event.preventDefault();
    resize(panels.share + step);
  }

  return (
    <hr
      ref={edge}
      class="dock-edge"
      tabIndex={0}
      aria-label={PANELS.resize}
      aria-valuenow={Math.round(100 * panels.share)}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    />
  );
}
