// `cargo webmcp package`, from a crate to a command on a machine without Rust.
import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { binary, root, run, webmcp } from "../support/cli.mjs";
import { connectStdio, VERSIONS } from "../support/mcp.mjs";
import { install } from "../support/npm.mjs";
import { folder, project } from "../support/project.mjs";

test("examples/hello, packed and installed without cargo, answers as its native server does", async (t) => {
  const [dir, tools] = [folder(), folder()];
  await webmcp(["package", "--package", "hello", "--out-dir", dir]);
  const { app, files } = await install(dir);
  assert.deepEqual(
    files.filter((name) => !name.startsWith("webmcp/")),
    ["README.md", "bin.js", "package.json"],
  );

  for (const name of ["node", "npx", "sh"]) {
    const places = process.env.PATH.split(delimiter).map((place) => join(place, name));
    symlinkSync(places.find(existsSync), join(tools, name));
  }
  for (const version of VERSIONS) {
    const servers = await Promise.all([
      connectStdio(binary("hello"), { version }),
      connectStdio("npx", { version, args: ["--offline", "--no", "hello"], cwd: app, env: { PATH: tools } }),
    ]);
    t.after(() => Promise.all(servers.map((mcp) => mcp.close())));
    const [native, packaged] = await Promise.all(
      servers.map(async (mcp) => [
        await mcp.callTool("say_hello", { name: "Ada" }),
        await mcp.callTool("say_hello", { name: "" }),
        await mcp.listTools(),
      ]),
    );
    assert.deepEqual(packaged, native);
    assert.equal(packaged[0].content[0].text, "Hello, Ada!");
  }

  const page = { contents: 'export { Hello } from "hello";', resolveDir: app };
  const { metafile } = await build({ stdin: page, bundle: true, format: "esm", write: false, metafile: true });
  const inputs = Object.keys(metafile.inputs).join("\n");
  assert.match(inputs, /handle\.js/);
  assert.doesNotMatch(inputs, /modelcontextprotocol|runtime\/mcp/);
});

const SOURCE = `use webmcp_tool::{Provided, toolset, webmcp_tool};

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Board(u32);

/// Pings.
#[webmcp_tool(read_only)]
fn ping() {}

/// Names the caller.
#[webmcp_tool(read_only)]
fn whoami(user: Provided<String>) -> String { user.to_string() }

/// Wipes everything.
#[webmcp_tool(scopes = ["admin"])]
fn wipe() {}

/// Is the page's.
#[webmcp_tool]
fn show_text(text: String);

toolset!(pub First { ping });
toolset!(pub Second { ping });
toolset!(pub Personal with String { whoami });
toolset!(pub Guarded { wipe });
toolset!(pub Unready: Board { show_text });
toolset!(#[webmcp(server_only)] pub Native { ping });
`;

const app = project({ files: { "src/lib.rs": SOURCE, LICENSE: "Anyone may.\n" } });
const pack = (...args) => app.webmcp(["package", "--debug", ...args], { allowFailure: true });
const edit = (file, from, to) => app.write(file, app.read(file).replace(from, to));
const manifest = () => JSON.parse(app.read("npm/package.json").trim());

test("what cannot work is refused, and nothing is written", async () => {
  for (const [args, message] of [
    [[], /name one with `--toolset`: `First`, `Second`, `Unready`$/m],
    [["--toolset", "Personal"], /`Personal` \(src\/lib.rs:\d+\), since only Rust can provide its `.*String`/],
    [["--toolset", "Guarded"], /would check the `scopes` of `wipe`/],
    [["--toolset", "Native"], /no toolset `Native`.*`server_only`/s],
    [["--toolset", "Unready"], /Board` has no `Default`, and Rust has no body for `show_text`.*state: .*showText/s],
  ]) {
    const { status, stderr } = await pack(...args);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
  assert.ok(!existsSync(app.path("npm")));

  const server = project({ files: { "src/main.rs": "fn main() {}" } });
  await assert.rejects(server.webmcp(["package"]), /the tools are in a binary/);
});

test("a second run keeps the author's edits and files, and the rest follows the crate", async () => {
  assert.equal((await pack("--toolset", "Second")).status, 0);
  assert.equal(app.read("npm/LICENSE"), "Anyone may.\n");
  const times = () =>
    readdirSync(app.path("npm"), { recursive: true }).map((it) => statSync(app.path(`npm/${it}`)).mtimeMs);
  const before = times();
  assert.equal((await pack()).status, 0);
  assert.deepEqual(times(), before);

  const { engines: _, dependencies, ...rest } = manifest();
  const edited = { ...rest, name: "@acme/tools", dependencies: { ...dependencies, extra: "1" }, author: "Acme" };
  app.write("npm/package.json", `\uFEFF${JSON.stringify(edited, null, 2).replaceAll("\n", "\r\n")}`);
  edit("npm/bin.js", /\n/g, "\r\n");
  app.write("npm/webmcp/notes.js", "mine");
  edit("Cargo.toml", 'version = "0.1.0"', 'version = "0.2.0"\nlicense = "MIT"');
  assert.equal((await pack("--toolset", "First")).status, 0);
  assert.deepEqual(manifest(), { ...edited, version: "0.2.0", license: "MIT" });
  assert.match(app.read("npm/bin.js"), /First\.worker\(\)/);
  assert.match(app.read("npm/README.md"), /"@acme\/tools"/);

  edit("npm/package.json", '"0.2.0"', '"0.1.7"');
  edit("npm/bin.js", /First/g, "Guarded");
  app.write("npm/README.md", "Mine.");
  const read = () => ["package.json", "bin.js", "README.md", "webmcp/notes.js"].map((it) => app.read(`npm/${it}`));
  const authors = read();
  assert.match((await pack("--toolset", "First")).stderr, /warning: `--toolset` has no effect/);
  assert.deepEqual(read(), authors);

  app.write("npm/package.json", "{ broken");
  assert.match((await pack()).stderr, /could not read npm\/package\.json: .*line 1/);
  assert.equal(app.read("npm/package.json"), "{ broken");
});

test("an author's own command cannot serve tools without their scopes", async () => {
  rmSync(app.path("npm/package.json"));
  assert.equal((await pack()).status, 0);
  symlinkSync(join(root, "node_modules"), app.path("node_modules"));
  await assert.rejects(run(process.execPath, [app.path("npm/bin.js")]), /can be served.*First, Second, Unready\./);
});
