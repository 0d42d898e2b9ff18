import { useLayoutEffect, useState } from "preact/hooks";

const SETTLING_MS = 120;

/** `value` once it has stopped changing, so that a drag does not ask the server at each step. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
