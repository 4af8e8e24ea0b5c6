import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launch } from "../support/browser.mjs";
import { root, webmcp } from "../support/cli.mjs";
import { evaluate, folder, project, uniqueName } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";
import { changedSince, snapshot } from "../support/snapshot.mjs";
import { tsc } from "../support/tsc.mjs";

const bare = () => `[package]\nname = "${uniqueName()}" # Mine.\nversion = "0.1.0"\nedition = "2021"\n`;

async function init(dir, ...args) {
  const before = snapshot(dir);
  const { stderr } = await webmcp(["init", ...args], { cwd: dir });
  return { stderr, changed: changedSince(before, dir) };
}

test("an empty folder becomes a clean project whose page answers a person and an agent", async (context) => {
  const dir = folder();
  const { changed } = await init(dir, "--name", uniqueName());
  assert.deepEqual(changed, [".gitignore", "Cargo.toml", "src/lib.rs", "web/index.html", "web/page.js"]);
  assert.deepEqual((await init(dir)).changed, []);

  copyFileSync(join(root, "Cargo.lock"), join(dir, "Cargo.lock"));
  const options = { cwd: dir, env: project().env };
  await webmcp(["lint", "--deny", "warnings"], options);
  assert.doesNotMatch((await webmcp(["build"], options)).stderr, /warning/);
  assert.deepEqual(await tsc(["web/page.js"], { cwd: dir, options: { allowJs: true, checkJs: true } }), []);

  const [site, browser] = await Promise.all([serve(dir), launch()]);
  context.after(() => Promise.all([site.close(), browser.close()]));
  const tab = await browser.open(`${site.url}web/index.html`);
  await tab.page.getByRole("button").click();
  await tab.page.getByText("Hello, Ada!").waitFor();
  await tab.waitForTool("say_hello");
  assert.deepEqual((await tab.callTool("say_hello", { name: "Bo" })).output, { result: "Hello, Bo!" });
  assert.deepEqual(tab.errors, []);
});

test("an existing crate keeps its source, comments and line ends", async () => {
  const manifest = `${bare()}\n[dependencies]\nserde = "1.0.100" # Pinned.\n`.replaceAll("\n", "\r\n");
  const app = project({
    files: { "Cargo.toml": manifest, "src/lib.rs": "pub fn mine() {}\n", "web/index.html": "Mine" },
  });
  const { stderr, changed } = await init(app.dir);
  assert.deepEqual(changed, ["Cargo.toml", "src/tools.rs"]);
  assert.ok(app.read("Cargo.toml").startsWith(manifest));
  assert.doesNotMatch(app.read("Cargo.toml"), /[^\r]\n/);
  assert.deepEqual((await init(app.dir)).changed, []);

  appendFileSync(app.path("src/lib.rs"), stderr.match(/add `(.*)` to src.lib\.rs/)[1]);
  await app.webmcp(["build"]);
  assert.equal(
    await evaluate(app.path("webmcp"), `bindings.Hello.wasm().tools.sayHello({ name: "Ada" })`),
    "Hello, Ada!",
  );
});

test("a package with only a binary gains a library", async () => {
  const app = project({ files: { "Cargo.toml": bare(), "src/main.rs": "fn main() {}" } });
  assert.deepEqual((await init(app.dir)).changed, ["Cargo.toml", "src/lib.rs", "web/index.html", "web/page.js"]);
});

test("a new folder in a workspace joins it", async () => {
  const app = project({ files: { "Cargo.toml": `[workspace]\nresolver = "3"\nmembers = []\n` } });
  assert.match((await init(app.dir, "Page Tools")).stderr, /cd "Page Tools"/);
  assert.match(app.read("Cargo.toml"), /members = \["Page Tools"\]/);
  assert.match(readFileSync(app.path("Page Tools/Cargo.toml"), "utf8"), /name = "page-tools"/);
});

test("a name or a runtime that cannot be used leaves the folder empty", async () => {
  const dir = folder();
  for (const args of [
    ["--name", "two words"],
    ["--runtime-path", dir],
  ]) {
    const { status } = await webmcp(["init", ...args], { cwd: dir, allowFailure: true });
    assert.equal(status, 1);
    assert.equal(snapshot(dir).size, 0);
  }
});

test("a folder whose name cargo refuses is told of --name, which then works", async () => {
  const dir = folder();
  const { status, stderr } = await webmcp(["init", "match"], { cwd: dir, allowFailure: true });
  assert.equal(status, 1);
  assert.match(stderr, /could not create the package `match`\s+help: .*choose another with `--name`/);
  assert.equal(snapshot(dir).size, 0);

  await init(dir, "match", "--name", "tiles");
  assert.match(readFileSync(join(dir, "match/Cargo.toml"), "utf8"), /name = "tiles"/);
});
