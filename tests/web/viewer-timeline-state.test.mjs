import assert from "node:assert/strict";
import { test } from "node:test";
import {
  idle,
  ORIGIN,
  parts,
  pending,
  profileOf,
  rankOf,
  timelineOf,
} from "./support/viewer-timeline-state.mjs";

const YEAR = 31_536_000_000_000_001n;
const manyRanks = (count) => Array.from({ length: count }, (_, rank) => rankOf(rank, 0n));
const sliceOf = (rank, lane, start_ns, dur_ns) => ({
  card: rank,
  lane,
  depth: 0,
  start_ns,
  dur_ns,
});

test("ranks that overlap, also through another, keep their places and each set starts at 0", async () => {
  const starts = [0n, 900n, 1800n, YEAR, YEAR + 7n];
  const { timeline } = await timelineOf(starts.map((start, rank) => rankOf(rank, start)));
  assert.deepEqual(
    starts.map((_, rank) => timeline.shiftOf(rank)),
    [0, 900, 1800, 0, 7],
  );
  assert.deepEqual(timeline.view, { from_ns: 0, to_ns: 2800 });
});

test("an offset beyond 2^53 is exact to the nanosecond, also from the address", async () => {
  const ranks = [rankOf(0, 0n), rankOf(1, YEAR)];
  const { timeline, session } = await timelineOf(ranks);
  parts.recoverDefaultOffsets(timeline);
  const node = timeline.tree.rank(1);
  assert.equal(await parts.offsetToStart(timeline, node), YEAR + 10n);
  parts.setOffset(timeline, node, YEAR + 2n);
  assert.equal(timeline.shiftOf(1), -2);
  assert.equal((await timelineOf(ranks, { hash: session.address.hash })).timeline.shiftOf(1), -2);
});

test("a rank from a year before that is parsed later moves no other rank", async () => {
  const later = profileOf([rankOf(0, 0n), rankOf(1, -YEAR)], 2);
  const answers = {
    status: () => ({ revision: 2, parsing: [], failed: [] }),
    profile: () => later,
  };
  const { timeline, session } = await timelineOf([rankOf(0, 0n), rankOf(1)], { answers });
  parts.setOffset(timeline, timeline.tree.rank(0), -50n);
  await session.poll();
  assert.deepEqual([timeline.shiftOf(0), timeline.shiftOf(1)], [50, 0]);
  assert.deepEqual(timeline.shownRanks, [0, 1]);
});

test("aligning with the base slice moves the device's other processes but the base's", async () => {
  const { timeline } = await timelineOf(manyRanks(1));
  const shifts = () => [0, 1, 2, 3].map((lane) => timeline.shiftOf(0, lane));
  timeline.selector.setBase(sliceOf(0, 0, 100, 50));
  await timeline.selector.selectSlice(sliceOf(0, 1, 400, 10));
  parts.alignWithBase(timeline, "start");
  assert.deepEqual(shifts(), [0, -300, -300, 0]);
  timeline.selector.setBase(sliceOf(0, 2, 500, 100));
  parts.alignWithBase(timeline, "end");
  assert.deepEqual(shifts(), [0, -110, -300, 0]);
});

test("the base slice is not offered to be aligned with itself", async () => {
  const { timeline } = await timelineOf(manyRanks(1));
  timeline.selector.setBase(sliceOf(0, 1, 100, 50));
  const offers = (slice) =>
    parts.menuFor(timeline, { slice }).some((items) => items.some(({ key }) => key === "L"));
  assert.deepEqual([offers(sliceOf(0, 1, 100, 50)), offers(sliceOf(0, 2, 100, 50))], [false, true]);
});

test("an area asks for each process in its own time", async () => {
  const { timeline } = await timelineOf([rankOf(0, 0n), rankOf(1, 100n)]);
  timeline.selector.selectArea({ span: { from_ns: 200, to_ns: 300 }, keys: new Set(["0", "1"]) });
  parts.setOffset(timeline, timeline.tree.find("0.1"), 30n);
  assert.deepEqual(timeline.selection.scopes, [
    { card: 0, lanes: [0, 2, 3], from_ns: 200, to_ns: 300 },
    { card: 0, lanes: [1], from_ns: 230, to_ns: 330 },
    { card: 1, from_ns: 100, to_ns: 200 },
  ]);
});

test("zooming stops at 1 ns and at the whole, and panning at the ends", async () => {
  const { range } = (await timelineOf(manyRanks(1))).timeline;
  range.zoom(1e9, 250);
  assert.deepEqual(range.span, { from_ns: 249.75, to_ns: 250.75 });
  range.pan(1e9);
  assert.deepEqual(range.span, { from_ns: 999, to_ns: 1000 });
  range.zoom(1e-9);
  assert.deepEqual(range.span, { from_ns: 0, to_ns: 1000 });
});

