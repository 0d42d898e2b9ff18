// These dialogs list all markers, and edit one.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { unlessComposing, useWatched } from "../../../shared/hooks";
import type { Marker } from "../../api/profile";
import { IconButton } from "../../shell/icons";
import { lengthOf } from "../../shell/spans";
import { TIMELINE } from "../../strings/timeline";
import { formatDuration, formatMoment } from "../../strings/units";
import type { Markers } from "../state/markers";
import type { Timeline } from "../state/timeline";

const WORDS = TIMELINE.markers;

interface OfMarker {
  timeline: Timeline;
  marker: Marker;
}

export function MarkerList({ timeline }: { timeline: Timeline }) {
  const { markers, session } = timeline;
  useWatched(markers);
  return (
    <div class="marker-list">
      <ul>
        {markers.all.map((marker) => (
          <ListedMarker key={markers.keyOf(marker)} timeline={timeline} marker={marker} />
        ))}
      </ul>
      {markers.all.length === 0 && <p class="muted">{WORDS.none}</p>}
      {!session.profile.saves_markers && <p class="muted">{WORDS.unsaved}</p>}
      <ListButtons markers={markers} />
    </div>
  );
}

function ListButtons({ markers }: { markers: Markers }) {
  // Only the markers that the question counted are deleted, whatever has been added since.
  const [asked, setAsked] = useState<number[] | null>(null);

  // A button that deletes or restores goes away, and the focus must not leave the list with it.
  const buttons = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement === document.body)
      buttons.current?.querySelector<HTMLElement>("button:enabled")?.focus();
  });

  function answer(deletes: boolean): void {
    if (deletes && asked) void markers.delete(asked);
    setAsked(null);
  }

  // Cancel takes the place of Clear, so that a double click deletes nothing and the focus stays.
  return (
    <div class="marker-buttons" ref={buttons}>
      {asked && <span role="alert">{WORDS.confirmClear(asked.length)}</span>}
      {asked && (
        <button type="button" class="button" onClick={() => answer(true)}>
          {WORDS.deleteAll}
        </button>
      )}
      {!asked && markers.deleted.length > 0 && (
        <button type="button" class="button" onClick={() => markers.restore()}>
          {WORDS.restore(markers.deleted.length)}
        </button>
      )}
      <button
        type="button"
        class="button"
        disabled={!asked && markers.all.length === 0}
        onClick={() => (asked ? answer(false) : setAsked(markers.all.map(({ marker }) => marker)))}
      >
        {asked ? WORDS.cancel : WORDS.clear}
      </button>
    </div>
  );
}

function ListedMarker({ timeline, marker }: OfMarker) {
  const { markers, selector, range } = timeline;
  const span = markers.spanOf(marker);
  return (
    <li>
      <Swatch timeline={timeline} marker={marker} />
      <button
        type="button"
        class="listed-marker"
        onClick={() => selector.selectMarker(marker.marker)}
      >
        <span class="clip">{marker.name}</span>
        <span class="muted">
          {marker.end_ns === null ? formatMoment(span.from_ns) : formatDuration(lengthOf(span))}
        </span>
      </button>
      <IconButton icon="goTo" label={WORDS.goTo} onClick={() => range.bringIntoView(span)} />
      <IconButton
        icon="cross"
        label={WORDS.delete}
        onClick={() => markers.delete([marker.marker])}
      />
    </li>
  );
}

function Swatch({ timeline, marker }: OfMarker) {
  return (
    <input
      class="marker-swatch"
      type="color"
      title={WORDS.colour}
      aria-label={WORDS.colour}
      defaultValue={marker.colour}
      onInput={({ currentTarget }) =>
        timeline.markers.edit(marker.marker, { colour: currentTarget.value })
      }
    />
  );
}

export function MarkerEditor(props: { timeline: Timeline; id: number; onClose: () => void }) {
  const { timeline, id, onClose } = props;
  const { markers } = timeline;
  useWatched(markers);
  const marker = markers.find(id);
  const [name, setName] = useState(marker?.name ?? "");
  if (!marker) return null;

  function rename(text: string): void {
    setName(text);
    if (text.trim() !== "") void markers.edit(id, { name: text.trim() });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onClose();
  }

  function remove(): void {
    onClose();
    void markers.delete([id]);
  }

  return (
    <div class="small-form">
      <label>
        {WORDS.name}
        <input
          class="field"
          value={name}
          maxLength={200}
          onInput={({ currentTarget }) => rename(currentTarget.value)}
          onKeyDown={unlessComposing(onKeyDown)}
        />
      </label>
      <Swatch timeline={timeline} marker={marker} />
      <button type="button" class="button" onClick={remove}>
        {WORDS.delete}
      </button>
    </div>
  );
}
