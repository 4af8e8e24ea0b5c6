// Packages that cannot be built, and what the CLI tells their authors.

import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { delimiter } from "node:path";
import { test } from "node:test";
import { webmcp } from "../support/cli.mjs";
import { evaluate, folder, manifest, project } from "../support/project.mjs";

const hello = `
/// Greets the world.
#[webmcp_tool::webmcp_tool]
pub fn hello() -> String { println!("noise"); "Hello".into() }
`;
const toolset = "webmcp_tool::toolset!(pub Hello { hello });";

async function failure(app, args, env) {
  const { status, stderr } = await app.webmcp(args, { env, allowFailure: true });
  assert.equal(status, 1, stderr);
  assert.equal(existsSync(app.path("webmcp")), false);
  return stderr;
}

test("outside a package, it points to init", async () => {
  const { status, stderr } = await webmcp(["build"], { cwd: folder(), allowFailure: true });
  assert.equal(status, 1);
  assert.match(stderr, /could not find `Cargo\.toml`[^]*cargo webmcp init/);
});

test("a package without the binary that is asked for, or without the dependency", async () => {
  const app = project({ files: { "src/lib.rs": "" } });
  assert.match(await failure(app, ["build", "--bin", "server"]), /has no binary[^]*leave out `--bin`/);
  app.write("Cargo.toml", app.read("Cargo.toml").replace(/^webmcp-tool.*$/m, ""));
  assert.match(await failure(app, ["build"]), /does not depend on webmcp-tool[^]*cargo webmcp init/);
});

