// `build`, `generate` and `generate --check` on one project, whose story the tests tell in order.

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { evaluate, project } from "../support/project.mjs";
import { changedSince, snapshot } from "../support/snapshot.mjs";

const source = `
use webmcp_tool::{toolset, webmcp_tool};

/// Greets someone by name.
#[webmcp_tool(read_only)]
pub fn say_hello(name: &str, title: Option<String>) -> String {
    format!("Hello, {}{name}!", title.unwrap_or_default())
}

mod board {
    /// Clears the board.
    #[webmcp_tool::webmcp_tool(idempotent)]
    pub fn reset() -> u8 { 1 }
}

mod clock {
    /// Restarts the clock.
    #[webmcp_tool::webmcp_tool]
    pub fn reset() -> u8 { 2 }
}

toolset!(pub Clock { say_hello, clock::reset });
toolset!(pub Board { say_hello, board::reset });
`;

const app = project({ files: { "src/lib.rs": source } });
const out = app.path("webmcp");
const cargoToml = app.read("Cargo.toml");
const configure = (settings) => app.write("Cargo.toml", `${cargoToml}[package.metadata.webmcp]\n${settings}`);
const failing = (args) => app.webmcp(args, { allowFailure: true });
const greet = () => evaluate(out, `bindings.Board.wasm().tools.sayHello({ name: "Ada" }).catch((e) => e.message)`);
const wasm = () => readFileSync(app.path("webmcp/tools.wasm"));

async function changesOf(args) {
  const before = snapshot(out);
  const result = await failing(args);
  return { ...result, changed: changedSince(before, out) };
}

async function assertChangesNothing(args) {
  const { status, stdout, stderr, changed } = await changesOf(args);
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual(changed, []);
}

test("--check fails before there are bindings, and writes nothing", async () => {
  const { status, stdout } = await failing(["generate", "--check"]);
  assert.equal(status, 1);
  assert.match(stdout, /webmcp\.d\.ts is missing/);
  assert.equal(existsSync(out), false);
});

test("generate writes bindings whose loader says how to get the wasm", async () => {
  await app.webmcp(["generate"]);
  assert.equal(existsSync(app.path("webmcp/tools.wasm")), false);
  assert.match(await greet(), /cargo webmcp build/);
  await assertChangesNothing(["generate", "--check"]);
});

test("build adds a module that answers, and lists the tools", async () => {
  const { stdout, stderr, changed } = await changesOf(["build"]);
  assert.deepEqual(changed, ["load.js", "tools.wasm", "worker.js"]);
  assert.equal(await greet(), "Hello, Ada!");
  assert.match(stdout, /^Board\n {2}say_hello +read-only +\d+ B\n {2}reset +idempotent +\d+ B\nClock\n/);
  assert.match(stderr, /Generated webmcp \(3 files changed; tools\.wasm is [\d.]+ [kM]B\)/);
  assert.match(stderr, /warning: `Board` and `Clock` have different tools named `reset`/);
  const resets = "Promise.all([bindings.Board, bindings.Clock].map((it) => it.wasm().tools.reset()))";
  assert.deepEqual(await evaluate(out, resets), [1, 2]);
});

test("the manifest lists each name once, and every toolset's own tools", () => {
  const { format, tools, toolsets } = JSON.parse(app.read("webmcp/webmcp.json"));
  assert.equal(format, 1);
  assert.deepEqual(
    tools.map(({ name, description, inputSchema }) => [name, description, inputSchema.type]),
    [
      ["say_hello", "Greets someone by name.", "object"],
      ["reset", "Clears the board.", "object"],
    ],
  );
  assert.deepEqual(toolsets[0], {
    name: "Board",
    tools: [
      { name: "say_hello", key: "sayHello" },
      { name: "reset", key: "reset" },
    ],
  });
  assert.equal(toolsets[1].tools[1].definition.description, "Restarts the clock.");
});

test("with nothing changed, no command writes", async () => {
  await assertChangesNothing(["build", "--locked", "--offline"]);
  await assertChangesNothing(["generate"]);
  await assertChangesNothing(["generate", "--check"]);
});

test("a release build is small, changes only the wasm and the runtime's scripts, and evicts nothing", async () => {
  const debugSize = wasm().length;
  const { changed } = await changesOf(["build", "--release"]);
  assert.deepEqual(
    changed.filter((name) => !/^runtime.(?!vite).*\.js$/.test(name)),
    ["tools.wasm"],
  );
  assert.ok(wasm().length < debugSize / 5, `${wasm().length} bytes against ${debugSize}`);
  const module = new WebAssembly.Module(wasm());
  for (const name of ["name", "producers"]) assert.deepEqual(WebAssembly.Module.customSections(module, name), []);
  assert.equal(await greet(), "Hello, Ada!");
  await assertChangesNothing(["generate", "--check"]);
  for (const args of [["build"], ["build", "--release"]]) {
    assert.doesNotMatch((await app.webmcp(args)).stderr, /Compiling/);
    const size = (name) => gzipSync(app.read(`webmcp/runtime/${name}.js`)).length;
    assert.equal(size("handle") + size("register") < 5750, args.includes("--release"));
  }
});

