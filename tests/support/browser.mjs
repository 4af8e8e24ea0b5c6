// Headless Chromium, and an agent that reaches a page's tools from outside, over the DevTools protocol.
//
//   const browser = await launch();
//   const tab = await browser.open(url);
//   await tab.waitForTool("add");
//   const { status, output } = await tab.callTool("add", { a: 1, b: 2 });
//   await browser.close();
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60_000;

function chromiumPath() {
  const candidates = process.env.PATH.split(delimiter).map((dir) => join(dir, "chromium"));
  const path = process.env.CHROMIUM ?? candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error("Install Chromium 156 or later, or set CHROMIUM to its path.");
  return path;
}

/**
 * Starts one browser for many pages. With `webmcp: false` it has no WebMCP of its own.
 * @param {{ webmcp?: boolean, args?: string[] }} [options]
 */
export async function launch({ webmcp = true, args = [] } = {}) {
  const browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ["--disable-gpu", ...(webmcp ? ["--enable-features=WebMCP"] : []), ...args],
  });

  /**
   * Opens `url` in a fresh profile. `before(page)` runs first, and other options go to Playwright's
   * `newPage`. `errors` collects uncaught exceptions, and `logged` what went to `console.error`.
   */
  async function open(url, { before, ...options } = {}) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    const errors = [];
    const logged = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && logged.push(message.text()));
    const agent = await attachAgent(page);
    await before?.(page);
    await page.goto(url);
    return { ...agent, page, errors, logged, close: () => page.close() };
  }

  return { open, close: () => browser.close() };
}

async function attachAgent(page) {
  const cdp = await page.context().newCDPSession(page);
  const frameId = (await cdp.send("Page.getFrameTree")).frameTree.frame.id;
  const tools = new Map();
  const responses = new Map();
  const changes = new EventEmitter().setMaxListeners(0);
  const ours = (event) => event.tools.filter((tool) => tool.frameId === frameId);

  const updates = {
    "WebMCP.toolsAdded": (event) => ours(event).forEach((tool) => tools.set(tool.name, tool)),
    "WebMCP.toolsRemoved": (event) => ours(event).forEach((tool) => tools.delete(tool.name)),
    "WebMCP.toolResponded": (event) => responses.set(event.invocationId, event),
    // Chromium does not report the tools that a navigation removes.
    "Page.frameNavigated": ({ frame }) => frame.parentId || tools.clear(),
  };
  for (const [name, update] of Object.entries(updates)) {
    cdp.on(name, (event) => {
      update(event);
      changes.emit("change");
    });
  }
  await cdp.send("Page.enable");
  await cdp.send("WebMCP.enable");

  async function until(what, probe) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!probe()) {
      await once(changes, "change", { signal }).catch(() => {
        throw new Error(`Gave up waiting for ${what}. The tools are: ${[...tools.keys()].join(", ")}`);
      });
    }
    return probe();
  }

  /** Resolves to `{ status, output, error }`. The status is "Completed", "Error" or "Canceled". */
  async function callTool(toolName, input = {}, { signal } = {}) {
    const { invocationId } = await cdp.send("WebMCP.invokeTool", { frameId, toolName, input });
    const cancel = () => cdp.send("WebMCP.cancelInvocation", { invocationId }).catch(() => {});
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const { status, output, errorText, exception } = await until(`${toolName} to answer`, () =>
      responses.get(invocationId),
    );
    signal?.removeEventListener("abort", cancel);
    responses.delete(invocationId);
    return { status, output, error: exception?.description ?? (errorText || undefined) };
  }

  return {
    cdp,
    callTool,
    /** The tools seen so far, sorted by name. A page registers them after it loads: see `waitForTool`. */
    listTools: () => [...tools.keys()].toSorted().map((name) => tools.get(name)),
    waitForTool: (name) => until(`the tool ${name}`, () => tools.get(name)),
    waitForNoTool: (name) => until(`the tool ${name} to go`, () => !tools.has(name)),
  };
}
