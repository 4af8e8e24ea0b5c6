// What the page's own code gets from tests/fixtures/results: typed errors, bytes, and no limit.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, root, webmcp } from "../support/cli.mjs";
import { listen, until } from "../support/mcp.mjs";
import { folder, project } from "../support/project.mjs";
import { tsc } from "../support/tsc.mjs";

const dir = folder();
await webmcp(["build", "--package", "results-fixture", "--out-dir", join(dir, "webmcp")]);
const { Terse, Tickets, ToolError } = await import(pathToFileURL(join(dir, "webmcp/webmcp.js")));
const server = await listen(binary("results-fixture"), { args: ["http://localhost"] });
after(() => server.close());

const handles = { wasm: Tickets.wasm(), worker: Tickets.worker(), remote: Tickets.remote(`${server.url}page`) };

for (const [name, handle] of Object.entries(handles)) {
  describe(`${name}()`, () => {
    test("`try` gives the output, or an error with its kind and its data", async () => {
      assert.deepEqual(await handle.try.get({ id: 1 }), { ok: true, output: { title: "First" } });
      const { ok, error } = await handle.try.get({ id: 7 });
      assert.ok(!ok && error instanceof ToolError);
      assert.deepEqual(
        [error.kind, error.message, error.data],
        ["failed", "There is no ticket 7.", { code: "NotFound", id: 7 }],
      );
      await assert.rejects(handle.tools.get({ id: 2 }), { data: { code: "Sealed", seal: Uint8Array.of(1, 2) } });
      for (const input of [{ id: "seven" }, { id: NaN }])
        await assert.rejects(handle.tools.get(input), { kind: "invalid", data: undefined });
      await assert.rejects(handle.tools.refuse(), { kind: "invalid" });
      await assert.rejects(handle.tools.failWithIo(), { kind: name === "remote" ? "internal" : "failed" });
    });

    test("seeded trees of files and notes keep their types, and the input is left alone", async () => {
      let seed = 11;
      const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
      const bytes = () => Uint8Array.from({ length: random(6) }, () => random(256));
      /** An entry, and what the tool makes of it. */
      function pair(depth) {
        const [body, kind] = [bytes(), random(depth ? 4 : 2)];
        if (kind === 0) return [body, body.toReversed()].map((it) => ({ kind: "File", body: it }));
        if (kind === 1) return [0, 1].map(() => ({ kind: "Note", body: "AQID" }));
        const children = ["body", "__proto__", "kind"].slice(random(3)).map((key) => [key, pair(depth - 1)]);
        return [body, body.toReversed()].map((it, side) => ({
          kind: "Folder",
          entries: Object.fromEntries(children.map(([key, sides]) => [key, sides[side]])),
          icon: kind === 2 ? null : ["AQID", it],
        }));
      }
      for (let round = 0; round < 40; round++) {
        const [entry, expected] = pair(3);
        const copy = structuredClone(entry);
        assert.deepEqual(await handle.tools.pack({ entry }), expected);
        assert.deepEqual(entry, copy);
      }
    });

    test("a file of 2 MB fits the input limit, and bytes go only where Rust takes them", async () => {
      const body = new Uint8Array(2_000_000).fill(200, 0, 1);
      assert.equal((await handle.tools.pack({ entry: { kind: "File", body } })).body.at(-1), 200);
      await assert.rejects(handle.tools.sum({ numbers: Uint8Array.of(1) }), {
        kind: "invalid",
        message: /numbers: .*`Bytes`/,
      });
      await assert.rejects(handle.tools.pack({ entry: { kind: "Note", body } }), { kind: "invalid" });
    });

    test("the bytes whose base64 spells null are still bytes", async () => {
      assert.equal(await handle.tools.measure({ file: new Uint8Array([0x9e, 0xe9, 0x65]) }), 3);
    });

    test("the UI's calls have no limit on their results", async () => {
      assert.equal((await handle.tools.repeat({ text: "x", times: 4 << 20 }))[0].length, 4 << 20);
    });
  });
}

