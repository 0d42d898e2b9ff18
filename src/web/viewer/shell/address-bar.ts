import { showInAddressBar } from "../../shared/hooks";
import type { Session } from "./session";

/** Browsers refuse more than about ten changes of the address a second. */
const PAUSE_MS = 120;

/** Keeps the address bar and the session in step, both ways. */
export function followAddressBar(session: Session): void {
  let written = location.hash;
  let writtenTab = session.tab;
  let isPausing = false;

  function write(): void {
    const isUsersOwn = location.hash !== written;
    if (isPausing || isUsersOwn || session.hash === (written || "#")) return;
    // Back then leads to the tab that a link was followed from.
    if (session.tab !== writtenTab) history.pushState(null, "", session.hash);
    else showInAddressBar(session.hash);
    writtenTab = session.tab;
    written = location.hash;
    isPausing = true;
    setTimeout(() => {
      isPausing = false;
      write();
    }, PAUSE_MS);
  }

  session.subscribe(write);
  // Starting afresh makes a pasted link show just what it would in a new window.
  addEventListener("hashchange", () => location.reload());
}
