// Bundles each page into one HTML file under dist/, which the C++ build embeds.
// The output depends on the sources and the lock file alone, so CI can check that it is current.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const WEB = fileURLToPath(new URL("..", import.meta.url));

/**
 * A page is the folder `name`, with main.tsx and main.css. With `hasText` it is readable without
 * scripts. With `isServed` it holds no data, and asks the server that it came from.
 */
const PAGES = [
  { name: "report", title: "ascendtool compare" },
  { name: "graph", title: "ascendtool graph-visualize" },
  { name: "advice", title: "ascendtool advise", hasText: true },
  { name: "viewer", title: "ascendtool profile-view", isServed: true },
];

/** The program replaces this with the page's JSON. */
const PLACEHOLDER = "__ASCENDTOOL_DATA__";
/** The program replaces this with static HTML. */
const TEXT_PLACEHOLDER = "__ASCENDTOOL_TEXT__";

async function bundle(entry) {
  const { outputFiles } = await build({
    absWorkingDir: WEB,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    target: ["chrome111", "firefox115", "safari16.4"],
    lineLimit: 400,
  });
  const text = outputFiles[0].text;
  const hazard = ["</script", "</style", "<!--", PLACEHOLDER, TEXT_PLACEHOLDER].find((word) =>
    text.includes(word),
  );
  if (hazard) throw new Error(`${entry}: the bundle holds "${hazard}", so it cannot be inlined`);
  return text;
}

function licenceNotices() {
  const read = (...path) => readFileSync(join(WEB, ...path), "utf8");
  return Object.entries(JSON.parse(read("package.json")).dependencies)
    .map(([name, version]) => `${name} ${version}\n\n${read("node_modules", name, "LICENSE")}`)
    .join("\n");
}

/** Allows only the page's own script and style, by hash, and only requests to its own server. */
function securityPolicy(script, style, isServed) {
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    ...(isServed ? ["connect-src 'self'", "img-src data:"] : []),
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

async function html({ name, title, hasText, isServed }) {
  const script = await bundle(`${name}/main.tsx`);
  const style = await bundle(`${name}/main.css`);
  const needing = hasText ? "The graph on this page" : "This page";
  // Without an icon of its own, the browser would ask the server for one, and be refused.
  const icon = isServed ? '\n<link rel="icon" href="data:,">' : "";
  const data = isServed
    ? ""
    : `\n<script type="application/json" id="data">${PLACEHOLDER}</script>`;
  return `<!doctype html>
<!-- Generated from src/web/${name} by "npm run build". Do not edit. -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy(script, style, isServed)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>${icon}
<style>${style}</style>
</head>
<body>
<noscript>${needing} needs JavaScript. It uses no ${isServed ? "other server" : "network"}.</noscript>
<div id="page"></div>${hasText ? `\n${TEXT_PLACEHOLDER}` : ""}${data}
<script>${script}</script>
<!-- This page is part of ascendtool (Apache-2.0) and includes:

${licenceNotices()}-->
</body>
</html>
`;
}

mkdirSync(join(WEB, "dist"), { recursive: true });
for (const page of PAGES) writeFileSync(join(WEB, "dist", `${page.name}.html`), await html(page));
