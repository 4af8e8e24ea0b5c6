// What depending on the runtime does to the rest of a build.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, run } from "../support/cli.mjs";
import { manifest, project, runtimePath } from "../support/project.mjs";

async function ordersKeys(features) {
  const app = project({
    files: { "src/lib.rs": "" },
    dependencies: { "webmcp-tool": `{ path = ${runtimePath}, features = ${JSON.stringify(features)} }` },
  });
  const { stdout } = await run("cargo", ["tree", "--invert=serde_json", "--depth=0", "--format={f}"], { cwd: app.dir });
  return stdout.includes("preserve_order");
}

test("serde_json keeps its own order until a feature shows schemas to agents", async () => {
  assert.deepEqual([await ordersKeys([]), await ordersKeys(["mcp"])], [false, true]);
});

test("nothing names what schemars may change in a minor release", () => {
  const files = ["core/src", "macros/src", "runtime/src"].flatMap((dir) =>
    readdirSync(join(root, dir), { recursive: true }).map((file) => join(root, dir, file)),
  );
  const sources = files.filter((file) => file.endsWith(".rs"));
  assert.ok(sources.length > 50);
  const offending = sources.filter((file) => /_schemars_private|schemars::_private/.test(readFileSync(file, "utf8")));
  assert.deepEqual(offending, []);
});

test("two versions of a crate keep their own types, however deep the difference", async () => {
  const version = (number) => {
    const chain = Array.from({ length: 9 }, (_, at) => `pub struct Link${at} { next: Option<Box<Link${at + 1}>> }`);
    const items = [...chain, `pub struct Link9 { pub only_in_${number}: bool }`];
    return {
      [`v${number}/Cargo.toml`]: manifest({ name: "links" }).replace("0.1.0", `${number}.0.0`),
      [`v${number}/src/lib.rs`]: items
        .map((it) => `#[derive(serde::Deserialize, schemars::JsonSchema)] #[allow(dead_code)] ${it}`)
        .join("\n"),
    };
  };
  const tool = (name) =>
    `/// Takes a chain.\n#[webmcp_tool::webmcp_tool]\nfn ${name}(chain: ${name}::Link0) { drop(chain) }\n`;
  const app = project({
    files: {
      ...version(1),
      ...version(2),
      "src/lib.rs": `${tool("v1")}${tool("v2")}webmcp_tool::toolset!(pub Both { v1, v2 });`,
    },
    dependencies: { v1: `{ package = "links", path = "v1" }`, v2: `{ package = "links", path = "v2" }` },
  });
  await app.webmcp(["generate"]);
  const { tools } = JSON.parse(app.read("webmcp/webmcp.json"));
  assert.deepEqual(
    tools.map((it) => JSON.stringify(it).match(/only_in_\d/)[0]),
    ["only_in_1", "only_in_2"],
  );
});
