// The bindings of tests/fixtures/page.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { after } from "node:test";
import { launch } from "./browser.mjs";
import { root, webmcp } from "./cli.mjs";
import { STRICT_CSP, serve } from "./serve.mjs";

const fixture = join(root, "tests/fixtures/page");

/** Makes a copy of `web/` that lasts as long as this process, and builds the bindings into it. */
export async function buildFixture() {
  const dir = mkdtempSync(join(tmpdir(), "webmcp page "));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  cpSync(join(fixture, "web"), dir, { recursive: true });
  symlinkSync(realpathSync(join(root, "node_modules")), join(dir, "node_modules"), "junction");
  await webmcp(["build", "-p", "page-fixture", "--out-dir", join(dir, "webmcp")], { cwd: root });
  return { dir, load: () => import(pathToFileURL(join(dir, "webmcp/webmcp.js"))) };
}

let site;

/**
 * Serves the fixture under a strict policy, once for each process. `open(t, path, options)` gives a tab
 * that lasts as long as the test `t`, and must have no uncaught exception by then.
 */
export function fixtureSite() {
  return (site ??= buildFixture().then(async ({ dir }) => {
    const server = await serve(dir, { csp: STRICT_CSP });
    const browser = await launch({ args: ["--js-flags=--expose-gc"] });
    after(() => Promise.all([browser.close(), server.close()]));

    async function open(t, path = "", options = {}) {
      server.requests.length = 0;
      const tab = await browser.open(new URL(path, server.url).href, options);
      t.after(async () => {
        await tab.close();
        assert.deepEqual(tab.errors, []);
      });
      return {
        ...tab,
        run: (script, argument) => tab.page.evaluate(script, argument),
        call: async (name, input) => (await tab.callTool(name, input)).output,
        names: () => tab.page.evaluate(async () => (await document.modelContext.getTools()).map((tool) => tool.name)),
      };
    }
    return { dir, server, open };
  }));
}

/** Starts a call, and resolves once the tool has reported progress: `{ result, cancel }`. */
export async function begin(tool, input) {
  const controller = new AbortController();
  let result;
  await new Promise((onProgress, reject) => {
    result = tool(input, { signal: controller.signal, onProgress });
    result.catch(reject);
  });
  return { result, cancel: () => controller.abort() };
}

export const failure = (text) => ({ content: [{ type: "text", text }], isError: true });

/** Resolves once `holds` does, and fails if that takes ten seconds. */
export async function until(holds) {
  for (let waited = 0; !holds(); waited += 5) {
    if (waited > 10_000) throw new Error(`This never held: ${holds}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}
