// The session and the search in Node, with answers that come late, out of order or not at all.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  idle,
  parts,
  pending,
  profileOf,
  rankOf,
  timelineOf,
} from "./support/viewer-timeline-state.mjs";

const IDLE = { revision: 1, parsing: [], failed: [] };

test("the status after parsing began is not replaced by one from before", async () => {
  const before = pending();
  const parsing = [{ card: 0, done: 0 }];
  const answers = { status: () => before.promise, parse: () => ({ ...IDLE, parsing }) };
  const { session } = await timelineOf([rankOf(0)], { answers });
  const both = [session.poll(), session.parse([0])];
  await idle();
  before.resolve(IDLE);
  await Promise.all(both);
  assert.deepEqual(session.status.parsing, parsing);
});

test("a server that goes quiet counts as lost until it answers, and nothing is asked twice", async (t) => {
  const late = pending();
  const { session } = await timelineOf([rankOf(0)], { answers: { status: () => late.promise } });
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const polled = session.poll();
  await idle();
  t.mock.timers.tick(60_000);
  assert.equal(session.connection, "lost");
  late.resolve(IDLE);
  await polled;
  assert.deepEqual([session.connection, session.epoch], ["open", 0]);
});

test("the current hit stays when the hits of an earlier rank are added", async () => {
  const answers = {
    search: ({ cards }) => cards.map(() => 5),
    table: () => ({ places: [] }),
    status: () => ({ ...IDLE, revision: 2 }),
    profile: () => profileOf([rankOf(0, 0n), rankOf(1, 0n)], 2),
  };
  const ranks = [rankOf(0), rankOf(1, 0n)];
  const { session, timeline, asked } = await timelineOf(ranks, { answers, hash: "#q=add" });
  const finder = new parts.SliceSearch(session, timeline);
  await finder.step(1);
  await finder.step(1);
  await session.poll();
  await idle();
  assert.deepEqual([finder.position, finder.hits.total], [6, 10]);
  assert.equal(asked("search").length, 2);
  finder.type({ match_case: true });
  await idle();
  assert.equal(finder.position, null);
});

test("the refusal of a search that was replaced is not shown", async () => {
  const first = pending();
  const answers = { search: ({ search }) => (search.match_case ? [3] : first.promise) };
  const { session, timeline } = await timelineOf([rankOf(0, 0n)], { answers, hash: "#q=add" });
  const finder = new parts.SliceSearch(session, timeline);
  finder.type({ match_case: true });
  first.reject(new parts.ServerError(500, "too late"));
  await idle();
  assert.deepEqual([finder.problem, finder.hits.total], [null, 3]);
});
