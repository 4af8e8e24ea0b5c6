// Packages whose toolsets are in a binary.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { binary, run } from "../support/cli.mjs";
import { dev, eventually } from "../support/dev.mjs";
import { evaluate, manifest, project, uniqueName } from "../support/project.mjs";
import { tsc } from "../support/tsc.mjs";

const listed = (app, folder = "webmcp") => JSON.parse(app.read(`${folder}/webmcp.json`)).tools.map(({ name }) => name);

async function generated(app, ...args) {
  await app.webmcp(["generate", ...args]);
  return listed(app);
}

async function failure(app, ...args) {
  const { status, stdout, stderr } = await app.webmcp(args, { allowFailure: true });
  assert.equal(status, 1, stderr);
  return stdout + stderr;
}

/** A crate with one tool of this name. */
const offering = (tool) => `
/// Does nothing.
#[webmcp_tool::webmcp_tool]
fn ${tool}() {}
webmcp_tool::toolset!(Tools { ${tool} });
fn main() { let _ = Tools::new(); }
`;

const main = `#![forbid(unsafe_code)]
#![deny(warnings, dead_code)]

mod admin;

use webmcp_tool::{toolset, webmcp_tool};

/// Greets someone by name.
#[webmcp_tool(read_only)]
fn greet(name: String) -> String { format!("Hello, {name}!") }

toolset!(Greeter { greet });

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let _ = (Greeter::new(), admin::Admin::new(), admin::Secrets::new());
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/main ran"), "").unwrap();
}
`;

const server = project({
  dependencies: { tokio: `{ version = "1", features = ["macros", "rt"] }` },
  files: {
    "src/main.rs": main,
    "src/admin.rs": `
      /// Counts the users.
      #[webmcp_tool::webmcp_tool(read_only)]
      async fn count_users() -> u32 { tokio::task::yield_now().await; 3 }
      webmcp_tool::toolset!(pub(crate) Admin { count_users });

      /// Replaces the keys.
      #[webmcp_tool::webmcp_tool]
      fn rotate_keys() {}
      webmcp_tool::toolset! { #[webmcp(server_only)] pub(crate) Secrets { rotate_keys } }`,
    "package.json": `{ "type": "module" }`,
    "client.ts": `
      import { Greeter } from "./webmcp/webmcp.js";
      export const greeting: string = await Greeter.remote("/tools").tools.greet({ name: "Ada" });
      // @ts-expect-error: a name is a string
      await Greeter.remote("/tools").tools.greet({ name: 1 });
      // @ts-expect-error: there is no wasm
      Greeter.wasm();`,
  },
});

test("a server gets typed bindings with no flag, and its own build stays as it was", async () => {
  const build = () => run("cargo", ["build"], { cwd: server.dir, env: server.env });
  await build();
  const own = readFileSync(binary(server.name));

  const { stderr } = await server.webmcp(["generate"]);
  assert.doesNotMatch(stderr, /warning/);
  assert.deepEqual(listed(server), ["count_users", "greet"]);
  assert.deepEqual(await evaluate(server.path("webmcp"), "Object.keys(bindings)"), ["Admin", "Greeter", "ToolError"]);
  assert.deepEqual(await tsc(["client.ts"], { cwd: server.dir }), []);

  assert.ok(own.equals(readFileSync(binary(server.name))));
  assert.doesNotMatch((await build()).stderr, /Compiling/);
  assert.doesNotMatch((await server.webmcp(["generate", "--check"])).stderr, /Compiling/);
});

test("--check, diff and lint see an edit to main.rs", async (t) => {
  t.after(() => server.write("src/main.rs", main));
  server.write("old.json", server.read("webmcp/webmcp.json"));
  await server.webmcp(["diff", "old.json"]);

  server.write("src/main.rs", main.replace("name: String", "name: String, _title: String"));
  assert.match(await failure(server, "generate", "--check"), /title[^]*out of date/);
  assert.match(await failure(server, "diff", "old.json"), /greet[^]*title/);
  const { stdout, stderr } = await server.webmcp(["lint"]);
  assert.match(stdout + stderr, /title[^]*--> src.main\.rs:10/);
});

test("a compiler error is shown at its place", async (t) => {
  t.after(() => server.write("src/main.rs", main));
  server.write("src/main.rs", main.replace("-> String", "-> u8"));
  assert.match(await failure(server, "generate"), /error\[E0308\].*\n +--> src.main\.rs:10[^]*could not build/);
});

test("build writes the bindings, and says why there is no wasm", async () => {
  const { stderr } = await server.webmcp(["build", "--release", "--out-dir", "built"]);
  assert.match(stderr, /Skipping the wasm.*src\/lib\.rs\nwarning: `--release` has no effect/);
  assert.deepEqual(listed(server, "built"), ["count_users", "greet"]);
  assert.equal(existsSync(server.path("built/tools.wasm")), false);
});

test("dev keeps the bindings up to date", async (t) => {
  const session = await dev([], { cwd: server.dir, env: server.env });
  t.after(() => session.stop());
  server.write("src/main.rs", main.replaceAll("greet", "welcome"));
  await eventually("the new tool", () => {
    assert.doesNotMatch(session.log(), /^error/m);
    return listed(server).includes("welcome");
  });
});

test("init adds no library, which would hide the binary's toolsets", async () => {
  await server.webmcp(["init"]);
  assert.equal(existsSync(server.path("src/lib.rs")), false);
});

test("none of those ran main, which leaves a mark when it does run", async () => {
  assert.equal(existsSync(server.path("main ran")), false);
  await run(binary(server.name), []);
  assert.equal(existsSync(server.path("main ran")), true);
});