test("a library with no toolset, two of one name, or an import that no page has", async () => {
  const app = project({ files: { "src/lib.rs": hello } });
  assert.match(await failure(app, ["build"]), /has no toolset[^]*toolset!\(pub/);

  app.write("src/lib.rs", `pub mod a { ${hello} ${toolset} }\npub mod b { ${hello} ${toolset} }`);
  assert.match(await failure(app, ["build"]), /two toolsets are named `Hello`\n.*lib\.rs:5\n.*lib\.rs:10/);

  const foreign = `#[link(wasm_import_module = "env")] unsafe extern "C" { safe fn now(); }`;
  app.write("src/lib.rs", foreign + hello.replace(`println!("noise")`, "now()") + toolset);
  assert.match(await failure(app, ["build"]), /imports `env\.now`, which no page provides/);
});

test("a dependency that is not for wasm is named, and both remedies work", async () => {
  const bare = (name, dependencies = "") =>
    `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2024"\n[dependencies]\n${dependencies}`;
  const dependency = `db = { path = "database", package = "database" }`;
  const app = project({
    dependencies: dependency,
    files: {
      "src/lib.rs": hello + toolset,
      "database/Cargo.toml": bare("database", `sockets = { path = "../sockets" }`),
      "database/src/lib.rs": "",
      "sockets/Cargo.toml": bare("sockets"),
      "sockets/src/lib.rs": `#[cfg(target_family = "wasm")] compile_error!("no sockets here");`,
    },
  });
  const message = await failure(app, ["build"]);
  assert.match(message, /no sockets here[^]*`sockets` does not compile to wasm.*move `db` in Cargo\.toml/);
  assert.match(message, /generate --native/);

  await app.webmcp(["generate", "--native"]);
  await app.webmcp(["generate", "--native", "--check"]);
  const offered = await evaluate(
    app.path("webmcp"),
    "[bindings.Hello.definitions.hello.name, typeof bindings.Hello.remote]",
  );
  assert.deepEqual(offered, ["hello", "function"]);
  assert.match(app.read("webmcp/webmcp.d.ts"), /RemoteToolset/);

  const [table] = message.match(/\[target\..*\]/);
  app.write("Cargo.toml", manifest({ name: app.name, extra: `${table}\n${dependency}` }));
  await app.webmcp(["build"]);
  assert.equal(await evaluate(app.path("webmcp"), "bindings.Hello.wasm().tools.hello()"), "Hello");
});

test(
  "a missing wasm target is added with rustup, unless cargo is offline",
  { skip: process.platform === "win32" && "the mocks are shell scripts" },
  async () => {
    const app = project({
      files: {
        "src/lib.rs": "",
        "mocks/rustc": "#!/bin/sh\necho /no/such/folder",
        "mocks/rustup": `#!/bin/sh\necho "mock rustup $*" >&2; exit 1`,
      },
    });
    for (const mock of ["rustc", "rustup"]) chmodSync(app.path(`mocks/${mock}`), 0o755);
    const env = {
      CARGO_NET_OFFLINE: "false",
      CARGO_TARGET_DIR: app.path("target"),
      RUSTC: app.path("mocks/rustc"),
      PATH: app.path("mocks") + delimiter + process.env.PATH,
    };
    assert.match(
      await failure(app, ["build"], env),
      /Installing the target.*\nmock rustup target add wasm32-unknown-unknown\n/,
    );
    assert.match(
      await failure(app, ["build", "--offline"], env),
      /^error: .*cargo is offline[^]*`rustup target add wasm32/,
    );
  },
);

const faulty = `use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use webmcp_tool::{toolset, webmcp_tool};

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Endless { #[serde(flatten)] pub next: Option<Box<Endless2>> }
#[derive(Deserialize, JsonSchema)]
pub struct Endless2 { #[schemars(schema_with = "endless")] pub next: u8 }
fn endless(generator: &mut SchemaGenerator) -> Schema { Endless::json_schema(generator) }

/// Overflows the stack.
#[webmcp_tool]
pub fn descend(_tree: Endless) {}

fn unwritten(_: &mut SchemaGenerator) -> Schema { println!("noise"); panic!("not written yet") }

/// Panics.
#[webmcp_tool]
pub fn explode(#[schemars(schema_with = "unwritten")] _fuse: u8) {}

fn quoted<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
}

/// Advertises a number and reads a string.
#[webmcp_tool]
pub fn count(#[serde(deserialize_with = "quoted")] amount: u32) -> u32 { amount }

/// Is fine.
#[webmcp_tool]
pub fn sound() {}

toolset!(pub Faulty { descend, explode, count, sound });
toolset!(pub Again { count });
`;

for (const args of [["build"], ["generate", "--native"]]) {
  test(`${args.join(" ")} reports every tool whose schema fails, with its place and a fix`, async () => {
    const message = await failure(project({ files: { "src/lib.rs": faulty } }), args);
    const report = (opening, line) => new RegExp(`error: tool ${opening}.*\\n +--> src.lib\\.rs:${line}\\n +help: \\w`);
    assert.match(message, report("`descend`: schemars overflowed the stack", 14));
    assert.match(message, report("`explode`: .*not written yet", 20));
    assert.match(message, report("`count`, at `amount`", 28));
    assert.match(message, /due to 3 previous errors/);
  });
}

test("a tool whose output crashes leaves the tools that share its input's types alone", async () => {
  const ring = Array.from(
    { length: 10 },
    (_, at) => `#[derive(Deserialize, JsonSchema)] pub struct Link${at} { pub next: Vec<Link${(at + 1) % 10}> }`,
  );
  const source = `${faulty.replace(/^toolset!.*$/gm, "")}${ring.join("\n")}
    #[derive(serde::Serialize, JsonSchema)]
    pub struct Fuse { #[schemars(schema_with = "unwritten")] pub length: u8 }
    /// Panics only for its output.
    #[webmcp_tool]
    pub fn first(_link: Link0) -> Fuse { Fuse { length: 1 } }
    /// Is fine.
    #[webmcp_tool]
    pub fn second(_link: Link5) {}
    toolset!(pub Linked { first, second });`;
  const message = await failure(project({ files: { "src/lib.rs": source } }), ["generate"]);
  assert.match(message, /tool `first`: .*not written yet/);
  assert.match(message, /due to 1 previous error/);
});
