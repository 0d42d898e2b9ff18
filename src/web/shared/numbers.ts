export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value));
}

/** Returns 0, 1, ... count - 1. */
export function positions(count: number): number[] {
  return Array.from({ length: count }, (_, position) => position);
}

/** Returns the first position of the largest value from `first` to `last`, both included. */
export function positionOfLargest(values: number[], first = 0, last = values.length - 1): number {
  let best = first;
  for (let position = first + 1; position <= last; position++) {
    if ((values[position] ?? -Infinity) > (values[best] ?? -Infinity)) best = position;
  }
  return best;
}

/** Counts the positions that pass a test, by binary search. Those that pass must come first. */
export function countPassing(count: number, passes: (position: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
