// How often the address is written.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compile } from "./support/compile.mjs";

const { rateLimited } = await compile("shared", ["rate-limited"]);

/** `change` sets the next number, and `written` has those that reached the address. */
function addressOf(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const written = [];
  let state = 0;
  const write = rateLimited(() => written.push(state));
  function change() {
    state++;
    write();
  }
  // One long tick would not run a timer that another starts.
  function pass(ms) {
    for (let passed = 0; passed < ms; passed += 10) t.mock.timers.tick(10);
  }
  return { written, change, pass };
}

test("quick clicks are each written at once, and again after a rest", (t) => {
  const { written, change, pass } = addressOf(t);
  for (let click = 1; click <= 30; click++) {
    change();
    assert.equal(written.at(-1), click);
    if (click === 15) pass(3000);
  }
});

test("a drag stays under Safari's 100 writes in ten seconds, and its end is written", (t) => {
  const { written, change, pass } = addressOf(t);
  for (let frame = 0; frame < 1000; frame++) {
    change();
    pass(10);
  }
  assert.ok(written.length < 100, `${written.length} writes`);
  pass(200);
  assert.equal(written.at(-1), 1000);
});
