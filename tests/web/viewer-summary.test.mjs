// The Summary tab: its findings, the way from each to its evidence, and the times of each rank.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { reloadWith, shows } from "./support/browser.mjs";
import * as clusters from "./support/clusters.mjs";
import * as ui from "./support/tabs.mjs";
import { csv, Trace, writeFiles } from "./support/traces.mjs";
import { useViewer } from "./support/viewer.mjs";

const { folder, serve, open } = useViewer();
const { REDUCE, SLOW, stepRow } = clusters;

let four;
before(async () => {
  four = await serve(clusters.writeFourRanks(folder()));
});

const findings = (page) => ui.panel(page, "Findings");
const follow = (page, text) => findings(page).getByRole("button", { name: text }).click();
const ranks = (page) => ui.grid(page, "Time per rank");
const lateCalls = (page) => ui.grid(page, "Collectives it reaches late");

/** A cluster_analysis_output with only step times: `computing` by rank, and the ranks of stages. */
function writeSteps(computing, stages = []) {
  const row = (Type, Index, us) => ({
    Step: 1,
    Type,
    Index,
    ...stepRow(1, { computing: us, exposed: 9000 - us }),
  });
  const rows = [
    ...computing.map((us, rank) => row("rank", rank, us)),
    ...stages.map((ranks) => row("stage", `(${ranks.join(", ")})`, computing[ranks[0]])),
  ];
  return writeFiles(folder(), { "cluster_analysis_output/cluster_step_trace_time.csv": csv(rows) });
}

test("a cluster opens on the findings of profile-import", async () => {
  const [cluster] = ui.printed("profile-import", SLOW, "-o", folder("store")).clusters;
  const [{ rank, ratio, delay_ns }] = cluster.slow_ranks;
  const [{ src, dst, gb_per_s, typical_gb_per_s }] = cluster.slow_links;
  const page = await open(await serve(SLOW));
  await ui.isOnTab(page, "Summary");
  await shows(
    findings(page),
    `Slow rank Rank ${rank} works ${ratio.toFixed(2)} times as long as its peers, which wait ` +
      `${ui.duration(delay_ns)} for it (compute; 2 of 2 steps) Slow link The HCCS link from rank ` +
      `${src} to rank ${dst} runs at ${gb_per_s.toPrecision(3)} GB/s, where such links have ` +
      `${typical_gb_per_s.toPrecision(3)} (2 of 2 steps)`,
  );
  await ui.assertFillsWindow(page);
});

test("a healthy cluster says so", async () => {
  const page = await open(await serve(clusters.HEALTHY));
  await shows(findings(page), "OK No rank is slower than its peers.");
});

test("each rank has a stacked bar of its times, by step and in any order", async () => {
  const page = await open(four);
  await shows(page.locator(".figures"), /^Ranks 4 Steps 2 Duration 68.00 ms Data [\d.]+ [KM]iB$/);
  const titles = ["Rank", "Total", "Preparing", "Computing", "Overlapped", "Exposed", "Free"];
  await ui.startsWithRows(ranks(page), [
    titles,
    ["0", "34.00 ms", "500.0 µs", "18.00 ms", "2.00 ms", "12.00 ms", "1.50 ms"],
  ]);
  await ui.choose(page, "Step", "2");
  await ui.sortBy(ranks(page), "Computing");
  const slow = ["2 slow", "34.50 ms", "500.0 µs", "24.00 ms", "2.00 ms", "6.00 ms", "2.00 ms"];
  await ui.startsWithRows(ranks(page), [titles, slow]);
  await reloadWith(page, /summary\.sort=-pure_computing_ns/);
  await ui.startsWithRows(ranks(page), [titles, slow]);

  const widths = await ui
    .rowWith(ranks(page), "slow")
    .locator(".stacked-bar > *")
    .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().width));
  const ms = widths.map((width) => Math.round((240 * width) / widths[1]) / 10);
  assert.deepEqual(ms, [0.5, 24, 2, 6, 2]);
});

test("a bar opens the rank's steps and late collectives", async () => {
  const page = await open(four);
  await ui.hasRows(ui.grid(page, "Steps"), [
    ["Step", "Longest", "Computing", "Exposed", "Free"],
    ["1", "33.50 ms", "21.50 ms", "10.50 ms", "1.00 ms"],
    ["2", "34.50 ms", "21.50 ms", "10.50 ms", "2.00 ms"],
  ]);
  await ranks(page).locator(".stacked-bar").nth(1).click();
  await ui.hasRows(ui.grid(ui.panel(page, "Rank 1"), "Its steps"), [
    ["Step", "Total", "Free"],
    ["1", "33.50 ms", "1.00 ms"],
    ["2", "34.50 ms", "2.00 ms"],
  ]);
  await ui.rowWith(ui.grid(page, "Its steps"), "34.50").click();
  await ui.startsWithRows(lateCalls(page), [
    ["Collective", "Step", "Others waited"],
    [clusters.GATHER, "2", "1.00 ms"],
  ]);
  await ui.button(page, "Close").click();
  await ui.grid(page, "Steps").waitFor();
});

