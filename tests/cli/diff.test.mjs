import assert from "node:assert/strict";
import { before, test } from "node:test";
import { project } from "../support/project.mjs";

const declare = (name, parameters, output, options = "") =>
  `/// A tool.\n#[webmcp_tool(${options})] pub fn ${name}(${parameters}) -> ${output} { unimplemented!() }`;
const item = (text) => `#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)] ${text}`;
const takes = (parameters) => (name) => declare(name, parameters, "()");
const gives = (output) => (name) => declare(name, "", output);
const marked = (options) => (name) => declare(name, "", "()", options);
const takesType = (text) => (name) => item(text) + declare(name, "a: T", "()");
const givesType = (text) => (name) => item(text) + declare(name, "", "T");

/** Each tool before and after, and what that breaks. */
const cases = {
  removed: [takes(""), null, "the tool was removed or renamed"],
  new_required: [takes(""), takes("a: u8"), "the argument `a` is new and required"],
  now_required: [takes("a: Option<u8>"), takes("a: u8"), "the argument `a` is now required"],
  dropped_argument: [
    takes("a: Option<u8>"),
    takes(""),
    "the argument `a` was removed, and a call that has it is refused",
  ],
  narrower_number: [takes("a: Vec<u16>"), takes("a: Vec<u8>"), "the argument `a[]` no longer takes numbers above 255"],
  new_limit: [
    takes("a: String"),
    takes("#[schemars(length(max = 9))] a: String"),
    "the argument `a` no longer takes more than 9 characters",
  ],
  fewer_variants: [
    takesType("pub enum T { A, B }"),
    takesType("pub enum T { A }"),
    'the argument `a` no longer takes `"B"`',
  ],
  typed_value: [
    takes("a: BTreeMap<String, u8>"),
    takes("a: BTreeMap<u8, u8>"),
    "the argument `a.*` no longer takes arbitrary keys",
  ],
  emptied: [
    takesType("pub struct T { n: Option<u8> }"),
    takesType("pub struct T {}"),
    "the argument `a.n` was removed, and a call that has it is refused",
  ],
  deep_in_a_tree: [
    takesType("pub struct T { n: f64, kids: Vec<T> }"),
    takesType("pub struct T { n: u8, kids: Vec<T> }"),
    "the argument `a.n` no longer takes fractions",
    "the argument `a.kids[].n` no longer takes fractions",
  ],
  nullable_output: [gives("u8"), gives("Option<u8>"), "the output's `result` may now hold `null`"],
  lost_field: [
    givesType("pub struct T { a: u8, b: u8 }"),
    givesType("pub struct T { a: u8 }"),
    "the output's `b` was removed",
  ],
  new_variant_out: [
    givesType('#[serde(tag = "k")] pub enum T { A, B }'),
    givesType('#[serde(tag = "k")] pub enum T { A, B, C { n: u8 } }'),
    'the output\'s `result` may now hold an object whose `k` is `"C"`',
  ],
  writes: [marked("read_only"), marked(""), "is no longer read-only"],
  asks: [marked(""), marked("confirm"), "now needs confirmation, so it is refused where nobody can be asked"],
  hidden: [marked(""), marked("view_only"), "is no longer offered to models"],

  shown: [marked("view_only"), marked('view = webmcp_tool::View::new("<p>")')],
  added: [null, takes("a: u8")],
  new_text: [marked(""), marked('title = "Title", description = "Other words."')],
  new_optional: [takes("a: u8"), takes("a: Option<u64>, #[serde(default)] b: bool")],
  new_variant_in: [takesType("pub enum T { A, B }"), takesType("pub enum T { A, C(u8), B }")],
  any_value: [takesType("pub struct T { a: Vec<u8> }"), takes("a: serde_json::Value")],
  wider_tree: [takesType("pub struct T { kids: Vec<T> }"), takesType("pub struct T { kids: Vec<T>, n: Option<u8> }")],
  new_field_out: [givesType("pub struct T { a: Option<u16> }"), givesType("pub struct T { a: u8, b: u8 }")],
  typed_output: [gives("Vec<serde_json::Value>"), gives("Vec<BTreeMap<u8, (u8, String)>>")],
  reads: [marked(""), marked("read_only")],
};

function source(version) {
  const present = Object.entries(cases).filter(([, versions]) => versions[version]);
  return `#![allow(unused)]
    use std::collections::BTreeMap;
    use webmcp_tool::{toolset, webmcp_tool};
    ${present.map(([name, versions]) => `pub mod ${name} { use super::*; ${versions[version](name)} }`).join("\n")}
    toolset!(pub Tools { ${present.map(([name]) => `${name}::${name}`)} });`;
}

const crate = project({ dependencies: { serde_json: '"1"' }, files: { "src/lib.rs": source(0) } });
const diff = (...args) => crate.webmcp(["diff", ...args], { allowFailure: true });
let old;

before(async () => {
  await crate.webmcp(["generate"]);
  old = crate.read("webmcp/webmcp.json");
  crate.write("old.json", old);
  crate.write("src/lib.rs", source(1));
});

test("each breaking change is found, and each compatible one is listed and passes", async () => {
  const { status, stdout } = await diff("old.json", "--json");
  const { breaking, changes } = JSON.parse(stdout);
  const expected = Object.entries(cases).flatMap(([name, [, , ...broken]]) => broken.map((it) => `${name}: ${it}`));
  const found = changes.filter((change) => change.breaking).map(({ tool, message }) => `${tool}: ${message}`);
  assert.deepEqual(found.toSorted(), expected.toSorted());
  assert.deepEqual(new Set(changes.map(({ tool }) => tool)), new Set(Object.keys(cases)));
  assert.deepEqual([status, breaking], [1, expected.length]);
});

test("compatible changes alone pass, from a file with a BOM, CRLF and no toolsets", async () => {
  const tools = JSON.parse(old).tools.filter(({ name }) => !cases[name][2]);
  crate.write("saved.json", `\uFEFF${JSON.stringify({ format: 1, tools }, null, 2).replaceAll("\n", "\r\n")}`);
  const { status, stdout, stderr } = await diff("saved.json");
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /^ {2}compatible new_text: has a new description$/m);
  assert.equal(crate.read("webmcp/webmcp.json"), old);
});

test("a missing, damaged or newer file is named", async () => {
  const files = [
    [old.slice(0, 500), /bad\.json is not a valid manifest.*line \d+/],
    [old.replace('"format": 1', '"format": 2'), /bad\.json has the newer format 2/],
    [old.replace('"#/$defs/T"', '"#/$defs/U"'), /`inputSchema` of `deep_in_a_tree` has an invalid `\$ref`/],
    [old.replace('"maximum": 255', '"maximum": "255"'), /`inputSchema` of `now_required` has an invalid `maximum`/],
  ];
  for (const [text, message] of files) {
    crate.write("bad.json", text);
    const { status, stderr } = await diff("bad.json");
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
  assert.match((await diff("absent.json")).stderr, /could not read absent\.json/);
});