test("a marker far from the ranks is within reach, and does not widen the whole", async () => {
  const marker = { marker: 1, start_ns: String(ORIGIN + 9_000_000n), end_ns: null, card: null };
  const { timeline } = await timelineOf(manyRanks(1), { answers: { markers: () => [marker] } });
  assert.deepEqual(timeline.view, { from_ns: 0, to_ns: 1000 });
  timeline.range.bringIntoView(timeline.markers.spanOf(marker));
  assert.deepEqual(timeline.view, { from_ns: 8_999_500, to_ns: 9_000_500 });
});

test("a marker stays with its ranks when one with an earlier clock is parsed", async () => {
  const all = [];
  const answers = {
    status: () => ({ revision: 2, parsing: [], failed: [] }),
    profile: () => profileOf([rankOf(0, 0n), rankOf(1, -YEAR)], 2),
    markers: () => all,
    "markers/save": (marker) => all.push({ ...marker, marker: 1 }) && all,
  };
  const { timeline, session } = await timelineOf([rankOf(0, 0n), rankOf(1)], { answers });
  await parts.markArea(timeline, { span: { from_ns: 200, to_ns: 300 }, keys: new Set() });
  await session.poll();
  assert.deepEqual(timeline.markers.spanOf(all[0]), { from_ns: 200, to_ns: 300 });
});

test("a marker beyond the first set of ranks is drawn where it was set", async () => {
  const ranks = [0n, 1100n, 2000n].map((start, rank) => rankOf(rank, start));
  const answers = { "markers/save": (marker) => [{ ...marker, marker: 1 }] };
  const { timeline } = await timelineOf(ranks, { answers });
  for (const time of [-5, 1000, 1500, 5000]) {
    await parts.markMoment(timeline, time);
    assert.equal(timeline.markers.spanOf(timeline.markers.all[0]).from_ns, time);
  }
});

test("no marker is set while no rank is parsed", async () => {
  const { timeline, asked } = await timelineOf([rankOf(0)]);
  await parts.markMoment(timeline, 5);
  assert.deepEqual(asked("markers/save"), []);
});

test("of thousands of ranks only the expanded are loaded, in batches", async () => {
  const { timeline, asked } = await timelineOf(manyRanks(3000));
  assert.deepEqual(asked("outlines"), [{ cards: [0] }]);
  timeline.arrangement.setRankFilter(Array.from({ length: 130 }, (_, rank) => rank));
  timeline.arrangement.setAllOpen(true);
  await idle();
  assert.deepEqual(
    asked("outlines").map(({ cards }) => cards.length),
    [1, 64, 64, 1],
  );
});

test("of a deep lane only the rows in view are asked for", async () => {
  const { timeline } = await timelineOf(manyRanks(1), { hash: "#t.open=0.0.0" });
  timeline.panes.main.scrollTo(102 * 18);
  const depths = parts.stripsInView(timeline, timeline.panes.main).map((s) => s.source.depth);
  assert.deepEqual([depths[0], depths.at(-1)], [100, 120]);
});

test("the top row stays when lanes above it open", async () => {
  const { timeline } = await timelineOf(manyRanks(100), { hash: "#t.top=50" });
  const { main } = timeline.panes;
  timeline.arrangement.setOpen("main", "3", true);
  await idle();
  assert.ok(main.row("3.1.0"));
  assert.equal(main.scrollTop, main.row("50").top);
});

test("one viewport request is under way at a time, and the next is for the latest view", async () => {
  const replies = [];
  const viewport = ({ rows }) =>
    new Promise((reply) => replies.push(() => reply({ names: [], rows: rows.map(() => ({})) })));
  const { timeline, asked } = await timelineOf(manyRanks(1), { answers: { viewport } });
  const strips = parts.stripsInView(timeline, timeline.panes.main);
  const want = (from_ns) =>
    timeline.pictures.want({ strips, view: { from_ns, to_ns: from_ns + 100 }, width: 100 });
  for (const from_ns of [0, 200, 400]) want(from_ns);
  assert.equal(replies.length, 1);
  replies[0]();
  await idle();
  assert.equal(timeline.pictures.of(strips[0]).span.from_ns, -25);
  replies[1]();
  await idle();
  want(410);
  assert.deepEqual(
    asked("viewport").map(({ rows }) => rows[0].from_ns),
    [-25, 375],
  );
});

