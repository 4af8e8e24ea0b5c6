import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { root, webmcp } from "../support/cli.mjs";
import { tsc } from "../support/tsc.mjs";

const cwd = join(root, "tests/fixtures/typescript");
const read = (file) => readFileSync(join(cwd, file), "utf8").replaceAll("\r\n", "\n");

before(() => webmcp(["generate"], { cwd }));

test("the declarations read as expected.d.txt does (UPDATE=1 rewrites it)", () => {
  if (process.env.UPDATE) writeFileSync(join(cwd, "expected.d.txt"), read("webmcp/webmcp.d.ts"));
  assert.equal(read("webmcp/webmcp.d.ts"), read("expected.d.txt"));
});

const bundler = { module: "esnext", moduleResolution: "bundler" };
const settings = {
  "alone, with nodenext resolution": { noUncheckedIndexedAccess: true, verbatimModuleSyntax: true },
  "beside webmcp-types, with bundler resolution": {
    ...bundler,
    exactOptionalPropertyTypes: false,
    typeRoots: [join(root, "node_modules")],
    types: ["webmcp-types"],
  },
  "beside @mcp-b/webmcp-types": {
    ...bundler,
    typeRoots: [join(root, "node_modules"), join(root, "node_modules/@types")],
    types: ["@mcp-b/webmcp-types", "node"],
  },
};

for (const version of [5, 7]) {
  for (const [name, options] of Object.entries(settings)) {
    test(`TypeScript ${version} takes the right uses and refuses the wrong ones ${name}`, async () => {
      assert.deepEqual(await tsc(["uses.mts"], { cwd, version, options }), []);
    });
  }
}
