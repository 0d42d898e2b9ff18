// The Communication tab: collectives per rank, and the heatmap of links.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { eventually, reloadWith, shows } from "./support/browser.mjs";
import * as clusters from "./support/clusters.mjs";
import * as ui from "./support/tabs.mjs";
import { writeRank } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";

const { folder, serve, open } = useViewer();
const { GATHER, REDUCE } = clusters;

let four;
before(async () => {
  four = await serve(clusters.writeFourRanks(folder()));
});

const openCalls = (server = four) => open(server, { hash: "#tab=communication" });
const rows = (page) => ui.drawing(page, "Collectives per rank");
const times = (page) => ui.grid(page, "Time per rank");
const calls = (page) => ui.grid(page, "Collectives");
const heatmap = (page) => ui.drawing(page, "Links between ranks");
const links = (page) => ui.grid(page, "Links, worst first");
const legend = (page) => ui.panel(page, "Links between ranks").getByRole("list");
const hasSources = (page, ...ranks) =>
  ui.hasRows(links(page), [["From"], ...ranks.map((rank) => [String(rank)])]);
const middleOf = ({ left, right, top, bottom }) => [(left + right) / 2, (top + bottom) / 2];

async function openLinks(server = four, options = {}) {
  const page = await open(server, { hash: "#tab=communication", ...options });
  await ui.showTab(page, "Links");
  return page;
}

async function chooseGroup(page, words) {
  await ui.button(page, "Group").click();
  await page.keyboard.type(words);
  await page.keyboard.press("Enter");
}

test("each rank has its times, ratios and bandwidths, summed or of one collective", async () => {
  const page = await openCalls();
  await shows(ui.button(page, "Group"), "dp: ranks 0-3");
  await ui.startsWithRows(times(page), [
    ["Rank", "Elapsed", "Transit", "Sync", "Wait", "Idle"],
    ["0", "28.00 ms", "8.00 ms", "12.00 ms", "16.00 ms", "4.00 ms"],
  ]);
  await ui.assertFillsWindow(page);
  await ui.choose(page, "Step", "1");
  await ui.rowWith(calls(page), REDUCE).click();
  await ui.sortBy(times(page), "Elapsed");
  await ui.sortBy(times(page), "Elapsed");
  await ui.startsWithRows(times(page), [
    ["Rank", "Elapsed", "Wait ratio", "Sync ratio", "SDMA GB/s", "RDMA GB/s"],
    ["2", "4.00 ms", "33.3%", "0%", "20.0", "5.00"],
    ["0", "10.00 ms", "77.8%", "75.0%", "20.0", "5.00"],
  ]);
  await ui.button(page, "Show the sums").click();
  await ui.startsWithRows(times(page), [
    ["Rank", "Elapsed"],
    ["2", "8.00 ms"],
  ]);
});

test("it opens on the group that the slow rank holds up, though another is busier", async () => {
  const page = await openCalls(await serve(clusters.SLOW));
  await shows(ui.button(page, "Group"), "tp: ranks 2-3");
  await shows(ui.panel(page, "Slowest ranks").getByRole("list"), /^rank 2 others wait/);
});

test("the sums over all groups are those of profile-import", async () => {
  const { ranks } = ui.printed("profile-import", clusters.SLOW, "-o", folder("store"));
  const page = await openCalls(await serve(clusters.SLOW));
  await ui.button(page, "Group").click();
  await page.getByRole("option", { name: "All groups" }).click();
  await ui.hasRows(times(page), [
    ["Count", "Elapsed", "Transit", "Wait"],
    ...ranks.map(({ communication: { ops, elapsed_ns, transit_ns, wait_ns } }) => [
      String(ops),
      ...[elapsed_ns, transit_ns, wait_ns].map(ui.duration),
    ]),
  ]);
});

test("the slowest ranks are named with their worst collectives", async () => {
  const page = await openCalls();
  const slowest = ui.panel(page, "Slowest ranks").getByRole("list");
  await shows(slowest, new RegExp(`^rank 2 others wait 12.00 ms ${REDUCE}, step \\d 6.00 ms`));
  await slowest.getByText(`${REDUCE}, step 2`).click();
  await shows(ui.chosenRow(calls(page)), `${REDUCE} 2 6.00 ms 2`);
  await shows(ui.chosenRow(times(page)), /^2 1 4.00 ms/);
});

