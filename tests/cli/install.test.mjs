// The CLI as a user gets it: installed outside the checkout, from the packages and from git.

import assert from "node:assert/strict";
import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { exe, root, run, targetDir } from "../support/cli.mjs";
import { evaluate, folder, uniqueName } from "../support/project.mjs";

const crates = ["webmcp-tool-core", "webmcp-tool-macros", "webmcp-tool", "cargo-webmcp"];
const [, version] = readFileSync(join(root, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m);

// The dependencies are those already compiled for the workspace; what is made from them goes elsewhere.
const sharedBuild = () => ({
  CARGO_BUILD_BUILD_DIR: targetDir,
  CARGO_TARGET_DIR: folder(),
  CARGO_PROFILE_DEV_DEBUG: "false",
});

/** Installs, then does what the README says. Resolves with the new project's Cargo.toml. */
async function installAndUse(source) {
  const home = folder();
  await run("cargo", ["install", "--debug", "--root", home, ...source], { cwd: home, env: sharedBuild() });

  const dir = folder();
  const installed = (...args) =>
    run(join(home, "bin", `cargo-webmcp${exe}`), ["webmcp", ...args], { cwd: dir, env: sharedBuild() });
  await installed("init", "--name", uniqueName());
  copyFileSync(join(root, "Cargo.lock"), join(dir, "Cargo.lock"));
  await installed("build");
  assert.equal(
    await evaluate(join(dir, "webmcp"), `bindings.Hello.wasm().tools.sayHello({ name: "Ada" })`),
    "Hello, Ada!",
  );
  return readFileSync(join(dir, "Cargo.toml"), "utf8");
}

test("from the packages", async () => {
  const dir = folder();
  // The CLI needs no frontend's macro, and a patch that goes unused would change its lock file.
  const packages = [...crates, "webmcp-tool-precompute"];
  const selection = packages.flatMap((name) => ["--package", name]);
  await run("cargo", ["package", "--no-verify", "--allow-dirty", "--target-dir", dir, ...selection]);
  const unpacked = (name) => join(dir, `${name}-${version}`);
  for (const name of packages) {
    await run("tar", ["-xf", `package/${name}-${version}.crate`], { cwd: dir });
    for (const file of ["LICENSE-APACHE", "LICENSE-MIT", "README.md"]) {
      assert.deepEqual(readFileSync(join(unpacked(name), file)), readFileSync(join(root, file)), `${name}/${file}`);
    }
  }

  const settings = [
    ...crates.slice(0, -1).map((name) => `patch.crates-io.${name}.path = ${JSON.stringify(unpacked(name))}`),
    // As in the workspace, so that the interpreter is not compiled again.
    ...["wasmi", "wasmi_collections", "wasmi_core", "wasmi_ir"].flatMap((name) => [
      `profile.dev.package.${name}.opt-level = 3`,
      `profile.dev.package.${name}.debug-assertions = false`,
    ]),
  ];
  const source = ["--locked", "--path", unpacked("cargo-webmcp"), ...settings.flatMap((it) => ["--config", it])];
  assert.match(await installAndUse(source), /\[patch\.crates-io\]\nwebmcp-tool-core = .*\nwebmcp-tool-macros = /);
});

test("from a git repository", async (context) => {
  const repository = join(folder(), `webmcp-install-${process.pid}`);
  const { stdout } = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter((it) => it && existsSync(join(root, it)))) {
    cpSync(join(root, file), join(repository, file), { dereference: true });
  }
  const git = (...args) =>
    run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: repository });
  await git("init");
  await git("add", "--all");
  await git("commit", "--no-gpg-sign", "--message", "Copy the workspace");
  context.after(() => forgetClones(basename(repository)));

  const url = String(pathToFileURL(repository));
  assert.ok((await installAndUse(["--locked", "--git", url, "cargo-webmcp"])).includes(`git = "${url}", rev = "`));
});

function forgetClones(name) {
  for (const kind of ["db", "checkouts"]) {
    const dir = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "git", kind);
    const clones = existsSync(dir) ? readdirSync(dir).filter((it) => it.startsWith(`${name}-`)) : [];
    for (const clone of clones) rmSync(join(dir, clone), { recursive: true });
  }
}
