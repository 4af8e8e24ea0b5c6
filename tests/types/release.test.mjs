// What a release module takes and gives, in a crate whose types are in another, saved as on Windows.

import assert from "node:assert/strict";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { manifest, project, uniqueName } from "../support/project.mjs";

const model = `\u{feff}
pub mod stock {
    /// Größen, 数量.
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    pub struct Stock {
        #[schemars(length(max = 1))]
        #[serde(alias = "tally")]
        pub counts: std::collections::BTreeMap<String, u8>,
    }
}
pub use stock::Stock;
`;

const source = `\u{feff}
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use webmcp_tool::{toolset, webmcp_tool};

const MOST: u32 = if cfg!(debug_assertions) { 1000 } else { 10 };

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Purge {
    #[cfg(debug_assertions)]
    #[serde(default)]
    dry_run: bool,
    #[schemars(range(max = MOST))]
    days: u32,
}

/// Purges.
#[webmcp_tool]
fn purge(job: Purge) -> String { format!("{job:?}") }

/// Counts.
#[webmcp_tool]
fn count(stock: model::Stock) -> usize { stock.counts.len() }

#[derive(Serialize, JsonSchema)]
pub struct Price {
    #[serde(serialize_with = "as_text")]
    cents: u32,
}

fn as_text<S: Serializer>(cents: &u32, json: S) -> Result<S::Ok, S::Error> { json.collect_str(cents) }

/// Prices.
#[webmcp_tool(view = webmcp_tool::View::new("<p>Only servers show this.</p>"))]
fn price() -> Price { Price { cents: 7 } }

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Word;

impl TryFrom<String> for Word {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> { Err(format!("{text} is taken")) }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "by")]
pub enum Entry { Name { name: Word }, Code { password: Word } }

/// Enters.
#[webmcp_tool]
fn enter(entry: Entry) -> String { format!("{entry:?}") }

fn ten() -> u32 { 10 }

/// Scrolls.
#[webmcp_tool]
fn scroll(#[serde(default = "ten", alias = "rows")] lines: u32) -> u32;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Meter {
    reading: f64,
    #[schemars(range(max = 9))]
    scale: u8,
}

impl Meter {
    /// Reads.
    #[webmcp_tool]
    fn read(&self) -> f64 { self.reading }
}

toolset!(pub Tools { purge, count, price, scroll, enter });
toolset!(pub Metered: Meter { Self::read });
`;

const crlf = (text) => text.replaceAll("\n", "\r\n");
const name = uniqueName();
const app = project({
  files: {
    "src/lib.rs": crlf(source),
    "the model/src/lib.rs": crlf(model),
    "the model/Cargo.toml": manifest({ name }),
  },
  dependencies: { model: `{ path = "the model", package = "${name}" }` },
});
let bindings, tools;

before(async () => {
  await app.webmcp(["build", "--release"]);
  bindings = await import(pathToFileURL(app.path("webmcp/webmcp.js")));
  ({ tools } = bindings.Tools.wasm({ handlers: { scroll: ({ lines }) => lines } }));
});

test("a release is described and checked under its own cfg", async () => {
  assert.doesNotMatch(app.read("webmcp/webmcp.d.ts"), /dry_run/);
  assert.equal(await tools.purge({ job: { days: 10 } }), "Purge { days: 10 }");
  await assert.rejects(tools.purge({ job: { days: 1, dry_run: true } }), /job\.dry_run: unknown key/);
  await assert.rejects(tools.purge({ job: { days: 11 } }), /job\.days: expected an integer from 0 to 10/);
});

test("a limit that schemars drops is found in a dependency's source", async () => {
  assert.equal(await tools.count({ stock: { counts: { a: 1 } } }), 1);
  await assert.rejects(tools.count({ stock: { counts: { a: 1, b: 2 } } }), /stock\.counts: /);
});

test("an alias holds in a dependency, and a handler gets the advertised name", async () => {
  assert.equal(await tools.count({ stock: { tally: { a: 1 } } }), 1);
  await assert.rejects(tools.count({ stock: { tally: { a: 1, b: 2 } } }), /stock\.counts: /);
  assert.deepEqual([await tools.scroll({ rows: 3 }), await tools.scroll({ rows: "" })], [3, 10]);
});

test("the module links what names a refused field and keeps a secret", async () => {
  await assert.rejects(tools.enter({ entry: { by: "name", name: "ada" } }), /entry\.name: ada is taken$/);
  await assert.rejects(tools.enter({ entry: { by: "Code", password: "hunter2" } }), /password: its own type [a-z ]+$/);
});

test("a result that breaks its schema is an error", async () => {
  await assert.rejects(tools.price(), /cents: expected an integer.*schemars\(with/s);
});

test("a handler gets the defaults that serde would fill in", async () => {
  assert.deepEqual([await tools.scroll({}), await tools.scroll({ lines: 3 })], [10, 3]);
});

test("the page's state is checked as arguments are", async () => {
  const read = (state) => bindings.Metered.wasm({ state }).tools.read();
  assert.equal(await read({ reading: 1e18 }), 1e18);
  await assert.rejects(read({ raeding: 1 }), /raeding: unknown key.*"reading"/s);
  await assert.rejects(read({ scale: 10 }), /scale: expected an integer from 0 to 9/);
});

test("the module holds no view", () => {
  assert.equal(bindings.Tools.definitions.price._meta.ui.resourceUri, "ui://price/view.html");
  assert.doesNotMatch(app.read("webmcp/tools.wasm") + app.read("webmcp/webmcp.js"), /Only servers show/);
  assert.doesNotMatch(app.read("webmcp/tools.wasm"), /resourceUri|prefersBorder/);
});
