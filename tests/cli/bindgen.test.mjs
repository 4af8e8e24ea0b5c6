// Modules that use wasm-bindgen.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { evaluate, project } from "../support/project.mjs";
import { changedSince, snapshot } from "../support/snapshot.mjs";

const tool = (body) => `
/// Shouts.
#[webmcp_tool::webmcp_tool]
pub fn shout(text: &str) -> String { ${body} }

webmcp_tool::toolset!(pub Loud { shout });
`;

const imports = `
#[wasm_bindgen::prelude::wasm_bindgen(module = "/src/upper.js")]
extern "C" { fn upper(text: &str) -> String; }
`;

const app = project({
  dependencies: `wasm-bindgen = "0.2"`,
  files: {
    "src/lib.rs": imports + tool("upper(text)"),
    "src/upper.js": "export const upper = (text) => text.toUpperCase();",
  },
});
const out = app.path("webmcp");
const shout = () => evaluate(out, `bindings.Loud.wasm().tools.shout({ text: "hey" })`);

test("the glue and its snippets are part of the output", async () => {
  assert.match((await app.webmcp(["build", "-v"])).stderr, /Running.*--target=web/);
  assert.equal(await shout(), "HEY");
  assert.equal(readdirSync(app.path("webmcp/snippets")).length, 1);
});

test("with nothing changed, wasm-bindgen does not run and generate keeps its output", async () => {
  const before = snapshot(out);
  assert.doesNotMatch((await app.webmcp(["build", "-v"])).stderr, /--target=web/);
  await app.webmcp(["generate"]);
  await app.webmcp(["generate", "--check"]);
  assert.deepEqual(changedSince(before, out), []);
});

test("once the module stops using wasm-bindgen, its files go", async () => {
  app.write("src/lib.rs", tool(`text.to_uppercase() + "!"`));
  await app.webmcp(["build"]);
  assert.equal(await shout(), "HEY!");
  for (const name of ["glue.js", "snippets"]) assert.equal(existsSync(app.path(`webmcp/${name}`)), false, name);
});
