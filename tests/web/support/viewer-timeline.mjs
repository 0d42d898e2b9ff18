// Works the timeline as a user does. A lane is named by its path: "rank 0/Python/Thread 1".

import assert from "node:assert/strict";
import { eventually, reloadWith, wheelToEnd } from "./browser.mjs";

/** The lanes are 1,000 pixels wide, so a pixel is a microsecond of a whole test profile. */
const VIEWPORT = { width: 1264, height: 1100 };
const ROW_HEIGHT = 18;

export async function openTimeline(open, server, { hash = "#tab=timeline", ...options } = {}) {
  const view = new TimelinePage(await open(server, { viewport: VIEWPORT, hash, ...options }));
  await view.settled();
  return view;
}

export function assertNear(actual, expected, tolerance = 2) {
  const [found, wanted] = [[actual].flat(2), [expected].flat(2)];
  const isNear = wanted.every((value, at) => Math.abs(found[at] - value) <= tolerance);
  const message = `${JSON.stringify(actual)} is not near ${JSON.stringify(expected)}`;
  assert.ok(isNear && found.length === wanted.length, message);
}

class TimelinePage {
  constructor(page) {
    this.page = page;
    this.canvas = page.locator(".timeline-canvas canvas");
    this.span = page.locator(".visible-span");
    this.detail = page.getByRole("tabpanel", { name: "Slice Detail" });
    this.selected = this.detail.locator("h2");
    this.popup = page.locator(".floating");
    this.notice = page.locator(".timeline-notice");
  }

  settled() {
    return this.page.locator(".timeline-canvas canvas[aria-busy=false]").waitFor();
  }

  async reloadWith(pattern) {
    await reloadWith(this.page, pattern);
    await this.settled();
  }

  button(name) {
    return this.page.locator(".timeline").getByRole("button", { name });
  }

  press(key) {
    return this.page.keyboard.press(key);
  }

  scrollToEnd() {
    return wheelToEnd(this.page.locator(".lane-pane.main"));
  }

