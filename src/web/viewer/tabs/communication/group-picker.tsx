// Chooses among up to thousands of groups, by name or by a rank that is in them.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { unlessComposing, usePressOutside } from "../../../shared/hooks";
import { clamp } from "../../../shared/numbers";
import type { Group } from "../../api/cluster";
import { COMMUNICATION } from "../../strings/communication";
import { ranksText } from "../parts/cluster-text";

interface Props {
  groups: Group[];
  /** Null means all groups. */
  chosen: Group | null;
  onChoose: (group: Group | null) => void;
}

const MAX_LISTED = 100;

function groupText(group: Group | null): string {
  if (!group) return COMMUNICATION.allGroups;
  return COMMUNICATION.groupName(group.name, ranksText(group.ranks), group.ranks.length);
}

/** Each word is a rank of the group or its whole hash, or else a part of its name or id. */
function matches({ ranks, name, id, group }: Group, words: string[]): boolean {
  return words.every((word) =>
    /^\d+$/.test(word)
      ? ranks.includes(Number(word)) || word === group
      : `${name} ${id}`.toLowerCase().includes(word),
  );
}

export function GroupPicker({ groups, chosen, onChoose }: Props) {
  const [isOpen, setOpen] = useState(false);
  const element = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  usePressOutside([element], () => setOpen(false));
  function close(): void {
    setOpen(false);
    button.current?.focus();
  }
  return (
    <div class="labelled group-picker" ref={element}>
      <span class="muted">{COMMUNICATION.group}</span>
      <button
        type="button"
        class="button"
        ref={button}
        aria-label={COMMUNICATION.group}
        aria-haspopup="listbox"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <span class="clip">{groupText(chosen)}</span>
      </button>
      {isOpen && (
        <GroupList
          groups={groups}
          chosen={chosen}
          onClose={close}
          onChoose={(group) => {
            close();
            onChoose(group);
          }}
        />
      )}
    </div>
  );
}

function GroupList({ groups, chosen, onChoose, onClose }: Props & { onClose: () => void }) {
  const [text, setText] = useState("");
  const words = text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const found = words.length > 0 ? groups.filter((one) => matches(one, words)) : [null, ...groups];
  const listed = found.slice(0, MAX_LISTED);
  const [active, setActive] = useState(Math.max(0, listed.indexOf(chosen)));
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  useLayoutEffect(
    () => list.current?.children[active]?.scrollIntoView({ block: "nearest" }),
    [active],
  );

  function onKeyDown(event: KeyboardEvent): void {
    const group = listed[active];
    if (event.key === "ArrowDown" || event.key === "ArrowUp")
      setActive(clamp(active + (event.key === "ArrowUp" ? -1 : 1), 0, listed.length - 1));
    else if (event.key === "Enter" && group !== undefined) onChoose(group);
    else if (event.key === "Escape" || event.key === "Tab") onClose();
    else return;
    event.preventDefault();
  }

  return (
    <div class="group-sheet">
      <input
        class="field"
        ref={input}
        aria-label={COMMUNICATION.findGroup}
        placeholder={COMMUNICATION.findGroup}
        value={text}
        onKeyDown={unlessComposing(onKeyDown)}
        onInput={({ currentTarget }) => {
          setText(currentTarget.value);
          setActive(0);
        }}
      />
      <div role="listbox" aria-label={COMMUNICATION.group} ref={list}>
        {listed.map((group, index) => (
          <button
            key={index}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            title={group ? group.id || group.group : undefined}
            onClick={() => onChoose(group)}
          >
            <span class="clip">{groupText(group)}</span>
            {group && <span class="muted">{groupRemark(group)}</span>}
          </button>
        ))}
      </div>
      {found.length === 0 && <p class="muted">{COMMUNICATION.noSuchGroup}</p>}
      {found.length > MAX_LISTED && (
        <p class="muted">{COMMUNICATION.moreGroups(found.length - MAX_LISTED)}</p>
      )}
    </div>
  );
}

function groupRemark({ is_p2p, calls }: Group): string {
  const count = COMMUNICATION.groupCalls(calls);
  return is_p2p ? `${COMMUNICATION.pointToPoint}, ${count}` : count;
}
