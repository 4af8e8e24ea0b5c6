// Each remedy for a package, a setting or a file is followed here, after which the command succeeds.
// fixes.test.mjs does the same for types, and faults.test.mjs for what the system refuses.

import assert from "node:assert/strict";
import { appendFileSync, chmodSync, renameSync, rmSync } from "node:fs";
import { test } from "node:test";
import { root } from "../support/cli.mjs";
import { dev } from "../support/dev.mjs";
import { evaluate, manifest, project, uniqueName } from "../support/project.mjs";

const tool = (signature = "()", body = "") => `
/// A tool.
#[webmcp_tool::webmcp_tool]
pub fn go${signature} { ${body} }
`;
const toolset = "webmcp_tool::toolset!(pub Tools { go });\n";
const sound = tool() + toolset;
const settings = (lines) => `[package.metadata.webmcp]\n${lines}`;

/** A crate, with the steps of following advice. */
function crate(options = {}) {
  const app = project({ ...options, files: { "src/lib.rs": sound, ...options.files } });
  const words = (command) => command.split(" ");
  return {
    ...app,
    configure: (extra) => app.write("Cargo.toml", manifest({ ...options, name: app.name, extra })),
    append: (file, text) => appendFileSync(app.path(file), text),
    edit: (file, from, to) => app.write(file, app.read(file).replace(from, to)),
    remove: (file) => rmSync(app.path(file), { recursive: true }),
    succeeds: async (command, env) => (await app.webmcp(words(command), { env })).stderr,
    /** Resolves with the groups of `advice`. */
    async fails(command, advice, env) {
      const { status, stderr } = await app.webmcp(words(command), { env, allowFailure: true });
      assert.equal(status, 1, stderr);
      assert.match(stderr, advice);
      return advice.exec(stderr).slice(1);
    },
  };
}

test("finding the package", async () => {
  const app = crate();
  const [first, second] = [uniqueName(), uniqueName()];
  app.remove("src");
  app.remove("Cargo.toml");
  const [init] = await app.fails("build", /help: `cargo webmcp (init)` makes a project/);
  await app.webmcp([init, "--name", first, "--runtime-path", root]);
  await app.succeeds("build");

  app.edit("Cargo.toml", /^webmcp-tool.*$/m, "");
  await app.succeeds(...(await app.fails("build", /help: run `cargo webmcp (init)` to add it/)));
  await app.fails("build --bin server", /help: leave out `--bin`/);
  await app.succeeds("build");

  app.write("Cargo.toml", `[workspace]\nresolver = "3"\nmembers = []\n`);
  const [make] = await app.fails("init", /help: make one with `cargo webmcp (.*)`/);
  await app.succeeds(`${make} --name ${first}`);
  await app.succeeds(`init other --name ${second}`);
  await app.fails("build -p nope", new RegExp(`help: its packages are .*\`${first}\``));
  await app.succeeds(`build -p ${await app.fails("build", /help: name one with `--package`: `(.*?)`/)}`);

  const plain = app.read("Cargo.toml");
  app.append("Cargo.toml", "\n[workspace.metadata.webmcp]\nreact = true\n");
  await app.fails(`build -p ${first}`, /help: move them to \[package\.metadata\.webmcp\] in the package/);
  app.write("Cargo.toml", plain);
  app.edit("tools/Cargo.toml", "static =", "react = true\n$&");
  await app.succeeds(`build -p ${first}`);
  assert.match(app.read("tools/webmcp/react.js"), /export/);
});

test("finding the toolset", async () => {
  const app = crate({ files: { "src/lib.rs": tool().replace("go", "say_hello") } });
  app.append("src/lib.rs", ...(await app.fails("build", /help: list your .* as in `(.*?)`/)));
  await app.succeeds("build");

  renameSync(app.path("src/lib.rs"), app.path("src/main.rs"));
  app.append("src/main.rs", "fn main() {}");
  const [, library] = /to run them in a page, move them to (.*)/.exec(await app.succeeds("build"));
  assert.deepEqual(await app.fails("package --debug", /help: move them to (.*)/), [library]);
  renameSync(app.path("src/main.rs"), app.path(library));
  app.configure(settings("native = true"));
  await app.fails("package --debug", /sets `native = true`\n\nhelp: remove it/);
  app.configure("");
  await app.succeeds("package --debug");
  assert.match(await app.succeeds("build"), /tools\.wasm is/);

  app.write("src/lib.rs", `pub mod a { ${sound} }\npub mod b { ${sound} }`);
  app.configure(settings(await app.fails("build", /help: rename one, or choose one with `(.*?)`/)));
  await app.succeeds("build");

  app.write("src/lib.rs", sound);
  app.configure(settings(`toolsets = ["Tool"]`));
  app.configure(settings(`toolsets = ["${await app.fails("build", /help: the toolsets are `(.*)`/)}"]`));
  await app.succeeds("build");

  const twins = `${sound}\npub mod b { ${tool("(_n: u8)")} ${toolset.replace("Tools", "Others")} }`;
  app.configure("");
  app.write("src/lib.rs", twins);
  assert.match(await app.succeeds("build"), /give one `#\[webmcp_tool\(name = "\.\."\)\]`/);
  app.edit("src/lib.rs", "webmcp_tool]", `webmcp_tool(name = "go_on")]`);
  assert.doesNotMatch(await app.succeeds("build"), /warning/);
});

