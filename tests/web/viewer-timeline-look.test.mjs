// Colours, labels and ticks, which need no browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/browser.mjs";
import { parts } from "./support/viewer-timeline-state.mjs";

const { SLICE_COLOURS, colourIndexOf, fit, paletteOf, ticksOf } = parts;

const linear = (channels) =>
  channels
    .map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
const linearOf = (colour) => linear(colour.match(/\w\w/g).map((c) => Number.parseInt(c, 16)));
const dot = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0);
const times = (matrix, vector) => [0, 3, 6].map((at) => dot(matrix.slice(at, at + 3), vector));

/** Machado, Oliveira and Fernandes (2009), at full severity. */
const VISIONS = {
  typical: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152, 1.053, -0.205, 0.115, 0.786, 0.099, -0.004, -0.048, 1.052],
  deuteranopia: [0.367, 0.861, -0.228, 0.28, 0.673, 0.047, -0.012, 0.043, 0.969],
  tritanopia: [1.256, -0.077, -0.179, -0.078, 0.931, 0.148, 0.005, 0.691, 0.304],
};

function oklab(rgb) {
  const cones = times([0.412, 0.536, 0.051, 0.212, 0.681, 0.107, 0.088, 0.282, 0.63], rgb);
  const matrix = [0.21, 0.794, -0.004, 1.978, -2.429, 0.451, 0.026, 0.783, -0.809];
  return times(matrix, cones.map(Math.cbrt));
}

/** The variables of the style sheets. The dark theme's follow the light theme's. */
function themes() {
  const sheets = ["shared/theme.css", "viewer/main.css"];
  const css = sheets.map((name) => readFileSync(join(ROOT, "src/web", name), "utf8")).join("");
  const values = (name) => [...css.matchAll(new RegExp(`--${name}: (#\\w+)`, "g"))];
  return [0, 1].map((theme) => (name) => values(name)[theme][1]);
}

test("any two of the twelve colours differ, with each kind of colour blindness too", () => {
  assert.equal(SLICE_COLOURS.length, 12);
  for (const [vision, matrix] of Object.entries(VISIONS)) {
    const seen = SLICE_COLOURS.map((colour) => oklab(times(matrix, linearOf(colour))));
    for (const [at, one] of seen.entries())
      for (const other of seen.slice(0, at))
        assert.ok(Math.hypot(...one.map((value, i) => value - other[i])) > 0.07, vision);
  }
});

test("every label has a contrast of 4.5 in both themes", () => {
  const luminance = (rgb) => dot([0.2126, 0.7152, 0.0722], rgb) + 0.05;
  for (const { slices, overlap, hit, dimmed } of themes().map(paletteOf))
    for (const { pixel, label } of [...slices, ...overlap.values(), hit, dimmed]) {
      const fill = linear([...new Uint8Array(Uint32Array.of(pixel).buffer, 0, 3)]);
      const ratio = luminance(fill) / luminance(linearOf(label));
      assert.ok(Math.max(ratio, 1 / ratio) >= 4.5, `${label} on ${pixel.toString(16)}`);
    }
});

test("calls of one operator share a colour, and names spread over all colours", () => {
  assert.equal(colourIndexOf("hcom_allReduce__271_0_1"), colourIndexOf("hcom_allReduce__5_12_1"));
  const names = Array.from({ length: 100 }, (_, number) => `aten::op${number}x`);
  assert.equal(new Set(names.map(colourIndexOf)).size, 12);
});

test("a label is whole, or ends in an ellipsis, or is left out", () => {
  const fitted = (room) => fit("MatMul😀V2", room, () => 1);
  assert.deepEqual([9, 8, 3, 2].map(fitted), ["MatMul😀V2", "MatMul😀…", "Ma…", ""]);
});

test("ticks have the digits that tell them apart", () => {
  const labels = (from_ns, to_ns) => ticksOf({ from_ns, to_ns }, 400).map(({ label }) => label);
  assert.deepEqual(labels(0, 20e9), ["0 s", "5 s", "10 s", "15 s", "20 s"]);
  assert.deepEqual(labels(-6e5, 6e5), ["-0.5 ms", "0.0 ms", "0.5 ms"]);
  assert.deepEqual(labels(1e12 + 0.5, 1e12 + 1.5), ["1,000,000.000 001 ms"]);
});
