// Every host of WebMCP that we know of, and none.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { POLYFILL, launch } from "../support/browser.mjs";
import { root } from "../support/cli.mjs";
import { buildFixture, failure } from "../support/page.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

const { dir } = await buildFixture();
const server = await serve(dir, { csp: STRICT_CSP });
const debugPort = await freePort();
const [native, bare] = await Promise.all([
  launch({ args: [`--remote-debugging-port=${debugPort}`] }),
  launch({ webmcp: false }),
]);
after(() => Promise.all([native.close(), bare.close(), server.close()]));

// Each of these runs in the page, and leaves an `agent` there: `{ names(), call(name, input) }`.

function standardAgent(takesText) {
  const host = document.modelContext;
  window.agent = {
    names: async () => (await host.getTools()).map((tool) => tool.name),
    async call(name, input) {
      const tool = (await host.getTools()).find((other) => other.name === name);
      return JSON.parse(await host.executeTool(tool, takesText ? JSON.stringify(input) : input));
    },
  };
}

/** With `early`, the host lives on `navigator`, returns no promise and ignores the signal. */
function standIn(early) {
  const tools = new Map();
  function registerTool(tool, { signal }) {
    if (tools.has(tool.name)) throw new Error("Duplicate tool name");
    tools.set(tool.name, tool);
    if (!early) signal.addEventListener("abort", () => tools.delete(tool.name));
  }
  if (early) navigator.modelContext = { registerTool, unregisterTool: (name) => tools.delete(name) };
  else document.modelContext = { registerTool: async (tool, options) => registerTool(tool, options) };
  navigator.modelContextTesting = { executeTool: (name, json) => tools.get(name).execute(JSON.parse(json), {}) };
  window.agent = {
    names: async () => [...tools.keys()],
    call: (name, input) => navigator.modelContextTesting.executeTool(name, JSON.stringify(input)),
  };
}

const polyfill = (name) => async (page) => {
  await page.addScriptTag({ url: `/node_modules/@mcp-b/${name}/dist/index.iife.js` });
  await page.evaluate(standardAgent, true);
};

const hosts = {
  "Chromium's own": [native, (page) => page.evaluate(standardAgent, false)],
  "@w3c/webmcp-polyfill": [
    bare,
    (page) => page.addScriptTag({ url: POLYFILL }).then(() => page.evaluate(standardAgent, false)),
  ],
  "@mcp-b/webmcp-polyfill": [bare, polyfill("webmcp-polyfill")],
  "@mcp-b/global": [bare, polyfill("global")],
  "a stand-in for the webfuse polyfill": [bare, (page) => page.evaluate(standIn, false)],
  "a stand-in for navigator.modelContext": [bare, (page) => page.evaluate(standIn, true)],
};

for (const [name, [browser, install]] of Object.entries(hosts)) {
  test(`${name}: remounting, calling, a clash and unregistering`, async () => {
    const { page, errors, close } = await browser.open(server.url);
    await install(page);
    const seen = await page.evaluate(async () => {
      const notes = Notes.wasm();
      const only = ["pinNote"];
      const first = notes.register({ only });
      first.unregister();
      const second = notes.register({ only });
      await Promise.all([first.ready, second.ready]);
      first.unregister();

      const clash = await notes.register().ready.then(
        () => false,
        (error) => /pin-note: .*"prefix"/.test(error.message) && error.refused.length,
      );
      const names = await agent.names();
      const answers = [await agent.call("pin-note", { text: "a" }), await agent.call("pin-note", { text: "a" })];
      notes.dispose();
      return { supported: second.supported, clash, names, answers, left: await agent.names() };
    });
    const answers = [{ result: 1 }, failure("a is already pinned.")];
    assert.deepEqual(seen, { supported: true, clash: 4, names: ["pin-note"], answers, left: [] });
    assert.deepEqual(errors, []);
    await close();
  });
}

for (const [header, value, reason] of [
  ["Permissions-Policy", "tools=()", /Permissions-Policy/],
  ["Origin-Agent-Cluster", "?0", /origin.keyed|document.domain/i],
]) {
  test(`under ${header}: ${value}, registering says why it does nothing`, async (t) => {
    const site = await serve(dir, { intercept: (_, response) => void response.setHeader(header, value) });
    const { page, errors, close } = await native.open(site.url);
    t.after(() => Promise.all([close(), site.close()]));
    const warning = page.waitForEvent("console", (message) => message.text().includes("webmcp-tool"));
    const supported = await page.evaluate(async () => {
      const registration = Notes.wasm().register();
      const atOnce = registration.supported;
      await registration.ready;
      return [atOnce, registration.supported];
    });
    assert.deepEqual([supported, errors], [[header !== "Permissions-Policy", false], []]);
    assert.match((await warning).text(), reason);
  });
}

test("without WebMCP, registering is quiet and the tools and forms still work", async () => {
  const { page, errors, logged, close } = await bare.open(server.url);
  const seen = await page.evaluate(async () => {
    const notes = Notes.wasm();
    const registration = notes.register();
    await registration.ready;
    registration.unregister();
    return [registration.supported, await notes.tools.pinNote({ text: "a" })];
  });
  assert.deepEqual(seen, [false, 1]);

  await page.goto(`${server.url}form.html`);
  await page.fill("[name=name]", "Ada");
  await page.fill("[name=quantity]", "1");
  await page.click("button");
  await page.waitForSelector("output:has-text('Ada')");
  assert.deepEqual([errors, logged], [[], []]);
  await close();
});

// package.json holds it at 1.13, since 1.17 tells tools apart by a `toolId` that Chromium 156 does not send.
test("chrome-devtools-mcp lists and calls the tools", async (t) => {
  const files = {
    "/index.html": '<script type="module" src="a.js"></script>',
    "/a.js": 'import { Notes } from "./webmcp/webmcp.js"; Notes.wasm().register();',
  };
  const site = await serve(dir, { csp: STRICT_CSP, files });
  const client = new Client({ name: "test", version: "0" });
  t.after(() => Promise.all([client.close(), site.close()]));
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [
        join(root, "node_modules/chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js"),
        `--browser-url=http://127.0.0.1:${debugPort}`,
        "--category-experimental-webmcp",
        "--no-usage-statistics",
        "--no-performance-crux",
      ],
      env: { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1", CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
      stderr: "ignore",
    }),
  );
  const use = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
  const pages = await use("new_page", { url: site.url, timeout: 60_000 });
  const pageId = Number(
    pages
      .split("\n")
      .find((line) => line.includes(site.url))
      .match(/\d+/)[0],
  );
  assert.match(await use("list_webmcp_tools", { pageId }), /pin-note.*Pins a note/s);
  const pin = () => use("execute_webmcp_tool", { pageId, toolName: "pin-note", input: '{"text":"a"}' });
  assert.match(await pin(), /"result":\s*1/);
  assert.match(await pin(), /a is already pinned/);
});
