/** Safari refuses more than 100 changes of the address in ten seconds. These limits allow 82. */
const MAX_BURST = 15;
const REFILL_MS = 150;

/**
 * Runs `write` at once for separate clicks and keys, so that a reload right after one keeps it.
 * Only a long stream of calls, from a drag or a held key, is thinned out. Its last call is kept.
 */
export function rateLimited(write: () => void): () => void {
  let spent = 0;
  let isDue = false;

  function refill(): void {
    if (--spent > 0) setTimeout(refill, REFILL_MS);
    if (isDue) call();
  }

  function call(): void {
    isDue = spent === MAX_BURST;
    if (isDue) return;
    if (spent++ === 0) setTimeout(refill, REFILL_MS);
    write();
  }

  return call;
}