test("among several binaries, --bin, default-run and required-features choose", async () => {
  const app = project({ files: { "src/bin/api.rs": offering("serve"), "src/bin/db-admin.rs": offering("migrate") } });
  const choices = "pass `--bin api` or `--bin db-admin`";
  assert.match(await failure(app, "generate"), new RegExp(`which binary[^]*${choices}`));
  assert.match(await failure(app, "lint", "--bin", "apy"), new RegExp(`no binary \`apy\`[^]*${choices}`));
  assert.deepEqual(await generated(app, "--bin", "db-admin"), ["migrate"]);

  const plain = app.read("Cargo.toml");
  app.write("Cargo.toml", plain.replace("[package]", `[package]\ndefault-run = "api"`));
  assert.deepEqual(await generated(app), ["serve"]);

  const gated = `[[bin]]\nname = "db-admin"\nrequired-features = ["admin"]\n[features]\nadmin = []\nfull = ["admin"]\n`;
  app.write("Cargo.toml", plain + gated);
  assert.deepEqual(await generated(app, "--bin", "db-admin"), ["migrate"]);
  assert.deepEqual(await generated(app), ["serve"]);
  assert.match(await failure(app, "generate", "--features", "full"), /which binary/);
  assert.match(await failure(app, "generate", "--all-features"), /which binary/);

  app.write("Cargo.toml", `${plain}${gated}default = ["full"]\n`);
  assert.match(await failure(app, "generate"), /which binary/);
  assert.deepEqual(await generated(app, "--no-default-features"), ["serve"]);

  app.write("src/bin/api.rs", offering("serve").replace("(Tools", "(#[webmcp(server_only)] Tools"));
  const message = await failure(app, "generate", "--bin", "api");
  assert.match(message, /binary `api` of .* has no toolset[^]*`server_only`[^]*another binary, pass `--bin db-admin`/);
});

test("beside a library, the errors name --bin, and the binary can use that library", async () => {
  const name = uniqueName();
  const library = "pub type Count = u8;";
  const source = offering("tally").replace("tally()", `tally(_count: ${name.replaceAll("-", "_")}::Count)`);
  const app = project({ name, files: { "src/lib.rs": library, "src/main.rs": source } });
  const suggestion = `If the toolset is in a binary, pass \`--bin ${name}\``;
  assert.match(await failure(app, "generate"), new RegExp(`library of .* has no toolset[^]*${suggestion}`));

  app.write("src/lib.rs", `${library}\n#[cfg(not(target_family = "wasm"))] pub mod db {}\npub use db as store;`);
  assert.match(await failure(app, "generate"), new RegExp(`for wasm32[^]*${suggestion}`));
  assert.deepEqual(await generated(app, "--bin", name), ["tally"]);
});

test("in a workspace, the binary's package is found, and inherits and builds as usual", async () => {
  const [api, jobs] = [uniqueName(), uniqueName()];
  const workspace = (...members) =>
    `[workspace]\nresolver = "3"\nmembers = ${JSON.stringify(members)}\npackage.edition = "2024"\n`;
  const app = project({
    files: {
      "Cargo.toml": workspace("my api", "util"),
      "my api/Cargo.toml": manifest({ name: api, dependencies: `util = { path = "../util" }` }).replace(
        `edition = "2024"`,
        "edition.workspace = true",
      ),
      "my api/build.rs": `fn main() { println!("cargo::rustc-cfg=scripted"); }`,
      "my api/src/main.rs": `use util as _;\n#[cfg(not(scripted))] compile_error!("no script");${offering("serve")}`,
      "util/Cargo.toml": `[package]\nname = "util"\nversion = "0.1.0"\nedition = "2024"`,
      "util/src/lib.rs": "",
      "jobs/Cargo.toml": manifest({ name: jobs }),
      "jobs/src/main.rs": offering("enqueue"),
    },
  });
  assert.deepEqual(await generated(app, "--out-dir", "webmcp"), ["serve"]);

  app.write("Cargo.toml", workspace("my api", "util", "jobs"));
  assert.match(await failure(app, "generate"), new RegExp(`\`--package\`: \`${api}\`, \`${jobs}\``));
  assert.deepEqual(await generated(app, "--out-dir", "webmcp", "--bin", jobs), ["enqueue"]);
});

test("rustc's arguments may be too long for a command line", async () => {
  const script = `fn main() { println!("cargo::rustc-cfg=long=\\"{}\\"", "a".repeat(2 << 20)); }`;
  const app = project({ files: { "build.rs": script, "src/main.rs": offering("serve") } });
  assert.deepEqual(await generated(app), ["serve"]);
});

test(
  "a binary may have large thread-locals at fixed offsets, as jemalloc does",
  { skip: process.platform !== "linux" && "the limit is glibc's" },
  async () => {
    const app = project({
      files: {
        "cache.c": `static __thread char cache[8192]; char *thread_cache(void) { return cache; }`,
        "build.rs": `fn main() { println!("cargo::rustc-link-arg={}/cache.o", env!("CARGO_MANIFEST_DIR")); }`,
        "src/main.rs": `unsafe extern "C" { safe fn thread_cache() -> *mut u8; }
          ${offering("serve").replace("serve() {}", "serve() { thread_cache(); }")}`,
      },
    });
    await run("cc", ["-c", "-fPIC", "-ftls-model=initial-exec", "cache.c"], { cwd: app.dir });
    assert.deepEqual(await generated(app), ["serve"]);
  },
);
