// One crate outside the repository, from its Rust source to tsc, Chromium's WebMCP and MCP clients.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { exe, root, run, targetDir } from "../support/cli.mjs";
import { VERSIONS, connectStdio } from "../support/mcp.mjs";
import { evaluate, manifest, project, runtimePath } from "../support/project.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";
import { tsc } from "../support/tsc.mjs";

const crate = project({
  name: "sample",
  dependencies: {
    extras: `{ path = "extras" }`,
    tokio: `{ version = "1", features = ["macros", "rt"] }`,
    "webmcp-tool": `{ path = ${runtimePath}, features = ["mcp"] }`,
  },
  files: { "extras/Cargo.toml": manifest({ name: "extras" }) },
});
cpSync(join(root, "tests/fixtures/sample"), crate.dir, { recursive: true });

const CALLS = [
  ["list_notes", {}, { result: [] }],
  ["pin-note", { noteText: "Größe 🦀 </script>" }, { result: 1 }],
  ["wait_for_note", { seen: "0" }, { result: 1 }],
  ["pin-note", { noteText: "second" }, { result: 2 }],
  ["list_notes", { include_done: null }, { result: ["Größe 🦀 </script>", "second"] }],
  ["measure", { text: "two words" }, { words: 2, share: 0.1 }],
  ["pin-note", { noteText: "third" }, "The board is full."],
  ["wait_for_note", { seen: -1 }, "Invalid arguments:\n- seen: expected an integer from 0 to 4294967295, got -1"],
  [
    "pin-note",
    { note_text: "a" },
    `Invalid arguments:
- note_text: unknown key, expected one of "noteText"; did you mean "noteText"?
- noteText: missing, expected a string`,
  ],
];
const failure = (text) => ({ content: [{ type: "text", text }], isError: true });

let browser, site, definitions;
before(async () => {
  await crate.webmcp(["build"]);
  await run("cargo", ["build", "--quiet"], { cwd: crate.dir, env: crate.env });
  definitions = JSON.parse(crate.read("webmcp/webmcp.json")).tools.filter(({ name }) => name !== "say_hello");
  const files = {
    "/index.html": `<!doctype html><script type="module" src="main.js"></script>`,
    "/main.js": `import { Notes } from "./webmcp/webmcp.js"; Notes.wasm().register();`,
  };
  [browser, site] = await Promise.all([launch(), serve(crate.dir, { files, csp: STRICT_CSP })]);
});
after(() => Promise.all([browser?.close(), site?.close()]));

test("tsc takes the right uses and refuses the wrong ones", async () => {
  for (const version of [5, 7])
    assert.deepEqual(await tsc(["page.mts", "misuse.mts"], { cwd: crate.dir, version }), []);
});

test("Node runs the same files, and register() is quiet there", async () => {
  const script = `(async (hello) => {
    await hello.register().ready;
    const error = await hello.tools.sayHello({ name: "" }).catch((error) => error);
    return [await hello.tools.sayHello({ name: "Ada" }), error instanceof bindings.ToolError];
  })(bindings.Hello.wasm())`;
  assert.deepEqual(await evaluate(crate.path("webmcp"), script), ["Hello, Ada!", true]);
});

test("Chromium's WebMCP lists the manifest's tools before any wasm is fetched, and calls them", async () => {
  const tab = await browser.open(site.url);
  for (const { name, description, inputSchema, annotations } of definitions) {
    const tool = await tab.waitForTool(name);
    assert.deepEqual([tool.description, tool.inputSchema], [description, inputSchema]);
    assert.equal(tool.annotations?.readOnly ?? false, name !== "pin-note");
    assert.equal(annotations.untrustedContentHint ?? false, name === "list_notes");
    assert.equal(tool.annotations?.untrustedContent ?? false, name === "list_notes");
  }
  assert.deepEqual(
    site.requests.filter((path) => path.endsWith(".wasm")),
    [],
  );
  for (const [name, input, expected] of CALLS) {
    assert.deepEqual(
      (await tab.callTool(name, input)).output,
      typeof expected === "string" ? failure(expected) : expected,
    );
  }
  assert.deepEqual([...tab.errors, ...tab.logged], []);
});

for (const version of VERSIONS) {
  test(`the ${version} MCP client finds the same definitions, results and errors`, async (t) => {
    const mcp = await connectStdio(join(targetDir, "debug", `sample${exe}`), { version });
    t.after(() => mcp.close());
    const listed = await mcp.listTools();
    const essentials = ({ name, title, description, inputSchema, outputSchema, annotations }) => [
      name,
      { title, description, inputSchema, outputSchema, readOnly: annotations?.readOnlyHint },
    ];
    assert.deepEqual(Object.fromEntries(listed.map(essentials)), Object.fromEntries(definitions.map(essentials)));
    for (const [name, input, expected] of CALLS) {
      const { content, isError, structuredContent } = await mcp.callTool(name, input);
      if (typeof expected === "string") assert.deepEqual({ content, isError }, failure(expected));
      else assert.deepEqual([structuredContent, JSON.parse(content[0].text)], [expected, expected]);
    }
  });
}