test("--check accepts a checkout with CRLF line ends and without the wasm", async () => {
  for (const [name, { contents }] of snapshot(out)) {
    if (name !== "tools.wasm") app.write(`checkout/${name}`, String(contents).replaceAll("\n", "\r\n"));
  }
  const before = snapshot(app.path("checkout"));
  await app.webmcp(["generate", "--check", "--out-dir", "checkout"]);
  await app.webmcp(["generate", "--out-dir", "checkout"]);
  assert.deepEqual(changedSince(before, app.path("checkout")), []);
});

test("--check shows an edit of a generated file, and generate undoes it", async () => {
  appendFileSync(app.path("webmcp/webmcp.d.ts"), "export type Stray = 1;\n");
  const { status, stdout, changed } = await changesOf(["generate", "--check"]);
  assert.deepEqual([status, changed], [1, []]);
  assert.match(stdout, /^-export type Stray = 1;$/m);
  assert.deepEqual((await changesOf(["generate"])).changed, ["webmcp.d.ts"]);
});

test("settings add files, and take away only ours", async () => {
  configure(`react = true\nopenai-strict = true\ntoolsets = ["Clock"]`);
  await app.webmcp(["generate"]);
  const strict = JSON.parse(app.read("webmcp/webmcp.openai.json"));
  assert.deepEqual(
    strict.toolsets.map(({ name }) => name),
    ["Clock"],
  );
  assert.deepEqual(strict.tools[0].inputSchema.required, ["name", "title"]);
  assert.equal(strict.tools[0].inputSchema.additionalProperties, false);

  copyFileSync(app.path("webmcp/react.js"), app.path("webmcp/my-react.js"));
  app.write("webmcp/runtime/notes.js", "// Mine.");
  app.write("webmcp/package.json", `{ "name": "mine", "type": "module" }`);
  configure("");
  const { changed } = await changesOf(["generate"]);
  for (const name of ["react.js", "runtime/react.js", "webmcp.openai.json"]) {
    assert.equal(existsSync(app.path(`webmcp/${name}`)), false, name);
  }
  assert.deepEqual(
    changed.filter((name) => /my-react|notes|package/.test(name)),
    [],
  );
});

test("someone else's file in the way stops the run before it writes", async () => {
  app.write("site/webmcp.js", "export const mine = 1;");
  app.write("site/tools.wasm", "\0asm\x01\0\0\0");
  const before = snapshot(app.path("site"));
  const { status, stderr } = await failing(["build", "--out-dir", "site"]);
  assert.equal(status, 1);
  assert.match(stderr, /holds `tools\.wasm`, `webmcp\.js`, which cargo webmcp did not write/);
  assert.deepEqual(changedSince(before, app.path("site")), []);
});

test("wrong settings are errors that name the right ones", async () => {
  const cases = [
    [`out_dir = "x"`, /unknown field `out_dir`, expected one of `out-dir`/],
    [`lint.alow = []`, /unknown field `alow`/],
    [`[package.metadata.web-mcp]`, /\[package\.metadata\.web-mcp\] should be/],
    [`react = "yes"`, /`react`.*expected a boolean/],
    [`toolsets = ["Bored"]`, /unknown `Bored`[^]*`Board`, `Clock`/],
  ];
  for (const [settings, expected] of cases) {
    configure(settings);
    const { status, stderr } = await failing(["generate"]);
    assert.equal(status, 1);
    assert.match(stderr, expected);
  }
  configure("");
});

test("a compile error is passed through and leaves the output whole", async () => {
  app.write("src/lib.rs", source.replace("{ 1 }", `{ "one" }`));
  const { status, stderr, changed } = await changesOf(["build"]);
  assert.deepEqual([status, changed], [1, []]);
  assert.match(stderr, /mismatched types[^]*src.lib\.rs:13/);
});

test("after an edit to a body, the bindings stand and the old wasm still serves", async () => {
  app.write("src/lib.rs", `\n\n${source.replace("Hello, {}", "Hi, {}")}`);
  await assertChangesNothing(["generate"]);
  assert.equal(await greet(), "Hello, Ada!");
});

test("after an edit to a definition, --check shows it and generate drops the old wasm", async () => {
  app.write("src/lib.rs", source.replace("Greets someone", "Welcomes someone"));
  const check = await changesOf(["generate", "--check"]);
  assert.deepEqual([check.status, check.changed], [1, []]);
  assert.match(check.stdout, /^-.*Greets someone by name.*\n\+.*Welcomes someone by name/m);
  assert.match(check.stdout, /^webmcp.tools\.wasm was built from other definitions\n--- webmcp.webmcp\.d\.ts/);
  assert.match(check.stderr, /run `cargo webmcp build`/);

  assert.match((await app.webmcp(["generate"])).stderr, /removed tools\.wasm/);
  assert.match(await greet(), /cargo webmcp build/);
  await assertChangesNothing(["generate", "--check"]);
});

test("a tool that only the debug build has is not in a release", async () => {
  app.write("src/lib.rs", source.replace("board::reset }", "#[cfg(debug_assertions)] board::reset }"));
  await app.webmcp(["build", "--release"]);
  assert.deepEqual(await evaluate(out, "Object.keys(bindings.Board.definitions)"), ["sayHello"]);
  await assertChangesNothing(["generate", "--check", "--release"]);
  assert.equal((await failing(["generate", "--check"])).status, 1);
});