test("of too many flows an even sample of those in view is drawn, and a rare pair keeps all", async () => {
  const between = (depth, to, starts) => starts.flatMap((ns) => [0, depth, ns, to, 0, ns]);
  const dense = Array.from({ length: 10_000 }, (_, at) => at / 10);
  const ends = [...between(0, 1, dense), ...between(1, 2, [7, 400, 900])];
  // Between two rows of the deep lane that are both below the screen.
  ends.push(...dense.flatMap((ns) => [0, 100, ns, 0, 101, ns]));
  const { timeline } = await timelineOf(manyRanks(1), {
    hash: "#t.open=0.0.0&t.flows=launch&t.view=0_500",
    answers: { flows: () => [{ card: 0, type: "launch", ends }] },
  });
  timeline.flows.want({ views: parts.viewsOfExpandedRanks(timeline), width: 1000 });
  await idle();
  const [rare, common, ...others] = parts.arrowsOfTypes(timeline).map(({ moments }) => moments);
  assert.deepEqual([rare, others], [[7, 7, 400, 400], []]);
  assert.equal(common.length / 2, 1198);
  assert.deepEqual([common[0], common[1198], common.at(-1)], [0, 250, 499.6]);
});

test("a refusal is shown, and not asked for again and again", async () => {
  const outlines = () => Promise.reject(new parts.ServerError(500, "the store is damaged"));
  const { timeline, asked } = await timelineOf(manyRanks(1), { answers: { outlines } });
  assert.equal(timeline.notice.text, "the store is damaged");
  assert.equal(asked("outlines").length, 1);
});

test("a place on an unparsed rank is shown once that is parsed", async () => {
  let status = { revision: 1, parsing: [{ card: 1, done: 0.5 }], failed: [] };
  const slice = sliceOf(1, 2, 700, 100);
  const answers = {
    parse: () => status,
    status: () => status,
    profile: () => profileOf(manyRanks(2), 2),
    "slice/locate": () => slice,
  };
  const hash = "#t.cards=0&t.units=Python&t.view=0_200";
  const { timeline, session } = await timelineOf([rankOf(0, 0n), rankOf(1)], { answers, hash });
  session.showPlace({ card: 1, raw_ns: String(ORIGIN + 700n) });
  await idle();
  assert.deepEqual([session.wantedPlace, timeline.selection], [null, null]);
  status = { revision: 2, parsing: [], failed: [] };
  await session.poll();
  await idle();
  assert.equal(timeline.selection.slice, slice);
  assert.ok(timeline.panes.main.row("1.2.0"));
  assert.deepEqual(timeline.view, { from_ns: 650, to_ns: 850 });
});

test("a place that is found late gives way to a later place, and to a click", async () => {
  const finds = [pending(), pending(), pending()];
  const answers = { "slice/locate": ({ dur_ns }) => finds[dur_ns].promise };
  const { timeline, session } = await timelineOf(manyRanks(1), { answers });
  const show = (dur_ns) => session.showPlace({ card: 0, raw_ns: String(ORIGIN), dur_ns });
  async function find(at) {
    finds[at].resolve(sliceOf(0, 1, at, 50));
    await idle();
  }
  show(0);
  show(1);
  await find(1);
  await find(0);
  assert.equal(timeline.selection.slice.start_ns, 1);
  show(2);
  timeline.selector.clear();
  await find(2);
  assert.equal(timeline.selection, null);
});

test("the address stays short with the same lanes of hundreds of ranks", async () => {
  const { timeline, session } = await timelineOf(manyRanks(512));
  await parts.pinSameName(timeline, timeline.tree.find("0.2.0"));
  timeline.arrangement.hide(timeline.shownRanks.map((rank) => `${rank}.0`));
  assert.equal(session.address.hash, "#t.pins=0-511.2.0&t.hidden=0-511.0");
});

test("lists of keys keep their order through the address", () => {
  const keys = ["7.1", "0.1", "1.1", "2.1", "h3", "o3", "5", "4", "4.0.12"];
  assert.equal(parts.packKeys(keys), "7_0-2.1 h3 o3 5_4 4.0.12");
  assert.deepEqual(parts.unpackKeys(parts.packKeys(keys)), keys);
});

test("a list of keys has a bound, however many runs it has", () => {
  assert.ok(parts.unpackKeys("0-99999_".repeat(1000)).length <= 200_000);
});

test("a damaged address shows the plain view", async () => {
  const hash =
    "#t.view=9_x&t.offsets=0*1e9+*&t.pins=9.9.9+0.77+0.1.0.5+..&t.cards=44&t.slice=1&t.area=_&t.events=7.7";
  const { timeline } = await timelineOf(manyRanks(1), { hash });
  assert.deepEqual(timeline.view, { from_ns: 0, to_ns: 1000 });
  assert.deepEqual([timeline.panes.pinned.rows, timeline.selection], [[], null]);
  assert.deepEqual(timeline.shownRanks, [0]);
});
