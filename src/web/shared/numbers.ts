export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value));
}

/** 0, 1, ... count - 1. */
export function positions(count: number): number[] {
  return Array.from({ length: count }, (_, position) => position);
}

/** The first position of the largest value from `first` to `last`, both included. */
export function positionOfLargest(values: number[], first = 0, last = values.length - 1): number {
  let best = first;
  for (let position = first + 1; position <= last; position++) {
    if ((values[position] ?? -Infinity) > (values[best] ?? -Infinity)) best = position;
  }
  return best;
}

/** How many of the first `count` positions pass a test that, once failed, fails for all later ones. */
export function countPassing(count: number, passes: (position: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
