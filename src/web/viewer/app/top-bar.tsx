import { Tabs } from "../../shared/choices";
import { Clipped } from "../../shared/controls";
import { Popover } from "../../shared/popover";
import { ThemeButton } from "../../shared/top-bar";
import { keyName } from "../shell/key-names";
import type { Session } from "../shell/session";
import { KEYS, RANKS, SHELL } from "../strings/shell";
import { TIMELINE_KEYS } from "../timeline/actions/commands";
import type { SliceSearch } from "../timeline/slice-search";
import { Problems } from "./problems";
import { SearchBar } from "./search-bar";

export function TopBar({ session, sliceSearch }: { session: Session; sliceSearch: SliceSearch }) {
  const { name, baseline, tabs, version } = session.profile;
  return (
    <header class="top-bar">
      <h1 class="run-name">
        <Clipped text={name} />
        {baseline !== null && <Clipped text={SHELL.baseline(baseline)} />}
      </h1>
      <Tabs
        tabs={tabs}
        titles={SHELL.tabs}
        shown={session.tab}
        onShow={(tab) => session.set({ tab })}
      />
      <SearchBar session={session} sliceSearch={sliceSearch} />
      <div class="buttons top-tools">
        <Parsing session={session} />
        <Problems session={session} />
        <KeyList version={version} />
        <ThemeButton labels={SHELL.theme} />
      </div>
    </header>
  );
}

function Parsing({ session }: { session: Session }) {
  const { parsing } = session.status;
  if (parsing.length === 0) return null;
  return (
    <span class="parsing muted" role="status">
      {RANKS.parsingSome(parsing.length)}
    </span>
  );
}

function KeyList({ version }: { version: string }) {
  return (
    <Popover label={KEYS.label} shortcut="?">
      <div class="key-groups">
        {[{ title: KEYS.timeline, keys: TIMELINE_KEYS }, ...KEYS.groups].map(({ title, keys }) => (
          <div key={title} class="keys">
            <h2>{title}</h2>
            <ul>
              {keys.map(({ key, label }) => (
                <li key={label}>
                  {label} <kbd>{keyName(key)}</kbd>
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
      <p class="muted colophon">{KEYS.version(version)}</p>
    </Popover>
  );
}
