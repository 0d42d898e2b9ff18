import { Tabs } from "../../shared/choices";
import { Clipped } from "../../shared/controls";
import { ThemeButton } from "../../shared/top-bar";
import { CARDS, SHELL } from "../strings/shell";
import type { Finder } from "./finder";
import { KeyList } from "./key-list";
import { Problems } from "./problems";
import { SearchBar } from "./search-bar";
import type { Session } from "./session";

export function TopBar({ session, finder }: { session: Session; finder: Finder }) {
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
      <SearchBar session={session} finder={finder} />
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
      {CARDS.parsingSome(parsing.length)}
    </span>
  );
}
