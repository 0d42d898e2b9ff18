import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, shows, useBrowser } from "./support/browser.mjs";
import {
  areLevel,
  box,
  inspector,
  inView,
  isDrawn,
  item,
  listPosition,
  lists,
  nodeList,
  openTab,
  pane,
  ready,
  searchBox,
  selects,
  styleOf,
} from "./support/graph-page.mjs";
import { faulty, graphOf, healthy, renamed, resultOf } from "./support/graphs.mjs";
import {
  allReduce,
  block,
  call,
  gelu,
  layer,
  linear,
  mlp,
  network,
  scalar,
  tensor,
} from "./support/models.mjs";
import { button, region } from "./support/report-page.mjs";

const { openGraph } = useBrowser();
const open = (result, fields, options) => ready(openGraph(graphOf([result], fields), options));
const filterBy = (page, word) => button(region(page, "Nodes"), new RegExp(`^${word} `)).click();

/** One call on each side, selected. */
function oneCall(targetFields, goldenFields, fields) {
  const [target, golden] = [targetFields, goldenFields].map((given) => [call(gelu(0), [], given)]);
  return open(resultOf(target, golden, { suspects: [gelu(0)] }), fields);
}

test("it opens on the answer, with the first divergence selected and in view", async () => {
  const page = await open(faulty({ suspects: [gelu(150), gelu(2)] }, { blocks: 200 }));
  await shows(page.getByRole("heading", { level: 1 }), `The first divergence is ${gelu(150)}.`);
  await shows(
    region(page, "Coverage"),
    /^Matched 1,805 of 1,805 nodes 100% 1,803 pass 1 warning 1 error/,
  );
  await selects(page, gelu(150));
  await areLevel(page, gelu(150));
  await shows(box(page, "Target", gelu(150)), /first divergence$/);
  await button(region(page, "Verdict"), gelu(2)).click();
  await areLevel(page, gelu(2));
});

test("too few matches never look like a pass", async () => {
  const colourOf = async (result, words) => {
    const page = await openGraph(graphOf([result]));
    return [
      page,
      await styleOf(region(page, "Verdict").getByText(words, { exact: true }), "color"),
    ];
  };
  const [, green] = await colourOf(healthy(), "No divergence");
  const [page, colour] = await colourOf(resultOf(network(), [layer("x", "X")]), "Too few matches");
  assert.notEqual(colour, green);
  await shows(region(page, "Verdict"), /--suggest-mapping.*Matched 0 of 32 nodes/);
});

test("unreadable tensor files keep the verdict from being a pass", async () => {
  const result = healthy();
  result.summary.unreadable = 1;
  await shows(region(await openGraph(graphOf([result])), "Verdict"), /^Files unreadable/);
});

test("a run that is not complete is no pass", async () => {
  const result = healthy();
  result.summary.inconclusive = true;
  await shows(region(await openGraph(graphOf([result])), "Verdict"), /^Inconclusive/);
});

test("structure dumps do not claim that nothing diverges", async () => {
  const page = await openGraph(graphOf([healthy()], { mode: "structure" }));
  await shows(region(page, "Verdict"), /^Structure only/);
});

test("lists hold the leaves of a status in execution order", async () => {
  const page = await open(renamed({ [gelu(2)]: { status: "e" }, [gelu(0)]: { status: "e" } }));
  await filterBy(page, "error");
  await lists(page, [gelu(0), gelu(2)]);
  await isDrawn(page, "Target", mlp(2), false);
  await nodeList(page).getByText(gelu(2)).click();
  await areLevel(page, gelu(2));
  await filterBy(page, "warning");
  await shows(region(page, "Nodes"), /No node fits/);
});

test("unmatched nodes can be listed for either side, with modules too", async () => {
  const page = await openGraph(graphOf([renamed()]));
  await filterBy(page, "unmatched");
  await page.getByLabel("Leaves only").check();
  await shows(listPosition(page), "– of 6");
  await page.getByLabel("Leaves only").uncheck();
  await button(page, "Golden").click();
  await button(page, "Next").click();
  await selects(page, null, "Functional.linear.0.forward");
  await button(page, "Next").click();
  await selects(page, null, linear(0, "fc1"));
  await shows(listPosition(page), "2 of 12");
});

test("previous and next go on from the selection, and wrap around", async () => {
  const page = await open(faulty({}, { changes: { [gelu(0)]: { status: "w" } } }));
  await filterBy(page, "warning");
  for (const [key, index] of [
    ["n", 2],
    ["n", 0],
    ["b", 2],
    ["b", 0],
  ]) {
    await page.keyboard.press(key);
    await selects(page, gelu(index));
  }
  await button(page, "Previous").click();
  await selects(page, gelu(2));
});

