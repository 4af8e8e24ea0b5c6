// Bundlers, test runners and compilers take the bindings as they are.
import assert from "node:assert/strict";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import react from "@vitejs/plugin-react";
import { build, createServer } from "vite";
import { launch } from "../support/browser.mjs";
import { run, webmcp } from "../support/cli.mjs";
import { buildFixture } from "../support/page.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";
import { tsc } from "../support/tsc.mjs";

const { dir } = await buildFixture();
const browser = await launch();
after(() => browser.close());

const node = (script, args, env) =>
  run(process.execPath, [join(dir, "node_modules", script), ...args], { cwd: dir, env });

/** Uses react/App.jsx as a person and an agent would. */
async function useApp(t, url) {
  const tab = await browser.open(url);
  t.after(() => tab.close());
  const { page, waitForTool, waitForNoTool } = tab;
  const call = async (name, input) => (await tab.callTool(name, input)).output;
  await Promise.all(["pin-note", "highlight", "count"].map(waitForTool));
  await page.waitForSelector("li:text('first')");

  const shownOnAnswer = await page.evaluate(async () => {
    const tool = (await document.modelContext.getTools()).find(({ name }) => name === "pin-note");
    await document.modelContext.executeTool(tool, { text: "second" });
    return document.querySelector("section").textContent;
  });
  assert.equal(shownOnAnswer, "firstsecondThe agent called pin-note.");
  assert.deepEqual(await call("count", { to: 3 }), { result: 3 });

  // The latest handler answers, and nothing has registered again.
  const before = await waitForTool("highlight");
  await page.click("text=Selected 0");
  assert.deepEqual(await call("highlight", { index: 1 }), { result: true });
  assert.equal(await waitForTool("highlight"), before);

  // A tool that unmounts its own component still answers.
  assert.deepEqual(await call("highlight", { index: 9 }), { result: false });
  await waitForNoTool("highlight");

  await page.click("text=Toggle");
  await waitForNoTool("pin-note");
  await page.click("text=Toggle");
  await waitForTool("pin-note");
  assert.deepEqual([tab.errors, tab.logged], [[], []]);
  return { ...tab, call };
}

const vite = { root: dir, configFile: false, logLevel: "error", cacheDir: join(dir, ".vite") };

test("Vite's dev server, under StrictMode and a hot reload", async (t) => {
  const optimizeDeps = { entries: ["react/index.html"] };
  const server = await createServer({
    ...vite,
    optimizeDeps,
    plugins: [react()],
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  await server.listen();
  const { page, call, errors, logged, waitForTool } = await useApp(t, `${server.resolvedUrls.local[0]}react/`);

  const board = join(dir, "react/Board.jsx");
  const source = readFileSync(board, "utf8");
  t.after(() => writeFileSync(board, source));
  writeFileSync(board, source.replace("The agent called", "Reloaded after"));
  await page.waitForSelector("text=Reloaded after");
  await waitForTool("pin-note");
  assert.deepEqual(await call("pin-note", { text: "third" }), { result: 3 });
  assert.deepEqual([errors, logged], [[], []]);
});

test("vite build, with no plugin", async (t) => {
  await build({ ...vite, build: { rolldownOptions: { input: join(dir, "react/index.html") } } });
  const server = await serve(join(dir, "dist"), { csp: STRICT_CSP });
  t.after(() => server.close());
  await useApp(t, `${server.url}react/`);
});

test("bindings without a wasm can be bundled, and say what is missing", async () => {
  const bare = join(dir, "bare");
  await webmcp(["generate", "-p", "page-fixture", "--out-dir", bare]);
  await build({
    ...vite,
    build: { write: false, lib: { entry: join(bare, "webmcp.js"), formats: ["es"], fileName: "tools" } },
  });
  const { Notes } = await import(pathToFileURL(join(bare, "webmcp.js")));
  await assert.rejects(Notes.wasm().tools.listNotes(), /cargo webmcp build/);
});

test("next build renders on the server, where a tool runs only if it is called", async (t) => {
  // Turbopack follows the link to node_modules only within its root.
  const config = { output: "export", turbopack: { root: parse(realpathSync(dir)).root }, experimental: { cpus: 1 } };
  writeFileSync(join(dir, "next.config.mjs"), `export default ${JSON.stringify(config)};`);
  await node("next/dist/bin/next", ["build"], { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: "production" });
  assert.match(readFileSync(join(dir, "out/index.html"), "utf8"), /<h1>Pin a note<\/h1>.*<ul><\/ul>/s);
  assert.match(readFileSync(join(dir, "out/server.html"), "utf8"), /<h1>From Rust<\/h1>/);
  const server = await serve(join(dir, "out"));
  t.after(() => server.close());
  await useApp(t, server.url);
});

test("Vitest, with React, Vue and Svelte", async () => {
  const report = join(dir, "vitest.json");
  await node("vitest/vitest.mjs", ["run", "--reporter=json", `--outputFile=${report}`, "--testTimeout=60000"], {
    NODE_ENV: "test",
  });
  const { numPassedTests, numTotalTests } = JSON.parse(readFileSync(report, "utf8"));
  assert.deepEqual([numPassedTests, numTotalTests], [10, 10]);
});

for (const version of [5, 7]) {
  test(`TypeScript ${version} tells right uses from wrong ones`, async () => {
    assert.deepEqual(await tsc(["usage.mts"], { cwd: dir, version }), []);
  });
}
