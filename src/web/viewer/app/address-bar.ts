import { showInAddressBar } from "../../shared/address-bar";
import { rateLimited } from "../../shared/rate-limited";
import type { Session } from "../shell/session";

/** Keeps the address bar and the session in sync, in both directions. */
export function followAddressBar(session: Session): void {
  let written = location.hash;
  let writtenTab = session.tab;

  function write(): void {
    const isUsersOwn = location.hash !== written;
    if (isUsersOwn) return;
    // The Back button then returns to the tab that a link was followed from.
    showInAddressBar(session.address.hash, session.tab !== writtenTab);
    writtenTab = session.tab;
    written = location.hash;
  }

  session.address.subscribe(rateLimited(write));
  // Reloading makes a pasted link show exactly what it would in a new window.
  addEventListener("hashchange", () => location.reload());
}
