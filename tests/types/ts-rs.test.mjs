import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { root, webmcp } from "../support/cli.mjs";
import { tsc } from "../support/tsc.mjs";

const cwd = join(root, "tests/fixtures/ts-rs");
const file = "webmcp/nested/ts-rs.ts";

// The fixture's bindings/ are ts-rs's own output, which `cargo test` rewrites.
before(() => webmcp(["generate", "--out-dir", "webmcp/../webmcp/nested"], { cwd }));

for (const version of [5, 7]) {
  test(`TypeScript ${version} fails on the types that ts-rs gets wrong, and on no others`, async () => {
    const options = { module: "esnext", moduleResolution: "bundler", skipLibCheck: true, noUnusedLocals: true };
    const errors = await tsc([file], { cwd, version, options });
    const lines = readFileSync(join(cwd, file), "utf8").split("\n");
    const assertion = (line) => /^export type (Shop_\w+)/.exec(line)?.[1] ?? [];
    assert.deepEqual(lines.flatMap(assertion), [
      "Shop_Agrees_Notes",
      "Shop_Agrees_Return",
      "Shop_Differs_Buyer",
      "Shop_Differs_Return",
      "Shop_Borrowed_Return",
    ]);
    assert.deepEqual(
      errors.map(({ line }) => assertion(lines[line - 2])),
      ["Shop_Differs_Buyer", "Shop_Differs_Return"],
    );
    assert.match(errors[0].message, /'firstName' is missing/);
    assert.match(errors[1].message, /'number' is not assignable to type 'bigint'/);
  });
}