  /** The rows that a pane has rendered. Pinned ones start with "pinned:". */
  #rows() {
    return this.page.locator(".lane").evaluateAll((rows) => {
      const names = [];
      return rows.map((row) => {
        const name = (row.querySelector(".lane-name .clip") ?? row).textContent;
        const owner = row.querySelector(".lane-owner")?.textContent.replace(" /", "/") ?? "";
        names.splice(Number(row.style.getPropertyValue("--level")), Infinity, owner + name);
        const pane = row.closest(".pinned") ? "pinned" : "main";
        const path = (pane === "pinned" ? "pinned:" : "") + names.join("/");
        return { path, pane, key: row.dataset.lane };
      });
    });
  }

  /** Asserts the paths of the rows, or of those that match. */
  lists(expected, pattern = /^/) {
    return eventually(async () => {
      const paths = (await this.#rows()).map(({ path }) => path);
      assert.deepEqual(
        paths.filter((path) => pattern.test(path)),
        expected,
      );
    });
  }

  /** The first row whose path ends so. */
  lane(end) {
    return eventually(async () => {
      const rows = await this.#rows();
      const isPinned = end.startsWith("pinned:");
      const row = rows.find((r) => r.path.endsWith(end) && (r.pane === "pinned") === isPinned);
      assert.ok(row, `no ${end} among ${rows.map(({ path }) => path).join(", ")}`);
      return this.page.locator(`.lane-pane.${row.pane} [data-lane="${row.key}"]`);
    });
  }

  async toggle(...lanes) {
    for (const lane of lanes) await (await this.lane(lane)).locator(".lane-name").click();
  }

  async pressBeside(lane, name) {
    await (await this.lane(lane)).getByRole("button", { name, exact: true }).click();
  }

  /** In the window, `x` pixels into the canvas. */
  async point(lane, x, depth = 0) {
    const row = await this.lane(lane);
    await this.settled();
    const [box, canvas] = [await row.boundingBox(), await this.canvas.boundingBox()];
    return [canvas.x + x, box.y + (depth + 0.5) * ROW_HEIGHT];
  }

  /** The same on the ruler, the marker lane or the overview. */
  async pointOn(selector, x, share = 0.5) {
    const box = await this.page.locator(selector).boundingBox();
    return [box.x + x, box.y + box.height * share];
  }

  async click(lane, x, depth) {
    await this.page.mouse.click(...(await this.point(lane, x, depth)));
  }

  async hover(lane, x, depth) {
    await this.page.mouse.move(...(await this.point(lane, x, depth)));
  }

  async drag(from, to, modifier) {
    const { mouse, keyboard } = this.page;
    if (modifier) await keyboard.down(modifier);
    await mouse.move(...from);
    await mouse.down();
    await mouse.move(...to, { steps: 4 });
    await mouse.up();
    if (modifier) await keyboard.up(modifier);
  }

  async zoomTo(from, to) {
    await this.drag(await this.pointOn(".ruler", from), await this.pointOn(".ruler", to), "Alt");
  }

  /** By default on the lane's name. */
  async openMenu(lane, x = -100, depth = 0) {
    await this.page.mouse.click(...(await this.point(lane, x, depth)), { button: "right" });
    await this.page.getByRole("menu").waitFor();
  }

  item(name) {
    return this.page.getByRole("menuitem", { name, exact: true });
  }

  async choose(name, ...where) {
    await this.openMenu(...where);
    await this.item(name).click();
  }

  async tick(list, ...names) {
    await this.button(list).click();
    for (const name of names) await this.popup.getByRole("checkbox", { name, exact: true }).click();
    await this.press("Escape");
  }

  async setOffset(lane, ns) {
    await this.pressBeside(lane, "Offset");
    await this.page.getByLabel("Timestamp Offset(ns)").fill(String(ns));
    await this.press("Enter");
  }

  /** The colours of one line of a lane as "#rrggbb", and "" where there is at most a tint or grid. */
  async line(lane, y) {
    const [, middle] = await this.point(lane, 0);
    return this.canvas.evaluate(
      (canvas, top) => {
        const at = Math.floor((top - canvas.getBoundingClientRect().top) * devicePixelRatio);
        const { data } = canvas.getContext("2d").getImageData(0, at, canvas.width, 1);
        const grid = getComputedStyle(canvas).getPropertyValue("--grid").trim();
        return Array.from({ length: canvas.width }, (_, x) => {
          const channels = [...data.subarray(4 * x, 4 * x + 3)];
          const colour = `#${channels.map((c) => c.toString(16).padStart(2, "0")).join("")}`;
          return data[4 * x + 3] < 255 || colour === grid ? "" : colour;
        });
      },
      middle - ROW_HEIGHT / 2 + y,
    );
  }

  async colourAt(lane, x, depth = 0) {
    return (await this.line(lane, depth * ROW_HEIGHT + 2))[x];
  }

  /** Asserts where a lane is filled, as pairs of first and end pixel. Rules do not count. */
  draws(lane, expected, { depth = 0, y = 5, least = 3 } = {}) {
    return eventually(async () => {
      const filled = (await this.line(lane, depth * ROW_HEIGHT + y)).map((c) => (c ? "x" : " "));
      const runs = [...filled.join("").matchAll(/x+/g)].filter(([run]) => run.length >= least);
      assertNear(
        runs.map((run) => [run.index, run.index + run[0].length]),
        expected,
      );
    });
  }

  /** How many pixels within `reach` of a point in the window have about the colour of a variable. */
  async inkNear([x, y], variable = "--text", reach = 5) {
    await this.settled();
    return this.canvas.evaluate(
      (canvas, { x, y, variable, reach }) => {
        const { left, top } = canvas.getBoundingClientRect();
        const area = [x - left - reach, y - top - reach, 2 * reach, 2 * reach];
        const { data } = canvas.getContext("2d").getImageData(...area);
        const colour = getComputedStyle(canvas).getPropertyValue(variable).trim();
        const wanted = colour.match(/\w\w/g).map((digits) => Number.parseInt(digits, 16));
        let count = 0;
        for (let at = 0; at < data.length; at += 4)
          if (data[at + 3] > 30 && wanted.every((c, i) => Math.abs(data[at + i] - c) < 24)) count++;
        return count;
      },
      { x, y, variable, reach },
    );
  }

  /** The drawn time in view, in µs, as the overview's window shows it of a 1,000 µs profile. */
  async range() {
    const { left, width } = await this.page
      .locator(".overview-window")
      .evaluate(({ style }) => ({ left: style.left, width: style.width }));
    return [Number.parseFloat(left), Number.parseFloat(left) + Number.parseFloat(width)];
  }

  views(expected) {
    return eventually(async () => assertNear(await this.range(), expected));
  }
}
