import { useLayoutEffect } from "preact/hooks";
import { rateLimited } from "./rate-limited";

export function showInAddressBar(hash: string, isNewEntry = false): void {
  try {
    if (isNewEntry) history.pushState(null, "", hash);
    else history.replaceState(null, "", hash);
  } catch {
    // Sandboxed frames refuse this, and the page works without it.
  }
}

let wanted = { hash: "", replaces: "" };

const showWanted = rateLimited(() => {
  // A delayed write is dropped if the user has followed a link meanwhile.
  if (location.hash === wanted.replaces) showInAddressBar(wanted.hash);
});

/** Shows `hash` in the address bar, without a new entry in the history. */
export function useAddress(hash: string): void {
  useLayoutEffect(() => {
    wanted = { hash, replaces: location.hash };
    showWanted();
  }, [hash]);
}