test("a point-to-point group is not judged, and missing links name their option", async () => {
  const path = folder();
  for (const [rank, name] of ["hcom_send__1_0_1", "hcom_receive__1_0_1"].entries()) {
    const p2p = { [`${name}@7`]: clusters.call({ start: 0, elapsed: 1 + 5 * rank }) };
    writeRank(path, rank, { "communication.json": { step1: { p2p } } });
  }
  const page = await openCalls(await serve(path));
  await shows(ui.panel(page, "Slowest ranks"), /point-to-point or alltoallv.*not judged/);
  await ui.showTab(page, "Links");
  await shows(page.locator(".missing"), /no links.*profiler_level=Level1/);
});

test("each rank has a row of collectives, which align on the chosen one", async () => {
  const page = await openCalls();
  const { runs, top } = await ui.whenPainted(rows(page), "communication");
  assert.equal(runs.length, 4);
  await page.mouse.move(runs[1].left + 3, top + 5);
  await shows(
    page.getByRole("tooltip"),
    `${GATHER}, step 1 Rank 0 Start 40.000 000 ms Duration 4.00 ms`,
  );
  await page.mouse.click(runs[1].left + 3, top + 5);
  await shows(ui.chosenRow(calls(page)), new RegExp(`^${GATHER} 1`));

  // The top row is rank 0's, and rank 3's call ends last until its clock is put right.
  const lagOfLastEnd = async () => {
    const chosen = await ui.whenPainted(rows(page), "accent");
    return chosen.right - chosen.runs[0].right;
  };
  await eventually(async () => assert.ok((await lagOfLastEnd()) > 50));
  await ui.button(page, "Align on it").click();
  await eventually(async () => assert.equal(await lagOfLastEnd(), 0));
  await reloadWith(page, /comm\.align=/);
  await eventually(async () => assert.equal(await lagOfLastEnd(), 0));
  await ui.button(page, "Reset zoom").click();
  await eventually(async () => {
    assert.equal((await ui.painted(rows(page), "communication"))?.runs.length, 4);
  });
});

test("a drag zooms the rows", async () => {
  const page = await openCalls();
  const { runs, top } = await ui.whenPainted(rows(page), "communication");
  await ui.drag(page, [runs[2].left - 10, top + 5], [runs[2].right + 10, top + 5]);
  await eventually(async () => {
    const zoomed = (await ui.painted(rows(page), "communication")).runs;
    assert.equal(zoomed.length, 1);
    assert.ok(zoomed[0].right - zoomed[0].left > 400);
  });
});

test("a collective leads to the timeline, and from there back to the collective", async () => {
  const page = await openCalls();
  const { runs, top } = await ui.whenPainted(rows(page), "communication");
  await page.mouse.dblclick(runs[2].left + 3, top + 5);
  await ui.isOnTab(page, "Timeline");
  await shows(page.getByRole("main"), new RegExp(`Slice Detail.*${REDUCE}.*10.00 ms`));

  await ui.showTab(page, "Communication");
  await ui.rowWith(calls(page), GATHER).click();
  await ui.button(page, "Timeline of rank 1").click();
  await shows(page.getByRole("main"), new RegExp(`Slice Detail.*${GATHER}.*3.00 ms`));

  await ui.showTab(page, "Communication");
  await ui.showTab(page, "Links");
  await ui.showTab(page, "Timeline");
  await ui.button(page, "Show in Communication").click();
  await shows(ui.chosenRow(calls(page)), new RegExp(`^${GATHER} 1`));
  await shows(ui.chosenRow(times(page)), /^1 1 3.00 ms/);
});

test("the heatmap has sources down and targets across, on one scale with a legend", async () => {
  const page = await openLinks();
  await ui.choose(page, "Step", "2");
  await shows(legend(page), "0 20.0 GB/s Slow link");
  await ui.hasRows(links(page), [
    ["From", "To", "Link type", "Bandwidth", "Size", "Time"],
    ["0", "1", "HCCS slow", "5.00 GB/s", "38.15 MiB", "8.00 ms"],
    ["1", "2", "RDMA", "10.0 GB/s", "38.15 MiB", "4.00 ms"],
    ["2", "3", "HCCS", "20.0 GB/s", "38.15 MiB", "2.00 ms"],
    ["3", "0", "HCCS", "20.0 GB/s", "38.15 MiB", "2.00 ms"],
  ]);
  const quarter = await ui.whenPainted(heatmap(page), "heat-2");
  const half = await ui.whenPainted(heatmap(page), "heat-4");
  assert.ok(half.left > quarter.right && half.top > quarter.bottom);
  await page.mouse.click(...middleOf(half));
  await shows(page.getByRole("tooltip"), /^rank 1 → rank 2 Link type RDMA Bandwidth 10.0 GB\/s/);
  await shows(ui.chosenRow(links(page)), /^1 2 RDMA/);
  await ui.assertFillsWindow(page);
});

