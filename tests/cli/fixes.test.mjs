// Each fix that `generate` or `lint` suggests for a type is made here, after which the crate builds.
//
// A case is some words of the fix, and Rust in which «this→that» is the change. `@` derives what an
// argument needs. Unless the case has a `fn go`, its tool takes a `T`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support/cli.mjs";
import { manifest, project } from "../support/project.mjs";

const r = String.raw;
const many = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join("");
const long = (length) => "a".repeat(length);
const field = (attributes, type = "String") => `@ struct T { ${attributes} a: ${type} }`;
const schema = (before, after) =>
  `${field(`#[schemars(schema_with = "own")]`, "u8")}
  fn own(g: &mut SchemaGenerator) -> Schema { «${before}→${after}» }`;
const json = (text) => `json_schema!({ "type": "integer", ${text} })`;
const plain = "g.subschema_for::<u8>()";
const header = (name) => `#[schemars(extend("x-mcp-header" = "${name}"))]`;
const pattern = (before, after) => field(`#[schemars(pattern(r"«${before}→${after}»"))]`);
const argument = (parameter, options = "") => `#[webmcp_tool(${options})] pub fn go(/** A. */ ${parameter}) {}`;
const choosing = (source, parameter) =>
  `fn list(${source}) -> Vec<String> { vec![] } #[webmcp_tool] pub fn go(#[webmcp(choices = list)] ${parameter}) {}`;
const viewing = (view, hints = "") =>
  `const VIEW: View = View::new${view}; ${argument("a: u8", `view = VIEW, ${hints}`)}`;
const FLATTEN = "«#[serde(flatten)]→»";
const KIND = `@ #[serde(tag = "kind")] enum Kind { A, B }`;

