// `page::precompute!` in a workspace: a binary, and a library that has tools and registers them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { bindgen, WASM } from "../support/bindgen.mjs";
import { launch } from "../support/browser.mjs";
import { run } from "../support/cli.mjs";
import { manifest, project, runtimePath, uniqueName } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const LIBRARY = String.raw`
use webmcp_tool::{page, toolset, webmcp_tool};

const MOST: u32 = if cfg!(feature = "wide") { 99 } else { 9 };

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Seat {
    #[schemars(range(max = MOST))]
    row: u32,
    #[schemars(regex(pattern = "^[A-ZΩ]$"))]
    letter: String,
}

/// Books a seat. "Quotes", \ and 😀 stay as they are.
#[webmcp_tool]
fn book(seat: Seat) -> String {
    format!("{}{}", seat.row, seat.letter)
}

toolset!(pub Seats { book });

pub fn mount() {
    page::register(Seats::new()).forget();
}`;

const MAIN = `
#![forbid(unsafe_code)]
#![deny(warnings)]
use std::collections::BTreeMap;
use webmcp_tool::{Call, Progress, page, toolset, webmcp_tool};

/// Counts the votes.
#[webmcp_tool(read_only)]
fn count(call: Call, #[schemars(length(max = 1))] votes: BTreeMap<String, u8>) -> u32 {
    call.progress(Progress::new(1));
    votes.len() as u32
}

fn colours(state: &[String; 2]) -> Vec<String> {
    state.to_vec()
}

/// Paints the wall.
#[webmcp_tool(title = "Paint", confirm)]
fn paint(#[webmcp(choices = colours)] colour: String) -> String {
    colour
}

toolset!(Label { count });
toolset!(Wall: [String; 2] { paint });
toolset!(Unlisted { count });

fn main() {
    page::precompute!(library::Seats, Label, Wall);
    library::mount();
    page::register(Unlisted::new()).prefix("unlisted_").forget();
    page::register(Label::new()).on_progress(|tool, _| assert_eq!(tool, "count")).forget();
    let wall = Wall::with_state(["red".into(), "blue".into()]);
    page::register(wall.clone()).forget();
    let answer = |it: page::Question| it.answer(it.title() == "Paint" && it.arguments()["colour"] == "red");
    page::register(wall).prefix("own_").confirm(move |it| _ = it.map(answer)).forget();
}`;

const dependencies = { "webmcp-tool": `{ path = ${runtimePath}, features = ["precompute"] }` };
const library = uniqueName();
const app = project({
  dependencies: { ...dependencies, library: `{ path = "library", package = "${library}" }` },
  extra: "[workspace]",
  files: {
    "src/main.rs": MAIN,
    "library/src/lib.rs": LIBRARY,
    "library/Cargo.toml": manifest({ name: library, dependencies, extra: "[features]\nwide = []" }),
  },
});

const cargo = (args, options) => run("cargo", [...args, "--target", WASM], { cwd: app.dir, env: app.env, ...options });

// A release is a build without debug assertions. This one shares the debug build's dependencies.
const RELEASE = [app.name, library, "webmcp-tool"].map(
  (it) => `--config=profile.dev.package.${it}.debug-assertions=false`,
);

const files = { "/index.html": `<script type="module">import init from "./module.js"; init();</script>` };

/** Keeps each definition whole, since Chromium lists only some of its fields. */
const recordDefinitions = (page) =>
  page.addInitScript(() => {
    const registerTool = document.modelContext.registerTool.bind(document.modelContext);
    globalThis.definitions = {};
    document.modelContext.registerTool = (tool, options) => {
      definitions[tool.name] = JSON.stringify(tool);
      return registerTool(tool, options);
    };
  });

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

/** Builds the app, and resolves to what `use` makes of its page. */
async function visit(flags, use) {
  await cargo(["build", ...flags]);
  const dir = await bindgen(app.name);
  const site = await serve(dir, { files });
  const tab = await browser.open(site.url, { before: recordDefinitions });
  try {
    await tab.waitForTool("book");
    const call = async (name, input) => (await tab.callTool(name, input)).output;
    return await use({ tab, call, wasm: readFileSync(join(dir, "module_bg.wasm")), requests: site.requests });
  } finally {
    await Promise.all([tab.close(), site.close()]);
  }
}

/** A binary with one tool, which has `parameters`. */
const withTool = (parameters, more = "") => `
use webmcp_tool::{page, toolset, webmcp_tool};
${more}
/// Answers.
#[webmcp_tool]
fn ask(${parameters}) { _ = value; }
toolset!(Own { ask });
fn main() {
    page::precompute!(Own, library::Seats);
    library::mount();
    page::register(Own::new()).forget();
}`;

