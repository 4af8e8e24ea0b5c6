// The CLI tries samples on serde, so that an author hears of a disagreement before a caller does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { project } from "../support/project.mjs";

const source = readFileSync(new URL("../fixtures/samples/lib.rs", import.meta.url), "utf8");
const dependencies = { serde_json: `"1"`, uuid: `{ version = "1", features = ["serde"] }` };
const app = project({
  files: { "src/lib.rs": source },
  dependencies: { ...dependencies, schemars: `{ version = "1", features = ["uuid1"] }` },
});
const cargoToml = app.read("Cargo.toml");

/** The reports about tools, each with its place and help. */
async function generate(toolset) {
  app.write("Cargo.toml", `${cargoToml}[package.metadata.webmcp]\ntoolsets = ["${toolset}"]\n`);
  const { status, stderr } = await app.webmcp(["generate"], { allowFailure: true });
  return { status, reports: stderr.split(/^(?=error|warning)/m).filter((it) => /^\w+: tool `/.test(it)) };
}

function assertReports(reports, level, expected) {
  for (const [tool, path, words] of expected) {
    const start = `${level}: tool \`${tool}\`${path && `, at \`${path}\``}: `;
    assert.ok(
      reports.some((it) => it.startsWith(start) && it.includes(words)),
      `no ${start}..${words} in\n${reports.join("")}`,
    );
  }
  assert.equal(reports.length, expected.length, reports.join(""));
}

test("each disagreement is named once, with its fix", async () => {
  const { status, reports } = await generate("Wrong");
  assert.equal(status, 1);
  const named = "#[schemars(with";
  assertReports(reports, "error", [
    ["after_picky", "value.count", named],
    ["several", "value.one", named],
    ["required", "value.label", "#[serde(default)]"],
    ["tagged", "value.inner[].tags", named],
    ["untagged", "value.tags", named],
    ["flat", "value.tags", named],
    ["flat_option", "value.tags", named],
    ["defaulted", "value.count", named],
    ["price", "value.price", named],
    ["wide", "value.n", "64-bit"],
    ["scalar", "value", "named fields"],
    ["renamed", "value", "the same name"],
    ["hidden", "value.secret", "#[serde(default)]"],
    ["in_map", "value.*.tags", named],
    ["tuple_keys", "value.*", "list of pairs"],
    ["used_twice", "value[1].inner.rows.*", "`String`"],
    ["flattened", "value.inner.rows.*", "`String`"],
  ]);
});

test("validation and unusual shapes are no disagreement", async () => {
  assert.deepEqual(await generate("Sound"), { status: 0, reports: [] });
});

test("what works for only some calls is a warning", async () => {
  const { status, reports } = await generate("Doubtful");
  assert.equal(status, 0);
  assertReports(reports, "warning", [
    ["text", "value", "an earlier variant"],
    ["prefix", "", "crashed on"],
    ["loose", "value", "a call with [] is refused"],
    ["paged", "Paged.per_page", "its default, 0, breaks its limits"],
  ]);
});