const GENERATION = [
  [
    "name the type that it reads",
    field(`#[serde(deserialize_with = "split")] «→#[schemars(with = "String")]»`, "Vec<String>"),
  ],
  ["add `#[serde(default)]`, which", field(`#[serde(«→default,» deserialize_with = "same")]`, "Option<u8>")],
  ["`#[serde(default)]` to a field", field("#[schemars(skip)] «→#[serde(default)]»")],
  ["same name for serde and for schemars, or", `@ enum T { A, «#[schemars(rename = "C")]→» B }`],
  ["same name for serde and for schemars", field(`#[serde(default)] #[«schemars→serde»(rename = "b")]`)],
  ["`webmcp_tool::AsString` keys", `@ #[serde(tag = "kind")] enum T { A { a: Map<«u8→AsString<u8>», u8> } }`],
  ["a list of pairs", field("", "«Map<(u8, u8), u8>→Vec<((u8, u8), u8)>»")],
  ["named fields, as in", `@ #[serde(tag = "kind")] enum T { Text«(String)→ { text: String }», Nothing }`],
  ["a 64-bit integer", `@ #[serde(tag = "kind")] enum T { A { n: «u128→u64» } }`],
  ["or `webmcp_tool::AsString`, since", `@ #[serde(tag = "kind")] enum T { A { n: «u128→AsString<u128>» } }`],
  [
    "asks for more first",
    `@ #[serde(untagged)] enum T { «A { n: u8 }, B { n: u8, m: u8 }→B { n: u8, m: u8 }, A { n: u8 }» }`,
  ],
  [
    "give the enum a tag",
    `@ #[serde(«untagged→tag = "t", content = "c"»)] enum T { A(#[schemars(length(max = 8))] String), B(String) }`,
  ],
  [
    "limits with `#[serde(try_from",
    `@ #[serde(untagged)] enum T { A(#[schemars(length(max = 8))] «String→Short»), B(String) }
    @ #[serde(try_from = "String")] struct Short(String);
    impl TryFrom<String> for Short { type Error = u8; fn try_from(a: String) -> Result<Self, u8> { (a.len() <= 8).then_some(Self(a)).ok_or(0) } }`,
  ],
  [
    "refuse such a value with an error",
    `@ #[serde(«from→try_from» = "String")] struct T(String);
    «impl From<String> for T { fn from(a: String) -> Self { Self(a[..3].into()) } }→
    impl TryFrom<String> for T { type Error = u8; fn try_from(a: String) -> Result<Self, u8> { Ok(Self(a.get(..3).ok_or(0)?.into())) } }»`,
  ],
  ["put the inner value in a named field", `@ struct T { ${FLATTEN} next: Option<Box<T>> }`],
  ["put the inner value in a named field", `@ #[serde(untagged)] enum T { A(u8), B«(Box<T>)→ { inner: Box<T> }» }`],
  ["`schema_with` functions", schema("todo!()", plain)],
  ["write it as JSON Schema says", schema(json(`"maximum": "9"`), json(`"maximum": 9`))],
  ["write an object", schema(json(`"allOf": [1]`), json(`"allOf": [{}]`))],
  ["remove it, and check the rule in the tool or", schema(json(`"if": { "const": 3 }, "then": false`), json(""))],
  ["SchemaGenerator::subschema_for", schema(`json_schema!({ "$ref": "#/$defs/Nothing" })`, plain)],
  [
    "state the rule once",
    schema(json(`"multipleOf": 0.3, "allOf": [{ "multipleOf": 0.7 }]`), json(`"multipleOf": 21`)),
  ],
  [
    "with a value within the limits",
    `${field(`#[serde(default«→ = "one"»)] #[schemars(range(min = 1))]`, "u8")} fn one() -> u8 { 1 }`,
  ],
  ["or take an `Option`", field("#[serde(default)] #[schemars(range(min = 1))]", "«u8→Option<u8>»")],
  [
    "derive `Serialize` for its type",
    `${field("#[serde(default)]", "Size")} «→#[derive(Serialize)]» @ struct Size(#[schemars(range(min = 1))] u8);
    impl Default for Size { fn default() -> Self { Self(std::hint::black_box(2_u8).pow(2)) } }`,
  ],
  ["use a plainer pattern", pattern("^(?!admin)[a-z]+$", "^[a-z]+$")],
  ["write `[Aa]` in place of", pattern("(?i)a", "[Aa]")],
  ["in place of `(?P<name>..)`", pattern("(?P<name>a)", "(a)")],
  ["as a JavaScript regular expression", pattern(r`\Aa\z`, "^a$")],
  ["limit it with `length(max", field(`#[schemars(«pattern("^a{1,5000}$")→pattern("^a+$"), length(max = 5000)»)]`)],
  ["on the string, number or list", field("#[schemars(«inner(range(max = 9))→length(max = 9)»)]", "Vec<String>")],
  ["write the value as a literal", field("#[schemars(length(max = «size_of::<u64>()→8»))]", "Map<String, u8>")],
  [
    "on a newtype around the map",
    `macro_rules! declare { ($name:ident, $p:pat) => { @ struct $name { «#[schemars(length(max = 1))] n: Map<String, u8>→n: Few» } } }
    declare!(T, Some(_));
    @ struct Few(#[schemars(length(max = 1))] Map<String, u8>);`,
  ],
  ["remove the alias", `@ struct T { «#[serde(alias = "b")]→» a: u8, b: u8 }`],
  [
    "rename one, or",
    `@ struct T { #[serde(flatten)] a: A, #[serde(flatten)] b: B } @ struct A { id: u8 } @ struct B { «id→key»: u8 }`,
  ],
  ["from one of them", `${KIND} @ struct T { ${FLATTEN} kind: Kind, #[serde(flatten)] rest: Map<String, String> }`],
  [
    "from one of them",
    `${KIND} @ struct T { #[serde(flatten)] a: Option<A> } @ struct A { n: u8, ${FLATTEN} kind: Option<Kind> }`,
  ],
  [
    "from one of them",
    `${many(2, (n) => `@ #[serde(tag = "t${n}")] enum E${n} { ${many(17, (v) => `V${v} { f${n}_${v}: u8 },`)} }`)}
    @ struct T { #[serde(flatten)] a: E0, ${FLATTEN} b: E1 }`,
  ],
  ["or remove `#[serde(flatten)]`", field(`${FLATTEN} #[schemars(length(max = 1))]`, "Map<String, u8>")],
  [
    "remove `#[serde(deny_unknown_fields)]`",
    `${KIND} @ «#[serde(deny_unknown_fields)]→» struct T { #[serde(flatten)] kind: Kind }`,
  ],
  ["take the enum as a named argument", `${KIND} ${argument(`${FLATTEN} kind: Kind`)}`],
  [
    "move the limit to the type that is read",
    `@ #[serde(from = "Read")] struct T { «#[schemars(range(max = 9))]→» a: u8 } @ struct Read { «→#[schemars(range(max = 9))]» b: u8 }
    impl From<Read> for T { fn from(read: Read) -> Self { Self { a: read.b } } }`,
  ],
  [
    "take an `Option`, or check",
    `#[serde_with::serde_as] ${field(`«#[serde_as(as = "serde_with::DefaultOnNull")]→» #[schemars(range(min = 1))]`, "«u8→Option<u8>»")}`,
  ],
  ["remove it, and check the rule in the tool", argument("«#[validate(custom(function = odd))]→» a: u8")],
  [
    "allow(unenforced_rule)",
    `${field("#[validate(custom(function = odd))]", "u8")} ${argument("a: T", "«→allow(unenforced_rule)»")}`,
  ],
  ["use ASCII letters, digits and `-`", field(header("My« →-»Region"))],
  ["change the argument's type", field(header("Ratio"), "«f64→u8»")],
  ["put it on an argument", `${field(header("Region"))} ${argument("a: «Vec<T>→T»")}`],
  ["a header of its own", argument(`${header("A")} a: u8, ${header("«A→B»")} b: u8`)],
  ["write it as in `meta =", argument("a: u8", `meta = r#"«[]→{"example.com/cost": 3}»"#`)],
  ["a reference to the toolset's state", choosing("_: &«String→u8»", "a: String")],
  [
    "make it an `Option`, and choose",
    `fn one() -> String { "a".into() } ${choosing("_: &u8", `«#[serde(default = "one")] a: String→a: Option<String>»`)}`,
  ],
  ["make it a `String`", choosing("_: &u8", "a: «u8→String»")],
  ["give the enum a `#[serde(tag)]`", `@ #[serde(«untagged→tag = "kind"»)] enum T { A { a: Bytes }, B { a: String } }`],
  ["write `View::new(include_str!(", viewing(`(«"view.html"→include_str!("view.html")»)`)],
  ["write it as in `.meta(", viewing(`("<p>").meta(r#"«[]→{"example.com/key": 3}»"#)`)],
  ["give the view `.script(", viewing(`(«"<script src=view.js></script>")→"<p>").script(include_str!("view.js"))»`)],
  ["bundle the script", viewing(`("<script type=module>«import './view.js';→document.title = 'A';»</script>")`)],
  ["in a `<style>` element", viewing(`("«<link rel=stylesheet href=view.css>→<style>p { margin: 0 }</style>»")`)],
];

const nested = (depth) =>
  `@ struct T { a: L1 } ${many(depth - 2, (n) => `@ struct L${n + 1} { a: L${n + 2} }`)} @ struct L${depth - 1} { a: u8 }`;
// rustc takes too long over derives of this size.
const large = (keywords, type) =>
  `fn own(_: &mut SchemaGenerator) -> Schema { json_schema!({ ${keywords} }) }
  ${argument(`«#[schemars(schema_with = "own")] a: ${type}→a: String»`)}`;

const STRICT = [
  [
    "each with a key and a value",
    `${field("", "«Map<String, u8>→Vec<Entry>»")} @ struct Entry { key: String, value: u8 }`,
  ],
  ["in place of `serde_json::Value`", field("", "«serde_json::Value→u8»")],
  ["a struct with named fields", "@ struct T«(u8, String);→ { a: u8, b: String }»"],
  ["remove the field", "@ struct T { a: u8, «b: Vec<Never>→» } @ enum Never {}"],
  ["`Keep`, `Clear` and `Set(T)`", `@ enum T { Keep, Clear, Set(u8) } ${argument("a: «Option<Option<u8>>→T»")}`],
  ["take flatter types", `«${nested(10)}→${nested(9)}»`],
  [
    "in place of the largest enum",
    large(`"type": "string", "enum": (0..1001).map(|n| n.to_string()).collect::<Vec<_>>()`, "String"),
  ],
  [
    "split the tool",
    large(`"type": "object", "properties": { ("a".repeat(120_000)): { "type": "null" } }`, "Map<String, ()>"),
  ],
];

const LINTS = [
  ["a shorter `name =", `#[webmcp_tool(«→name = "short"»)] pub fn go_${long(30)}() {}`],
  ["of at most 64 letters", argument("a: u8", `name = "go«.→_»on"`)],
  ["a shorter `description =", `#[doc = "${long(501)}"] ${argument("a: u8", `«→description = "Short."»`)}`],
  ["comment on the parameter", "#[webmcp_tool] pub fn go(«→/** A. */» a: u8) {}"],
  ["or on its type", "«→/** A. */» @ struct T { a: u8 } #[webmcp_tool] pub fn go(a: T) {}"],
  ["rename it, or add", argument(`«→#[serde(rename = "a")]» ${long(31)}: u8`)],
  ["with at most 64 ASCII", argument(`«→#[serde(rename = "size")]» größe: u8`)],
  ["shorten its doc comment", `@ enum T { /** «${long(151)}→A.» */ A }`],
  [
    "return less at a time",
    `#[derive(Serialize, JsonSchema)] pub struct T(#[schemars(length(max = «1501→1500»))] String); #[webmcp_tool] pub fn go() -> T { todo!() }`,
  ],
  ["shorten the doc comments", `@ struct T { ${many(40, (n) => `/** «${long(140)}→A.» */ a${n}: u8,`)} }`],
  ["refer to each other by id", "@ struct Node { id: u8, children: Vec<«Node→u8»> } type T = Vec<Node>;"],
  [
    "a map of one type",
    `${field("", "«serde_json::Value→Map<String, u8>»")} ${argument("a: T", "allow(map_argument, union_argument)")}`,
  ],
  [
    "a struct with named fields",
    `@ struct T«(u8, String);→ { a: u8, b: String }» ${argument("a: T", "allow(union_argument)")}`,
  ],
  ["a number with a `range`", schema(json(`"enum": [1, 2]`), json(`"minimum": 1, "maximum": 2`))],
  ["as in `[A-Za-zÀ-ÿ]`", pattern(r`^\p{L}+$`, "^[A-Za-zÀ-ÿ]+$")],
  ["leave groups unnamed", pattern(r`^(?<year>\d{4})$`, r`^(\d{4})$`)],
  [
    "naming an untagged enum",
    `@ #[serde(untagged)] enum Forms { One(u8), Many(Vec<u8>) }
    fn lenient<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<u8>, D::Error> { Forms::deserialize(json).map(|_| vec![]) }
    ${argument(`#[serde(deserialize_with = "lenient")] «→#[schemars(with = "Forms")]» a: Vec<u8>`, "allow(union_argument)")}`,
  ],
  ["a unit enum beside optional", `@ enum T { A, B«(u8)→» } ${argument("a: T«→, /** B. */ b: Option<u8>»")}`],
  [
    "each hold a key and a value",
    `${field("", "«Map<String, u8>→Vec<Entry>»")} @ struct Entry { key: String, value: u8 }`,
  ],
];

const HINTS = "read_only, destructive = false, open_world = false";
const APP_LINTS = [
  ["as in `open_world = false`", viewing(`("<p>").domain("a.example")`, `«→${HINTS}»`)],
  ["give its view a `.domain(", viewing(`("<p>")«→.domain("b.example")»`, HINTS)],
];

const PRELUDE = `#![allow(warnings)]
use std::collections::BTreeMap as Map;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use webmcp_tool::{AsString, Bytes, View, toolset, webmcp_tool};

fn same<'de, D: Deserializer<'de>, T: Deserialize<'de>>(json: D) -> Result<T, D::Error> { T::deserialize(json) }
fn split<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> { Ok(vec![String::deserialize(json)?]) }
`;

const dependencies = { serde_json: `"1"`, serde_with: `{ version = "3", features = ["schemars_1"] }` };
const app = project({ dependencies, files: { "src/view.html": "<p>", "src/view.js": "document.title = 'A';" } });

/** Writes the crate in one of its two forms. Each case is on a line of its own. */
function write(cases, form, settings = "") {
  const tools = [];
  const modules = cases.map(([, written], index) => {
    const code = (/fn go/.test(written) ? written : `${written} ${argument("value: T")}`)
      .replace(/«([^→]*)→([^»]*)»/g, (_, ...forms) => forms[form])
      .replaceAll("@", "#[derive(Deserialize, JsonSchema)]")
      .replace("#[webmcp_tool", "/** A tool. */ $&")
      .replace(/fn go\w*/, (start) => start + index);
    tools.push(`m${index}::${/fn (go\w*)/.exec(code)[1]}`);
    return `mod m${index} { use super::*; ${code.replaceAll("\n", " ")} }\n`;
  });
  app.write("src/lib.rs", `${PRELUDE}${modules.join("")}toolset!(pub Tools: u8 { ${tools} });`);
  app.write("Cargo.toml", manifest({ name: app.name, dependencies, extra: `[package.metadata.webmcp]\n${settings}` }));
}

/** `output` has reports that each end in a place and a fix. A case is known by its line. */
function assertSuggests(cases, output) {
  const first = PRELUDE.split("\n").length;
  const reports = [...output.matchAll(/--> src.lib\.rs:(\d+)\n +help: (.*)/g)];
  const isSuggested = ([words], index) =>
    reports.some(([, line, fix]) => line - first === index && fix.includes(words));
  const missed = cases.filter((it, index) => !isSuggested(it, index));
  assert.ok(missed.length === 0, `Not suggested for:\n${missed.join("\n")}\n${output}`);
}

async function failure(...args) {
  const { status, stdout, stderr } = await app.webmcp(args, { allowFailure: true });
  assert.equal(status, 1, stderr);
  return stdout + stderr;
}

const assertBuilds = async () => assert.doesNotMatch((await app.webmcp(["build"])).stderr, /warning/);

test("what stops generation, or is warned of", async () => {
  write(GENERATION, 0);
  assertSuggests(GENERATION, await failure("build"));
  write(GENERATION, 1);
  await assertBuilds();
});

test("what OpenAI's strict mode cannot take", async () => {
  write(STRICT, 0, "openai-strict = true");
  assertSuggests(STRICT, await failure("build"));
  assertSuggests(STRICT, (await failure("lint")).replace(/^warning.*\n.*\n.*/gm, ""));
  write(STRICT, 1, "openai-strict = true");
  await assertBuilds();
});

test("the lints", async () => {
  const lint = ["lint", "--warn", "union_argument,map_argument,missing_app_domain", "--deny", "warnings"];
  for (const cases of [LINTS, APP_LINTS]) {
    write(cases, 0);
    assertSuggests(cases, await failure(...lint));
    write(cases, 1);
    await app.webmcp(lint);
    await assertBuilds();
  }
});

test("lint and the strict profile object to just the patterns that Python's re does not compile", async () => {
  const refused = r`^\p{L}+$ [\P{Lu}a] (?<year>a) \u{1F980} [\uD83E\uDD80-\uD83E\uDD90] \cJ a[] a[^]`.split(" ");
  const taken = r`^\\p\{L\}$ [(?<]a> (?:a)\b \u00e9\x41 [\w-.] [🦀-🦐] \[\] a{,3}\/`.split(" ");
  const patterns = [...refused, ...taken];
  write(
    patterns.map((it) => ["", argument(`#[schemars(pattern(r"${it}"))] a: String`)]),
    0,
    "openai-strict = true",
  );
  await app.webmcp(["generate"]);
  const { findings } = JSON.parse((await app.webmcp(["lint", "--json"])).stdout);
  const read = (file) => JSON.parse(app.read(`webmcp/${file}`)).tools.map((it) => it.inputSchema.properties.a);
  const [usual, strict] = [read("webmcp.json"), read("webmcp.openai.json")];
  const script = `import re, sys
for pattern in sys.argv[1:]:
    try: print(bool(re.compile(pattern)))
    except re.error: print(False)`;
  const verdicts = (await run("python3", ["-c", script, ...usual.map((it) => it.pattern)])).stdout.split(/\s+/);
  for (const [index, source] of patterns.entries()) {
    const { pattern, description } = strict[index];
    const isLinted = findings.some(({ lint, tool }) => lint === "unportable_pattern" && tool === `go${index}`);
    const isMoved = !pattern && description.endsWith(`It must match ${usual[index].pattern}`);
    const expected = refused.includes(source);
    assert.deepEqual([verdicts[index] === "False", isLinted, isMoved], [expected, expected, expected], source);
  }
});