test("a slow rank leads to its late collectives, and one of those to the timeline", async () => {
  const page = await open(four);
  await follow(page, "Rank 2 works");
  await shows(ui.chosenRow(ranks(page)), /^2 slow/);
  await ui.startsWithRows(lateCalls(page), [
    ["Collective", "Others waited", "Own time"],
    [REDUCE, "6.00 ms", "4.00 ms"],
  ]);
  await ui.rowWith(lateCalls(page), REDUCE).click();
  await ui.isOnTab(page, "Timeline");
  await shows(page.getByRole("main"), new RegExp(`Slice Detail.*${REDUCE}.*4.00 ms`));
});

test("a late collective is shown beside the ranks that wait, in place of the last one's", async () => {
  const page = await open(await serve(SLOW));
  const pinned = page.getByRole("region", { name: "Pinned lanes" });
  const lanes = (group, ...ranks) =>
    ranks.map((rank) => `rank ${rank} / Group group_name_${group} Communication`).join(" ");
  await follow(page, "Rank 2 works");
  await ui.rowWith(lateCalls(page), "hcom_allReduce").click();
  await shows(pinned, lanes(2, 2, 3));

  await ui.showTab(page, "Summary");
  await ranks(page).locator(".stacked-bar").first().click();
  await ui.rowWith(lateCalls(page), "hcom_reduceScatter").click();
  await shows(pinned, lanes(3, 0, 2));
});

test("without a timeline it leads to the collective, and says why", async () => {
  const path = clusters.writeFourRanks(folder(), { withTimeline: false });
  const page = await open(await serve(path));
  await follow(page, "Rank 2 works");
  await shows(ui.panel(page, "Rank 2"), /Rank 2 has no timeline.*on the Communication tab/);
  await ui.rowWith(lateCalls(page), REDUCE).click();
  await ui.isOnTab(page, "Communication");
  await shows(ui.panel(page, "Collectives per rank"), /Rank 2 has no timeline.*trace_view.json/);
  await shows(ui.chosenRow(ui.grid(page, "Collectives")), new RegExp(`^${REDUCE}`));
  await shows(ui.chosenRow(ranks(page)), /^2 1 4.00 ms/);
});

for (const [tab, ...options] of [["Timeline"], ["Communication", "--no-timeline"]]) {
  test(`a slow rank that is not parsed yet leads to the ${tab} tab`, async () => {
    const job = ["--ranks", "18", "--steps", "1", "--slow-rank", "17:1.5", ...options];
    const page = await open(await serve(clusters.simulate(folder(), ...job)));
    await follow(page, "Rank 17 works");
    await ui.rowWith(lateCalls(page), "hcom_").click();
    await ui.isOnTab(page, tab);
  });
}

test("a slow link leads to its cell, in the step in which it is slow", async () => {
  const page = await open(four);
  await shows(findings(page), /rank 0 to rank 1 runs at 5.00 GB\/s.* 20.0 \(1 of 2 steps: 2\)/);
  await follow(page, "link from rank 0");
  await shows(ui.chosenRow(ui.grid(page, "Links, worst first")), /^0 1 HCCS slow 5.00 GB\/s/);
  const mark = await ui.whenPainted(ui.drawing(page, "Links between ranks"), "bad");
  await page.mouse.move((mark.left + mark.right) / 2, (mark.top + mark.bottom) / 2);
  await shows(page.getByRole("tooltip"), /^rank 0 → rank 1 .*5.00 GB\/s/);
});

test("a heavy stage is an imbalance, and no fault", async () => {
  const stages = [
    [0, 1],
    [2, 3],
  ];
  const page = await open(await serve(writeSteps([4000, 4000, 6000, 6000], stages)));
  await shows(
    findings(page),
    "OK No rank is slower than its peers. Imbalance The stage of ranks 2-3 works 1.50 times as " +
      "long as the lighter stages, which wait for it (compute; 1 of 1 step)",
  );
  await follow(page, "The stage of");
  await ui.hasRows(ranks(page), [["Stage"], ["0"], ["0"], ["1 heavier"], ["1 heavier"]]);
  await shows(ui.panel(page, "Rank 2"), /Collectives are recorded from profiler_level=Level1/);
});