test("settings and files", async () => {
  const app = crate();
  app.configure("[package.metadata.web-mcp]");
  app.configure(...(await app.fails("generate", /should be (\[.*\])/)));
  await app.succeeds(`lint -A ${await app.fails("lint -A long_nmae", /help: did you mean `(.*)`/)}`);
  await app.succeeds(`lint -A ${await app.fails("lint -A brevity", /help: the lints are `(.*?)`/)}`);

  await app.fails("dev --static site", /help: `--static`, or `static` in .* names the folder of your index\.html/);
  app.write("web/index.html", "");
  await (await dev(["--static", "web", "--out-dir", "served"], { cwd: app.dir, env: app.env })).stop();

  const stale = /help: run `cargo webmcp (.*?)`, with the same options/;
  await app.succeeds(...(await app.fails("generate --check --native", stale)));
  await app.succeeds("generate --check --native");
  await app.succeeds(...(await app.fails("generate --check", stale)));
  await app.succeeds("generate --check");
  await app.succeeds("build");
  app.edit("src/lib.rs", "A tool", "The tool");
  await app.succeeds(...(await app.fails("generate --check", stale)));
  await app.succeeds("generate --check");
  assert.equal(await evaluate(app.path("webmcp"), "bindings.Tools.wasm().tools.go()"), null);

  app.write("webmcp/load.js", "// Mine.");
  await app.fails("build", /help: move or delete what is in the way, or choose another folder with `--out-dir`/);
  await app.succeeds("build --out-dir elsewhere");
  renameSync(app.path("webmcp/load.js"), app.path("webmcp/mine.js"));
  app.write("webmcp/webmcp.names.json", "<<<<<<< HEAD");
  await app.fails("build", /help: restore it, or delete it/);
  app.remove("webmcp/webmcp.names.json");
  app.write("webmcp/package.json", "{}");
  app.write("webmcp/package.json", `{ ${/Node needs `(.*)` in/.exec(await app.succeeds("build"))[1]} }`);
  assert.doesNotMatch(await app.succeeds("build"), /warning/);

  const text = app.read("webmcp/webmcp.json");
  app.write("old.json", Buffer.from(`\uFEFF${text}`, "utf16le"));
  await app.fails("diff old.json", /help: save it as UTF-8/);
  await app.fails("diff webmcp/package.json", /help: give the webmcp\.json that `cargo webmcp generate` wrote/);
  app.write("old.json", `\uFEFF${text}`);
  await app.succeeds("diff old.json");
});