test("a release gives agents what a debug build does, without what makes definitions", async () => {
  async function session({ tab, call, wasm }) {
    await Promise.all(["count", "paint", "own_paint"].map(tab.waitForTool));
    const answers = [
      await call("book", { seat: { row: "9", letter: "Ω" } }),
      await call("book", { seat: { row: 10, letter: "ω" } }),
      await call("count", { votes: { a: 1 } }),
      await call("count", { votes: { a: 1, b: 2 } }),
      await call("own_paint", { colour: "red" }),
      await call("own_paint", { colour: "blue" }),
      await call("own_paint", { colour: "green" }),
    ];
    const asking = call("paint", { colour: "blue" });
    await tab.page.getByRole("button", { name: "Allow" }).click();
    answers.push(await asking);
    const definitions = await tab.page.evaluate(() => globalThis.definitions);
    const linked = ["SchemaGenerator", "regex_syntax"].filter((name) => wasm.includes(name));
    return { linked, definitions, answers, logged: tab.logged.map((it) => it.split("\n")[0]), errors: tab.errors };
  }
  const [debug, release] = [await visit([], session), await visit(RELEASE, session)];

  assert.deepEqual(debug.linked, ["SchemaGenerator", "regex_syntax"]);
  assert.deepEqual(release, { ...debug, linked: [] });
  const outcomes = release.answers.map(({ result, isError }) => (isError ? "refused" : result));
  assert.deepEqual(outcomes, ["9Ω", "refused", 1, "refused", "red", "refused", "refused", "blue"]);
  assert.deepEqual(Object.keys(release.definitions).toSorted(), ["book", "count", "own_paint", "paint"]);
  assert.match(release.logged.join(), /`Unlisted` is not listed\. Name it in `page::precompute!/);
});

test("it follows an edit to the crate, an edit to a dependency, and a dependency's feature", async () => {
  const limits = (flags = []) =>
    visit([...RELEASE, ...flags], async ({ tab, call, requests }) => {
      const own = (await tab.waitForTool("ask")).inputSchema.properties.value.maximum;
      const row = (await tab.waitForTool("book")).inputSchema.properties.seat.properties.row.maximum;
      const book = async (at) => Boolean((await call("book", { seat: { row: at, letter: "A" } })).isError);
      assert.deepEqual([await book(row), await book(row + 1)], [false, true]);
      // No tool here asks the person or has choices.
      assert.equal(requests.filter((path) => path.includes("/snippets/")).length, 3);
      return { own, row };
    });

  app.write("src/main.rs", withTool("value: Value", `#[cfg(not(debug_assertions))] type Value = u8;`));
  assert.deepEqual(await limits(), { own: 255, row: 9 });
  app.write("library/src/lib.rs", LIBRARY.replace("{ 9 }", "{ 7 }"));
  assert.deepEqual(await limits(), { own: 255, row: 7 });
  app.write("src/main.rs", app.read("src/main.rs").replace("= u8", "= u16"));
  assert.deepEqual(await limits(["--features=library/wide"]), { own: 65535, row: 99 });
});

async function refusal(main, ...flags) {
  app.write("src/main.rs", main);
  const { status, stderr } = await cargo(["build", ...RELEASE, ...flags], { allowFailure: true });
  assert.notEqual(status, 0);
  return stderr;
}

test("a schema that cannot be enforced stops the build", async () => {
  const stderr = await refusal(withTool(`#[schemars(regex(pattern = "(?=a)"))] value: String`));
  assert.match(stderr, /error: tool `ask` \(src\/main\.rs:\d+\): .*value/);
});

test("so does a default that panics, or that only a page can work out", async () => {
  const parameter = `#[serde(default = "now")] value: u32`;
  assert.match(
    await refusal(withTool(parameter, `fn now() -> u32 { panic!("no clock") }`)),
    /panicked at.*\n.*no clock/,
  );
  const imported = `#[link(wasm_import_module = "clock")] unsafe extern "C" { safe fn time() -> u32; }`;
  assert.match(
    await refusal(withTool(parameter, `${imported} fn now() -> u32 { time() }`)),
    /calls JavaScript \(`time`\)/,
  );
});

test("an error in the app is reported once, by rustc", async () => {
  const stderr = await refusal(withTool("value: u8", `pub fn wrong() -> u8 { "text" }`));
  assert.equal(stderr.match(/mismatched types/g).length, 1);
  assert.doesNotMatch(stderr, /precompute!/);
});

test("a failure of the second compilation alone stops the build", async () => {
  const stderr = await refusal(
    withTool("value: u8", `const _: () = assert!(option_env!("WEBMCP_COMPILES_TWIN").is_none());`),
  );
  assert.match(stderr, /could not compile this crate a second time/);
});

test("in a library, it says where it belongs", async () => {
  app.write("library/src/lib.rs", LIBRARY.replace("pub fn mount() {", "$& page::precompute!(Seats);"));
  assert.match(await refusal(MAIN), /move it from this library to your binary or cdylib/);
});