test("the heatmap shows size, time or link type, within a range of values", async () => {
  const page = await openLinks(four, { theme: "dark" });
  const show = (name) => ui.button(page.getByRole("group", { name: "Show" }), name).click();
  await show("Size");
  await shows(legend(page), /^0 76.29 MiB/);
  await page.getByLabel("Within a rank").check();
  await shows(legend(page), /^0 762.9 MiB/);
  await show("Link type");
  await shows(legend(page), /^HCCS LOCAL RDMA/);
  await ui.whenPainted(heatmap(page), "curve-3");
  await show("Time");
  await ui.field(page, "Values from").fill("3");
  await hasSources(page, 0, 1, 2, 3);
  await ui.field(page, "Values up to").fill("9");
  await hasSources(page, 1, 2, 3);
  await reloadWith(page, /comm\.most=9/);
  await hasSources(page, 1, 2, 3);
  await shows(legend(page), "0 8.00 ms");
  await ui.field(page, "Values from").fill("50");
  await page.getByText("No link passes the filters.").waitFor();
});

test("links that moved too little to judge come last", async () => {
  const path = folder();
  for (const [rank, size] of [0.001, 40].entries()) {
    const own = { [`${rank}-${rank}`]: clusters.link("LOCAL", 1, 1) };
    const sent = { [`${rank}-${1 - rank}`]: clusters.link("HCCS", size, 2) };
    const reduce = clusters.call({ start: 0, elapsed: 2 });
    writeRank(path, rank, {
      "communication.json": { step1: { collective: { [`${REDUCE}@7`]: reduce } } },
      "communication_matrix.json": {
        step1: { collective: { "allreduce-total@7": { ...own, ...sent } } },
      },
    });
  }
  const page = await openLinks(await serve(path));
  await ui.hasRows(links(page), [["Bandwidth"], ["20.0 GB/s"], ["<0.1 GB/s"]]);
});

test("links are limited to a group and an operator", async () => {
  const page = await openLinks(await serve(clusters.SLOW));
  await chooseGroup(page, "tp 3");
  await shows(ui.button(page, "Group"), "tp: ranks 2-3");
  await shows(ui.panel(page, "Links, worst first"), /2 of 4 links/);
  await ui.choose(page, "Step", "10");
  await ui.choose(page, "Operator", "allreduce-top1");
  await ui.hasRows(links(page), [["Size"], ["8.00 MiB"], ["8.00 MiB"]]);
});

test("among 4,096 ranks the slow link and its group are found", async () => {
  const job = { ranks: 4096, slow: 3001, slowSource: 2050 };
  const page = await openLinks(await serve(clusters.writeLargeAnalysis(folder(), job)));
  await ui.startsWithRows(links(page), [
    ["From", "To", "Bandwidth"],
    ["2050", "2051", "5.00 GB/s"],
  ]);
  const far = await ui.whenPainted(heatmap(page), "heat-2");
  await page.mouse.move(...middleOf(far));
  await shows(page.getByRole("tooltip"), /^rank 2050 → rank 2051 .*The worst of \d+ here/);
  await page.mouse.click(...middleOf(far));
  await ui.button(page, "Reset zoom").waitFor();
  const near = await ui.whenPainted(heatmap(page), "heat-2");
  assert.ok(near.right - near.left > 10);

  await ui.drag(page, [near.left - 20, near.top - 20], [near.right + 20, near.bottom + 20]);
  await eventually(async () => {
    const nearer = await ui.painted(heatmap(page), "heat-2");
    assert.ok(nearer.right - nearer.left > 50);
  });

  await ui.button(page, "Group").click();
  await page.getByText("and 925 more").waitFor();
  await page.keyboard.press("Escape");
  await chooseGroup(page, "4095");
  await hasSources(page, 4092, 4093, 4094, 4095);
});

test("the rows of a large group scroll, and a chosen rank comes into view", async () => {
  const job = [
    "--ranks",
    "96",
    "--tp",
    "1",
    "--steps",
    "1",
    "--slow-rank",
    "90:1.5",
    "--no-timeline",
  ];
  const page = await openCalls(await serve(clusters.simulate(folder(), ...job)));
  await ui.panel(page, "Slowest ranks").getByRole("button").first().click();
  const marked = await ui.whenPainted(rows(page), "accent-tint");
  const chosen = await ui.whenPainted(rows(page), "accent");
  await page.mouse.move(chosen.right - 2, middleOf(marked)[1]);
  await shows(page.getByRole("tooltip"), /Rank 90 /);
});
