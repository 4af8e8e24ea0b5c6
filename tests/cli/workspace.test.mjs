// Finding the package and building it the way cargo would.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { run, targetDir, webmcp } from "../support/cli.mjs";
import { evaluate, folder, manifest, project, runtimePath, uniqueName } from "../support/project.mjs";

const [tools, other] = [uniqueName(), uniqueName()];
const workspace = (...members) => `[workspace]\nresolver = "3"\nmembers = ${JSON.stringify(members)}\n`;

const app = project({
  files: {
    "Cargo.toml": workspace("my tools", "server"),
    "my tools/Cargo.toml": manifest({
      name: tools,
      dependencies: `wt = { package = "webmcp-tool", path = ${runtimePath} }`,
      extra: `[lib]\ncrate-type = ["cdylib", "rlib"]\n[features]\nadmin = []\n[package.metadata.webmcp]\nout-dir = "../site/生成"`,
    }),
    "my tools/src/lib.rs": `
      /// Answers.
      #[wt::webmcp_tool]
      pub fn answer() -> u8 { 42 }

      /// Forgets.
      #[cfg(feature = "admin")]
      #[wt::webmcp_tool(crate = wt)]
      pub fn forget() {}

      wt::toolset!(pub Oracle { answer, #[cfg(feature = "admin")] forget });`,
    "server/Cargo.toml": `[package]\nname = "server"\nversion = "0.1.0"\nedition = "2024"`,
    "server/src/main.rs": "fn main() {}",
    "other/Cargo.toml": manifest({ name: other }),
    "other/src/lib.rs": "",
  },
});
const listed = () => JSON.parse(app.read("site/生成/webmcp.json")).tools.map(({ name }) => name);

test("in a virtual workspace, the one package with tools is built, under any name for the runtime", async () => {
  await app.webmcp(["build"]);
  assert.equal(await evaluate(app.path("site/生成"), "bindings.Oracle.wasm().tools.answer()"), 42);
  assert.deepEqual(listed(), ["answer"]);
  assert.equal(existsSync(app.path("target")), false);
});

test("it is found from a subfolder and by --manifest-path, and --out-dir is relative to here", async () => {
  await app.webmcp(["generate", "--check"], { cwd: app.path("my tools/src") });
  const elsewhere = folder();
  const args = ["--manifest-path", app.path("my tools/Cargo.toml"), "--target-dir", targetDir, "--out-dir", "out"];
  await app.webmcp(["build", ...args], { cwd: elsewhere, env: { CARGO_TARGET_DIR: app.path("unused") } });
  assert.equal(await evaluate(`${elsewhere}/out`, "bindings.Oracle.wasm().tools.answer()"), 42);
  assert.equal(existsSync(app.path("unused")), false);
});

test("--quiet prints nothing, and colour follows --color and CARGO_TERM_COLOR", async () => {
  assert.deepEqual(await app.webmcp(["build", "--quiet"]), { status: 0, stdout: "", stderr: "" });
  const env = { CARGO_TERM_COLOR: "always" };
  const isColoured = ({ stdout, stderr }) => (stdout + stderr).includes("\x1b[");
  assert.equal(isColoured(await app.webmcp(["build"], { env })), true);
  assert.equal(isColoured(await app.webmcp(["build", "--color", "never"], { env })), false);
  assert.equal(isColoured(await app.webmcp(["build", "--color", "auto"])), false);
});

test("a build for the host leaves the user's own build fresh", async () => {
  const own = () => run("cargo", ["build", "-p", tools], { cwd: app.dir, env: app.env });
  await own();
  await app.webmcp(["generate", "--native", "--out-dir", "native"]);
  assert.doesNotMatch((await own()).stderr, /Compiling/);
});

test("among several packages, --package chooses, and features reach it", async () => {
  app.write("Cargo.toml", workspace("my tools", "server", "other"));
  const { stderr } = await app.webmcp(["build"], { allowFailure: true });
  assert.match(stderr, new RegExp(`name one with \`--package\`: \`${tools}\`, \`${other}\``));

  const locked = await app.webmcp(["build", "-p", tools, "--locked"], { allowFailure: true });
  assert.match(locked.stderr, /--locked was passed/);

  await app.webmcp(["build", "-p", tools, "--features", "admin"]);
  assert.deepEqual(listed(), ["answer", "forget"]);
});

test("every command's help has examples", async () => {
  for (const command of [[], ["init"], ["build"], ["generate"], ["dev"], ["lint"], ["diff"]]) {
    const { stdout } = await webmcp([...command, "--help"]);
    assert.match(stdout, /Examples:[^]*cargo webmcp/, `${command}`);
  }
});
