import assert from "node:assert/strict";
import { test } from "node:test";
import { hasCount, shows } from "./support/browser.mjs";
import { useViewer } from "./support/viewer.mjs";
import { openTimeline } from "./support/viewer-timeline.mjs";
import { writeRanks } from "./support/viewer-timeline-profiles.mjs";

const { folder, serve, open } = useViewer();
const GROUP = "Group group_name_2 Communication";

test("of more than 16 ranks one, then its group, then the rest are parsed on request", async () => {
  const view = await openTimeline(open, await serve(writeRanks(folder(), 20)));
  const bar = view.page.locator(".parsing-bar");
  const parseButtons = view.button(/^Parse$/);
  await shows(bar, /0 of 20 ranks parsed/);
  await hasCount(parseButtons, 20);

  await view.button("Rank Filter").click();
  await view.page.keyboard.type("rank 5");
  await shows(view.popup.locator(".chooser-list"), "rank 5 not parsed");
  await view.press("Escape");
  await view.tick("Rank Filter", "rank 4", "rank 5", "rank 7");
  await view.lists(["rank 4", "rank 5", "rank 7"]);
  await view.pressBeside("rank 4", "Parse");
  await view.draws(GROUP, [640, 800]);
  await shows(bar, /1 of 20 ranks parsed/);
  await hasCount(parseButtons, 2);

  await view.choose("Parse Ranks of Related Group", GROUP);
  await view.draws("rank 5", [0, 1000]);
  await shows(await view.lane("rank 7"), /Parse not parsed/);
  await view.openMenu(GROUP);
  assert.ok(await view.item("Parsed All Ranks of Related Group").isDisabled());
  await view.press("Escape");

  await view.button("Start Global Analysis").click();
  await bar.waitFor({ state: "detached" });
  await view.draws("rank 7", [0, 1000]);
  await hasCount(parseButtons, 0);
});

test("a rank that is parsed by its own button opens, though it is not the first", async () => {
  const view = await openTimeline(open, await serve(writeRanks(folder(), 17)));
  await view.pressBeside("rank 4", "Parse");
  await view.draws(`rank 4/Communication/${GROUP}`, [640, 800]);
});

test("the parsing of other ranks leaves a rank's table alone", async () => {
  const hash = "#tab=timeline&panel=system&panel_view=hardware";
  const view = await openTimeline(open, await serve(writeRanks(folder(), 17)), { hash });
  await view.pressBeside("rank 0", "Parse");
  await shows(view.page.getByRole("grid", { name: "Hardware tasks" }), /MatMul/);
  const asked = [];
  view.page.on("request", (request) => asked.push(request.url()));
  await view.button("Start Global Analysis").click();
  await view.page.locator(".parsing-bar").waitFor({ state: "detached" });
  await view.draws("rank 1", [0, 1000]);
  assert.ok(!asked.some((url) => url.includes("/table")));
});

test("each rank shows how far its parsing is, or why it failed, and only rows in view exist", async () => {
  const view = await openTimeline(open, await serve(writeRanks(folder(), 256)));
  await view.page.route("**/api/v1/status*", async (route) => {
    const status = await (await route.fetch()).json();
    const parsing = [0.42, 0].map((done, rank) => ({ card: rank + 1, done }));
    const failed = [{ card: 3, message: "the disk is full" }];
    await route.fulfill({ json: { ...status, parsing, failed } });
  });
  await shows(view.page.locator(".lane-pane"), /42%.*waiting.*Retry the disk is full/);
  await view.page.unrouteAll({ behavior: "wait" });
  await view.hover("rank 9", 500);
  await view.scrollToEnd();
  await view.lane("rank 255");
  assert.ok((await view.page.locator(".lane").count()) < 50);
  await view.reloadWith(/t\.top=22\d/);
  await view.lane("rank 254");
});