test("hooks, live queries, handlers and the state all see bytes", async () => {
  const tickets = Tickets.wasm({ state: { sheets: [], cover: Uint8Array.of(5, 6) } });
  const seen = [];
  const hooks = {
    onCall: ({ input }) => seen.push(input.entry.body),
    onResult: ({ output }) => seen.push(output.body),
  };
  const answer = await tickets.execute("pack", { entry: { kind: "File", body: "AQI=" } }, hooks);
  assert.deepEqual(answer, { result: { kind: "File", body: "AgE=" } });
  tickets.watch("pack", { entry: { kind: "File", body: Uint8Array.of(3, 4) } }, ({ body }) => seen.push(body));
  await until(() => seen.length === 3);
  assert.deepEqual(seen, [Uint8Array.of(1, 2), Uint8Array.of(2, 1), Uint8Array.of(4, 3)]);
  assert.deepEqual(tickets.state, { sheets: [], cover: Uint8Array.of(5, 6) });

  const terse = Terse.wasm({ handlers: { upload: ({ file }) => file.toReversed() } });
  assert.deepEqual(await terse.tools.upload({ file: Uint8Array.of(1, 2) }), Uint8Array.of(2, 1));
  assert.deepEqual(await terse.execute("upload", { file: "AQI=" }), { result: "AgE=" });
  await assert.rejects(terse.tools.upload({ file: new Uint8Array(7) }), { kind: "invalid" });
});

test("a toolset sets its own limit, and progress takes a length", async (t) => {
  const [logged, heard] = [t.mock.method(console, "error", () => {}), []];
  const repeat = (times) =>
    Terse.wasm().execute("repeat", { text: "ab", times }, { onProgress: (it) => heard.push(it) });
  assert.equal((await repeat(998)).isError, undefined);
  assert.match((await repeat(999)).content[0].text, /2002 bytes is past the limit of 2000/);
  assert.equal(logged.mock.callCount(), 1);
  assert.deepEqual(heard[0], { progress: 1, total: 2 });
});

for (const version of [5, 7]) {
  test(`TypeScript ${version} narrows outcomes and knows the bytes`, async () => {
    copyFileSync(join(root, "tests/fixtures/results/usage.mts"), join(dir, "usage.mts"));
    assert.deepEqual(await tsc(["usage.mts"], { cwd: dir, version, options: { lib: ["es2023", "dom"] } }), []);
  });
}

const crate = (tools) => ({
  "src/lib.rs": `use schemars::JsonSchema; use serde::{Deserialize, Serialize}; use webmcp_tool::*;\n${tools}`,
});

test("generating stops where bytes or choices cannot work", async () => {
  const files = crate(`
    #[derive(Deserialize, JsonSchema)] #[serde(untagged)]
    pub enum Body { File { body: Bytes }, Note { body: String } }
    /// Saves.
    #[webmcp_tool] pub fn save(what: Vec<Body>) {}
    fn names(_: &u8) -> Vec<String> { Vec::new() }
    /// Opens.
    #[webmcp_tool] pub fn open(#[webmcp(choices = names)] name: String) {}
    fn numbers(_: &u32) -> Vec<String> { Vec::new() }
    /// Counts.
    #[webmcp_tool] pub fn count(#[webmcp(choices = numbers)] up_to: u8) {}
    /// Costs.
    #[webmcp_tool(meta = "[1]")] pub fn cost() {}
    fn first() -> String { "a".into() }
    /// Picks.
    #[webmcp_tool] pub fn pick(#[webmcp(choices = numbers)] #[serde(default = "first")] name: String) {}
    toolset!(pub Broken: u32 { save, open, count, cost, pick });`);
  const { status, stderr } = await project({ files }).webmcp(["generate"], { allowFailure: true });
  assert.equal(status, 1);
  for (const expected of [
    /its default may not be among its `choices`/,
    /what\[\].*`Bytes` where another has text/,
    /name.*takes `&u8`/,
    /up_to.*are strings/,
    /`meta` is not/,
  ])
    assert.match(stderr, expected);
});

test("diff sees changes to error types and scopes, and bindings without bytes do not import them", async () => {
  const source = (variants, scopes) =>
    crate(`
    #[derive(Serialize, JsonSchema)] #[serde(tag = "code")] pub enum Failure { ${variants} }
    impl std::fmt::Display for Failure { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str("No.") } }
    /// Gets.
    #[webmcp_tool(scopes = [${scopes}])] pub fn get() -> Result<(), Failure> { Ok(()) }
    toolset!(pub Tools { get });`);
  const app = project({ files: source("Gone { id: u32 }, Busy", "") });
  await app.webmcp(["generate"]);
  assert.doesNotMatch(app.read("webmcp/webmcp.js"), /bytes\.js|choices/i);
  app.write("old.json", app.read("webmcp/webmcp.json"));
  const diff = (...changed) => {
    app.write("src/lib.rs", source(...changed)["src/lib.rs"]);
    return app.webmcp(["diff", "old.json"], { allowFailure: true });
  };
  assert.equal((await diff("Gone { id: u32, why: String }", "")).status, 0);
  const { status, stdout, stderr } = await diff("Gone { id: String }, Busy", '"read"');
  assert.equal(status, 1);
  assert.match(stdout + stderr, /breaking get: the error's `id`/);
  assert.match(stdout + stderr, /breaking get: now needs the scope `read`/);
});