test("a rank's details lead to its operators and its memory", async () => {
  const page = await open(await serve(SLOW));
  await follow(page, "Rank 2 works");
  for (const [label, tab] of [
    ["Operators", "Operator"],
    ["Memory", "Memory"],
  ]) {
    await ui.button(page, label).click();
    await ui.isOnTab(page, tab);
    const picker = page.getByRole("combobox", { name: "Rank ID" });
    assert.equal(await picker.evaluate((one) => one.selectedOptions[0].text), "rank 2");
    await ui.showTab(page, "Summary");
  }
});

test("of many slow ranks the worst come first, and the rest on request", async () => {
  const computing = Array.from(
    { length: 24 },
    (_, rank) => 4000 + (rank < 6 ? 500 * (rank + 1) : 0),
  );
  const page = await open(await serve(writeSteps(computing)));
  await shows(findings(page), /^Slow rank Rank 5 .*Rank 4 .*Rank 3 [^R]*Show 3 more slow ranks$/);
  await follow(page, "Show 3 more");
  await shows(findings(page), /Rank 0 works 1.1\d times/);
});

test("among 4,096 ranks the slow one is in sight, and few rows are on the page", async () => {
  const job = { ranks: 4096, slow: 3001, slowSource: 2050 };
  const page = await open(await serve(clusters.writeLargeAnalysis(folder(), job)));
  const overview = ui.drawing(page, "All ranks in order");
  const mark = await ui.whenPainted(overview, "bad");
  const tallest = await ui.whenPainted(overview, "computing");
  assert.equal(tallest.runs.length, 1);
  assert.ok(tallest.runs[0].left >= mark.left && tallest.runs[0].right <= mark.right);
  await page.mouse.click((mark.left + mark.right) / 2, tallest.top + 5);
  await shows(ui.chosenRow(ranks(page)), /^3001 slow/);
  assert.ok((await ranks(page).locator("tr").count()) < 40);
  await ui.assertFillsWindow(page);

  await ui.rowWith(lateCalls(page), REDUCE).click();
  await shows(ui.button(page, "Group"), "ranks 3000-3003");
  await shows(ui.panel(page, "Collectives per rank"), /only the cluster's analysis is here/);
});

test("the profiler's suggestions are on Summary and on Communication", async () => {
  const path = folder();
  const result = [{ rule_subtype: "AI CPU", rule_suggestion: "Avoid <int64>", op_list: ["Cast"] }];
  const calls = { [`${REDUCE}@1`]: clusters.call({ start: 0, elapsed: 1 }) };
  for (const rank of [0, 1]) {
    const trace = new Trace();
    trace
      .process("Overlap Analysis", { device: rank })
      .thread("Computing")
      .slice("Computing", 0, 9);
    writeFiles(path, {
      [`PROF_${rank}/device_${rank}/info.json.${rank}`]: { rank_id: rank },
      [`PROF_${rank}/analyze/communication.json`]: calls,
      [`PROF_${rank}/mindstudio_profiler_output/msprof_20250109164800.json`]: trace,
      [`PROF_${rank}/mindstudio_profiler_output/prof_rule_0_20250109164800.json`]: {
        data: [{ rule_type: "Operator", result }],
      },
    });
  }
  const page = await open(await serve(path));
  for (const tab of ["Summary", "Communication"]) {
    await ui.showTab(page, tab);
    await ui.showTab(page, "Suggestions");
    await ui.hasRows(ui.grid(page, "The profiler's suggestions for rank 0"), [
      ["Rule", "Suggestion"],
      ["AI CPU", "Avoid <int64>"],
    ]);
  }
});

test("each of several clusters can be chosen, and stays chosen on Communication", async () => {
  const path = folder();
  clusters.writeLargeAnalysis(`${path}/a`, { ranks: 8, slow: 5 });
  clusters.writeLargeAnalysis(`${path}/b`, { ranks: 12, slow: 9 });
  const page = await open(await serve(path));
  await shows(findings(page), /Rank 5 works/);
  await page.getByRole("combobox", { name: "Cluster" }).selectOption({ index: 1 });
  await shows(findings(page), /Rank 9 works/);
  await ui.showTab(page, "Communication");
  await shows(ui.button(page, "Group"), "ranks 8-11");

  await ui.grid(page, "Collectives").locator("tbody tr").first().click();
  await ui.button(page, "Align on it").waitFor();
  await page.getByRole("combobox", { name: "Cluster" }).selectOption({ index: 0 });
  await shows(ui.panel(page, "Time per rank"), /Summed over the collectives/);
});
