// The recipe in docs/desktop.md, with its own flags and arguments.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chromiumPath } from "../support/browser.mjs";
import { root } from "../support/cli.mjs";
import { connectStdio, until } from "../support/mcp.mjs";
import { buildFixture } from "../support/page.mjs";
import { folder } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const recipe = readFileSync(join(root, "docs/desktop.md"), "utf8");
const relay = join(root, "node_modules/@playwright/mcp");

test("a desktop client calls the tools of an open tab", async (t) => {
  const files = {
    "/index.html": `<script type="module">
      import { Notes } from "./webmcp/webmcp.js";
      const notes = Notes.wasm();
      await notes.register().ready;
      await notes.tools.pinNote({ text: "by hand" });
      fetch("/ready");
    </script>`,
  };
  const site = await serve((await buildFixture()).dir, { files });
  t.after(site.close);

  const cwd = folder();
  const flags = /^chromium (.*)/m.exec(recipe)[1].replace("9222", "0").split(" ");
  const quiet = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"];
  const browser = spawn(chromiumPath(), [...flags, ...quiet, site.url], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(browser, "close");
  t.after(() => (browser.kill(), closed));
  let log = "";
  browser.stderr.on("data", (text) => (log += text));
  const [, port] = await until(() => site.requests.includes("/ready") && /listening on ws:\S+:(\d+)\//.exec(log));

  const [, name, ...args] = JSON.parse(/```json\n(.*?)```/s.exec(recipe)[1].replace("9222", port)).mcpServers.tab.args;
  assert.equal(name, `@playwright/mcp@${JSON.parse(readFileSync(join(relay, "package.json"))).version}`);
  const mcp = await connectStdio(process.execPath, { version: "v1", args: [join(relay, "cli.js"), ...args], cwd });
  t.after(mcp.close);

  await mcp.callTool("browser_snapshot");
  const tool = await until(async () => (await mcp.listTools()).find((it) => it.name === "webmcp_pin-note"));
  assert.match(tool.description, /Pins a note/);
  assert.match((await mcp.callTool(tool.name, { text: "by an agent" })).content[0].text, /"result":\s*2/);
  const { isError, content } = await mcp.callTool(tool.name, { text: "by hand" });
  assert.match(content[0].text, /by hand is already pinned/);
  assert.equal(isError, true);
});