test("the search ignores case, and covers the full names of modules", async () => {
  const page = await open(faulty());
  await page.keyboard.press("/");
  await eventually(async () =>
    assert.equal(await searchBox(page).and(page.locator(":focus")).count(), 1),
  );
  await page.keyboard.type("MODULE.net block.forward");
  await lists(page, [block(0), block(1), block(2)]);
  // The Enter that ends the composing of a Chinese word is no step.
  await searchBox(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.keyboard.press("Enter");
  await selects(page, block(1));
  await page.keyboard.press("Shift+Enter");
  await selects(page, block(0));
  await shows(listPosition(page), "1 of 3");
});

test("one side alone opens on its first critical overflow, and lists by level", async () => {
  const changes = {
    [gelu(1)]: { overflow: "c", outputs: [tensor(1, { Max: "inf", Mean: "nan" })] },
    [allReduce(1)]: { overflow: "h" },
    [gelu(2)]: { overflow: "m" },
  };
  const page = await open(resultOf(network({ changes }), null), { overflowCheck: true });
  await shows(box(page, "Target", gelu(1)), /critical$/);
  await shows(item(page, "output.0"), "output.0 target float32 [2, 8] ∞ -0.200000 NaN 1 yes");
  await shows(region(page, "Verdict"), /^Not compared/);
  assert.equal(await pane(page, "Golden").or(button(page, "Match by hand")).count(), 0);
  for (const [level, name] of Object.entries({ high: allReduce(1), medium: gelu(2) })) {
    await filterBy(page, level);
    await lists(page, [name]);
  }
});

test("each item has its target row above its golden row, with metrics, result and reason", async () => {
  const page = await open(faulty());
  const [above, below, reason] = [0, 1, 2].map((at) =>
    item(page, "output.0").locator("tr").nth(at),
  );
  await shows(
    above,
    "output.0 error 60.0% 60.0% 60.0% 60.0% target float32 [2, 8] 8 -6.40000 0.320000 32 yes",
  );
  await shows(below, "golden float32 [2, 8] 5 -4 0.200000 20 yes");
  await shows(reason, /^the norm is over 50% off/);
  assert.ok((await above.boundingBox()).y < (await below.boundingBox()).y);
});

test("scalars, null and a golden item too many are shown", async () => {
  const inputs = [scalar("float", 0.5), null];
  const page = await oneCall(
    { inputs, outputs: [] },
    { inputs: [...inputs, scalar("bool", "True")] },
  );
  await shows(item(page, "input.0"), "input.0 pass target float 0.5 golden float 0.5");
  await shows(item(page, "input.1"), "input.1 pass target None golden None");
  await shows(item(page, "input.2"), "input.2 golden bool True");
});

test("tensor dumps show their six metrics, and md5 dumps their checksums", async () => {
  const metrics = [0.999123, 0.25, 0.125, "inf", 0.5, "unsupported"];
  const tensors = await oneCall({ metrics }, {}, { mode: "tensor" });
  await shows(inspector(tensors).locator("thead"), /Cosine EucDist MaxAbsErr MaxRelErr/);
  await shows(
    item(tensors, "output.0"),
    /pass 0.999123 0.2500 0.1250 inf 0.5000 unsupported target/,
  );
  const [targetFields, goldenFields] = ["0badf00d", "c0ffee00"].map((md5) => ({
    outputs: [tensor(1, { md5 })],
  }));
  await shows(
    item(await oneCall(targetFields, goldenFields, { mode: "md5" }), "output.0"),
    /0badf00d.*c0ffee00/,
  );
});

test("a node with very many items shows the rest on request", async () => {
  const fields = { inputs: Array.from({ length: 300 }, () => tensor(1)) };
  const page = await oneCall(fields, fields);
  await button(page, "Show all 301 items").click();
  await shows(item(page, "input.299"), /pass/);
});

test("tabs show both call stacks and the merge formulas", async () => {
  const stack = ["File /src/model.py, line 7, in forward, \n x = gelu(x)", "unparsed"];
  const page = await oneCall({ stack, merges: ["Max = max(1, 2)"] }, {});
  const side = (name) => inspector(page).getByRole("list", { name });
  await openTab(page, "Call stacks");
  await shows(side("Target"), "/src/model.py:7 in forward x = gelu(x) unparsed");
  await shows(side("Golden"), "The dump has no call stack for this node.");
  await openTab(page, "Merge");
  await shows(side("Target"), "Max = max(1, 2)");
});

test("the data panel can be made taller", async () => {
  const page = await open(faulty());
  const { height } = await inspector(page).boundingBox();
  await page.getByRole("separator").press("ArrowUp");
  await eventually(async () =>
    assert.ok((await inspector(page).boundingBox()).height > height + 40),
  );
});

test("the theme follows the system, and can be switched", async () => {
  const page = await open(faulty(), {}, { colorScheme: "dark" });
  const brightness = async () =>
    Number((await styleOf(box(page, "Target", mlp(1)), "backgroundColor")).match(/\d+/)[0]);
  assert.ok((await brightness()) < 128);
  await button(page, "Light theme").click();
  await eventually(async () => assert.ok((await brightness()) > 128));
});

test("it fits a window of 1280 by 720", async () => {
  const page = await open(faulty(), {}, { viewport: { width: 1280, height: 720 } });
  await inView(page, "Golden", gelu(1));
  const size = () => [document.documentElement.scrollWidth, document.documentElement.scrollHeight];
  assert.deepEqual(await page.evaluate(size), [1280, 720]);
});

test("? lists the keys", async () => {
  const page = await open(faulty());
  await page.keyboard.press("?");
  await shows(region(page, "Keys"), /Zoom in W .* Match by hand M/);
});

test("text from a dump stays text", async () => {
  const text = '</script><img src="x" onerror="alert(1)">&amp;';
  const model = [call(text, [], { inputs: [scalar("str", text)], stack: [text] })];
  const result = resultOf(model, model, { diverges: true, suspects: [text] });
  const page = await open(result, { target: text, warnings: [text] });
  await selects(page, text);
  await shows(item(page, "input.0"), `input.0 pass target str ${text} golden str ${text}`);
  await button(page, "Warnings").click();
  await shows(region(page, "Warnings"), text);
  await openTab(page, "Call stacks");
  await shows(inspector(page).getByRole("list", { name: "Golden" }), text);
  assert.equal(await page.locator("img").count(), 0);
});

test("damaged data is reported", async () => {
  const result = faulty();
  result.payload.golden.tree = result.payload.golden.tree.slice(0, 40);
  await shows((await openGraph(graphOf([result]))).getByRole("alert"), /damaged/);
});
