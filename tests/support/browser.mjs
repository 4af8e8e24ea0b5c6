// Headless Chromium, and an agent that reaches a page's tools from outside, over the DevTools protocol.
//
//   const browser = await launch();
//   const tab = await browser.open(url);
//   await tab.waitForTool("add");
//   const { status, output } = await tab.callTool("add", { a: 1, b: 2 });
//   await browser.close();
//
// With WEBMCP_HOST=polyfill, pages get the official polyfill in place of Chromium's own WebMCP.
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { root } from "./cli.mjs";

export const POLYFILL = "/node_modules/@w3c/webmcp-polyfill/dist/polyfill.js";

const PATIENCE_MS = 60_000;

export function chromiumPath() {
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
  const polyfill = webmcp && process.env.WEBMCP_HOST === "polyfill";
  const browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ["--disable-gpu", ...(webmcp && !polyfill ? ["--enable-features=WebMCP"] : []), ...args],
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
    const agent = await attachAgent(page, polyfill);
    await before?.(page);
    await page.goto(url);
    return { ...agent, page, errors, logged, close: () => page.close() };
  }

  return { open, close: () => browser.close() };
}

async function attachAgent(page, polyfill) {
  const cdp = await page.context().newCDPSession(page);
  const tools = new Map();
  const changes = new EventEmitter().setMaxListeners(0);
  const changed = () => changes.emit("change");
  // Chromium does not report the tools that a navigation removes.
  cdp.on("Page.frameNavigated", ({ frame }) => frame.parentId || (tools.clear(), changed()));
  await cdp.send("Page.enable");

  async function until(what, probe) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!probe()) {
      await once(changes, "change", { signal }).catch(() => {
        throw new Error(`Gave up waiting for ${what}. The tools are: ${[...tools.keys()].join(", ")}`);
      });
    }
    return probe();
  }

  return {
    cdp,
    /** Resolves to `{ status, output, error }`. The status is "Completed", "Error" or "Canceled". */
    callTool: await (polyfill ? throughPolyfill : throughDevTools)({ page, cdp, tools, changed, until }),
    /** The tools seen so far, sorted by name. A page registers them after it loads: see `waitForTool`. */
    listTools: () => [...tools.keys()].toSorted().map((name) => tools.get(name)),
    waitForTool: (name) => until(`the tool ${name}`, () => tools.get(name)),
    waitForNoTool: (name) => until(`the tool ${name} to go`, () => !tools.has(name)),
    until,
  };
}

// Each of these keeps `tools` up to date, and gives a function that calls one.

async function throughDevTools({ cdp, tools, changed, until }) {
  const frameId = (await cdp.send("Page.getFrameTree")).frameTree.frame.id;
  const responses = new Map();
  const ours = (event) => event.tools.filter((tool) => tool.frameId === frameId);
  const updates = {
    "WebMCP.toolsAdded": (event) => ours(event).forEach((tool) => tools.set(tool.name, tool)),
    "WebMCP.toolsRemoved": (event) => ours(event).forEach((tool) => tools.delete(tool.name)),
    "WebMCP.toolResponded": (event) => responses.set(event.invocationId, event),
  };
  for (const [name, update] of Object.entries(updates)) cdp.on(name, (event) => (update(event), changed()));
  await cdp.send("WebMCP.enable");

  return async (toolName, input = {}, { signal } = {}) => {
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
  };
}

async function throughPolyfill({ page, tools, changed }) {
  await page.exposeFunction("agentSaw", (listed) => {
    tools.clear();
    for (const tool of listed) tools.set(tool.name, tool);
    changed();
  });
  await page.addInitScript({ path: join(root, POLYFILL) });
  await page.addInitScript(() => {
    if (window !== top || !isSecureContext) return;
    const host = document.modelContext;
    const summarise = ({ name, description, inputSchema, annotations }) => ({
      name,
      description,
      inputSchema,
      annotations: { readOnly: annotations?.readOnlyHint },
    });
    host.addEventListener("toolchange", async () => agentSaw((await host.getTools()).map(summarise)));
    window.agentCalls = {};
  });

  async function execute([id, name, input]) {
    const { signal } = (agentCalls[id] = new AbortController());
    const tool = (await document.modelContext.getTools()).find((it) => it.name === name);
    return document.modelContext.executeTool(tool, input, { signal }).then(
      (text) => ({ status: "Completed", output: JSON.parse(text) }),
      (error) => ({ status: signal.aborted ? "Canceled" : "Error", error: error.message }),
    );
  }

  let calls = 0;
  return (name, input = {}, { signal } = {}) => {
    const id = ++calls;
    signal?.addEventListener("abort", () => page.evaluate((key) => agentCalls[key].abort(), id));
    return page.evaluate(execute, [id, name, input]);
  };
}
