// Starts `profile-view` and opens its page in Chromium. A request to any other origin fails the test.
// With VIEWER_PAGE, that HTML file stands in for the embedded page, which saves linking the program.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { BINARY, useBrowser } from "./browser.mjs";

/** What Chromium logs of a request that was refused or got no answer: a value for `mayLog`. */
export const FAILED_REQUEST = /^Failed to load resource/;

class Server {
  /** With its token. */
  url;
  #child;

  constructor(args, cache) {
    this.args = args;
    this.cache = cache;
  }

  /** Starts again on the port that it had. */
  async start() {
    const port = this.url ? new URL(this.url).port : "0";
    const child = spawn(BINARY, ["profile-view", ...this.args, "--port", port, "--json"], {
      env: { ...process.env, XDG_CACHE_HOME: this.cache },
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#child = child;
    let log = "";
    child.stderr.on("data", (text) => {
      log += text;
    });
    this.url = await new Promise((resolve, reject) => {
      createInterface(child.stdout).once("line", (line) => resolve(JSON.parse(line).url));
      child.once("error", reject);
      child.once("close", (status) => reject(new Error(`profile-view gave ${status}: ${log}`)));
    });
  }

  /** As Ctrl-C does. Gives the exit status. */
  async stop() {
    const child = this.#child;
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) {
      child.kill("SIGINT");
      await once(child, "exit");
    }
    return child.exitCode;
  }

  /** `url` has a new token afterwards. */
  async restart() {
    await this.stop();
    await this.start();
  }
}

function servePageFrom(file, page, url) {
  const { origin, pathname } = new URL(url);
  return page.route(
    (asked) => asked.origin === origin && asked.pathname === pathname,
    async (route) => {
      const response = await route.fetch();
      const own = { contentType: "text/html", body: readFileSync(file) };
      await route.fulfill(response.ok() ? own : { response });
    },
  );
}

/** Runs in the page: a message that fades after some seconds stays, however late a test looks. */
function dropLongTimers() {
  const start = setTimeout;
  window.setTimeout = (run, ms = 0) => (ms < 3000 ? start(run, ms) : 0);
}

/**
 * Gives the calling test file one browser, one scratch folder, and servers that last to its end.
 * Its pages open at `hash`, unless a test gives another.
 */
export function useViewer({ hash: usualHash = "" } = {}) {
  const servers = [];
  // Before the browser's own hook, which removes the folder that the servers read.
  after(() => Promise.all(servers.map((server) => server.stop())));
  const { scratch, watchedPage } = useBrowser();

  /** A new, empty folder. */
  const folder = (name = "profile") => mkdtempSync(join(scratch, `${name}-`));

  /** Takes paths and any other arguments. Each server has a cache of its own. */
  async function serve(...args) {
    const server = new Server(args, folder("cache"));
    servers.push(server);
    await server.start();
    return server;
  }

  /**
   * Options: `hash`, `theme`, `scale`, `mayLog` (a pattern of console errors that are expected),
   * and those of Playwright's contexts, such as `viewport`.
   */
  async function open({ url }, { hash = usualHash, theme = "light", scale = 1, ...options } = {}) {
    const page = await watchedPage({
      viewport: { width: 1280, height: 720 },
      colorScheme: theme,
      deviceScaleFactor: scale,
      permissions: ["clipboard-read", "clipboard-write"],
      mayRequest: (request) => new URL(request.url()).origin === new URL(url).origin,
      ...options,
    });
    await page.addInitScript(dropLongTimers);
    if (process.env.VIEWER_PAGE) await servePageFrom(process.env.VIEWER_PAGE, page, url);
    await page.goto(url + hash);
    return page;
  }

  return { scratch, folder, serve, open };
}

/** For a server that several tests share: the first of them starts it. */
export function lazily(start) {
  let started;
  return () => {
    started ??= start();
    return started;
  };
}