test("code and imports that are not for the page", async () => {
  const app = crate({ dependencies: `wasm-bindgen = "0.2"` });
  const unix = "pub use std::os::unix::net::UnixStream;\n";
  app.write("src/lib.rs", unix + sound);
  const [attribute] = await app.fails("build", /help: if that code is not for the page, put `(.*)` on it/);
  app.write("src/lib.rs", attribute + unix + sound);
  await app.succeeds("build");

  const calling = tool("() -> f64", "now()") + toolset;
  app.write("src/lib.rs", `#[link(wasm_import_module = "env")] unsafe extern "C" { safe fn now() -> f64; }${calling}`);
  await app.fails("build", /help: .*import from JavaScript with #\[wasm_bindgen\]/);
  const bound = `#[wasm_bindgen::prelude::wasm_bindgen] extern "C" { #[wasm_bindgen(js_namespace = Date)] fn now() -> f64; }`;
  app.write("src/lib.rs", bound + calling);
  await app.succeeds("build");
});

test("a plain mistake in a dependency of your own gets no advice about wasm", async () => {
  const words = `[package]\nname = "words"\nversion = "0.1.0"\nedition = "2024"`;
  const app = crate({
    dependencies: `words = { path = "words" }`,
    files: { "words/Cargo.toml": words, "words/src/lib.rs": `pub const A: u8 = "";` },
  });
  await app.fails("build", /error: could not build `.*` for wasm32-unknown-unknown\n$/);
});

test("randomness for uuid and for each version of getrandom", async () => {
  const app = crate({
    dependencies: { schemars: `{ version = "1", features = ["uuid1"] }` },
    extra: `[target.'cfg(target_family = "wasm")'.dependencies]`,
    files: {
      "dice/Cargo.toml": `[package]\nname = "dice"\nversion = "0.1.0"\nedition = "2024"\n[dependencies]\ngetrandom = "0.4"`,
      "dice/src/lib.rs": "",
    },
  });
  const advice =
    /help: \w+ has to be told.*\n\n {4}\[target\.'cfg\(target_family = "wasm"\)'\.dependencies\]\n {4}(.*\n)/;
  for (const dependency of [
    `getrandom = "0.2"`,
    `newer = { package = "getrandom", version = "0.3" }`,
    `dice = { path = "dice" }`,
    `uuid = { version = "1", features = ["serde", "v4"] }`,
  ]) {
    app.edit("Cargo.toml", "[dependencies]", `$&\n${dependency}`);
    app.append("Cargo.toml", ...(await app.fails("build", advice)));
  }
  app.write("src/lib.rs", tool("() -> uuid::Uuid", "uuid::Uuid::new_v4()") + toolset);
  await app.succeeds("build");
  assert.match(await evaluate(app.path("webmcp"), "bindings.Tools.wasm().tools.go()"), /^[\da-f-]{36}$/);
});

test("a type of the crate time", async () => {
  const taking = (attributes, plain = "") =>
    `#[derive(serde::Serialize, schemars::JsonSchema)] pub struct Day { ${plain} day: time::Date }` +
    tool(`(${attributes} at: time::OffsetDateTime) -> Day`, "Day { day: at.date() }") +
    toolset;
  const app = crate({ dependencies: `time = { version = "0.3", features = ["serde"] }` });
  app.write("src/lib.rs", taking(""));
  const advice = /help: schemars has no schemas.* feature `(.*?)`.*\n\n(.*\n.*)\n\nIts other types need only `(.*?)`/;
  const [feature, ...attributes] = await app.fails("build", advice);
  app.edit("Cargo.toml", `["serde"]`, `["${feature}"]`);
  app.write("src/lib.rs", taking(...attributes));
  await app.succeeds("build");
  const call = `bindings.Tools.wasm().tools.go({ at: "2026-03-01T12:30:00Z" })`;
  assert.deepEqual(await evaluate(app.path("webmcp"), call), { day: "2026-03-01" });
});

test("a derive of an older schemars", async () => {
  const point = "#[derive(serde::Deserialize, schemars::JsonSchema)] pub struct Point { pub x: u8 }";
  const app = crate({
    dependencies: `schemars = "0.8"`,
    files: { "src/lib.rs": point + tool("(_at: Point)") + toolset },
  });
  app.edit("Cargo.toml", /^schemars.*/m, ...(await app.fails("build", /help: .*an older one.*\n\n {4}(.*)/)));
  await app.succeeds("build");
});

test("static linking, also by way of an included configuration", async () => {
  const app = crate({
    files: {
      ".cargo/config.toml": `include = ["more/wasm.toml"]`,
      ".cargo/more/wasm.toml": `build.target = "wasm32-unknown-unknown"\nbuild.rustflags = ["-Ctarget-feature=+crt-static"]`,
    },
  });
  await app.fails(
    "generate --native -v",
    /"--target" "host-tuple"[^]*help: .*Remove `\+crt-static` from your rustflags/,
  );
  app.write(".cargo/more/wasm.toml", "");
  await app.succeeds("generate --native");
});

// These wrap rustc to give one crate a flag, since RUSTFLAGS would have every dependency compiled again.
const withShell = { skip: process.platform === "win32" && "the wrapper is a shell script" };

test("a binary that is linked statically", withShell, async () => {
  const wrap = `#!/bin/sh\ncase "$*" in *--crate-type=cdylib*) exec "$@" -Ctarget-feature=+crt-static;; esac\nexec "$@"`;
  const app = crate({ files: { wrap, "src/main.rs": `${sound} fn main() {}` } });
  app.remove("src/lib.rs");
  chmodSync(app.path("wrap"), 0o755);
  await app.fails("generate", /help: .*Remove `\+crt-static`/, { RUSTC_WRAPPER: app.path("wrap") });
  await app.succeeds("generate");
});

test("threads and exceptions", withShell, async () => {
  const app = crate({ files: { wrap: `#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec "$@" $FLAGS` } });
  chmodSync(app.path("wrap"), 0o755);
  const building = (flags, opening, statement) => {
    const schema = `fn own(_: &mut schemars::SchemaGenerator) -> schemars::Schema { ${statement}; true.into() }`;
    app.write("src/lib.rs", opening + schema + tool(`(#[schemars(schema_with = "own")] _n: u8)`) + toolset);
    return { RUSTC_WORKSPACE_WRAPPER: app.path("wrap"), FLAGS: flags };
  };
  const advice = (flag) => new RegExp(`help: build the tools without threads and exceptions: remove .*\`.?${flag}\``);
  const counting = "std::sync::atomic::AtomicU8::new(0).fetch_add(1, std::sync::atomic::Ordering::SeqCst)";
  const throwing = [
    `#![feature(asm_experimental_arch)] std::arch::global_asm!(".tagtype failure", "failure:");`,
    `unsafe { std::arch::asm!(".tagtype failure", "throw failure") }`,
  ];
  await app.fails("build", advice("exception-handling"), building("-Ctarget-feature=+exception-handling", ...throwing));
  await app.fails("build", advice("-shared-memory"), building("-Clink-arg=--shared-memory", "", counting));
  await app.fails("build", advice("-import-memory"), building("-Clink-arg=--import-memory", "", counting));
  await app.fails("build", advice("C panic=unwind"), building("-Cpanic=unwind", "", counting));
  await app.fails("build", advice("atomics"), building("-Ctarget-feature=+atomics", "", counting));
  await app.succeeds("build", building("", "", counting));
});
