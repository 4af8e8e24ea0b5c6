// What depending on the runtime does to the rest of a build.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, run } from "../support/cli.mjs";
import { project, runtimePath } from "../support/project.mjs";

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
