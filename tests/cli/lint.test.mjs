import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, webmcp } from "../support/cli.mjs";
import { project } from "../support/project.mjs";

const cwd = join(root, "tests/fixtures/lint");
const lintFixture = (...args) => webmcp(["lint", ...args], { cwd, allowFailure: true });
const summary = (stdout) => JSON.parse(stdout).findings.map(({ level, lint, tool }) => `${level} ${lint} ${tool}`);

test("each lint that the manual lists finds its own tool, once, and no other", async () => {
  const manual = readFileSync(join(root, "docs/lint.md"), "utf8");
  const listed = [...manual.matchAll(/^\| `(\w+)` \| (?:warn|off) /gm)].map(([, name]) => name);
  const { status, stdout } = await lintFixture("--json", "--warn", "union_argument,map-argument,missing_app_domain");
  assert.equal(status, 0);
  // Two other constructs are advertised with a union in them, so those tools are found twice.
  const isExtra = ({ lint, tool }) => ["any_value", "mixed_tuple"].includes(tool) && lint !== tool;
  const findings = JSON.parse(stdout).findings.filter((finding) => !isExtra(finding));
  assert.deepEqual(
    findings.map(({ lint }) => lint),
    listed,
  );

  const source = readFileSync(join(cwd, "src/lib.rs"), "utf8").split("\n");
  for (const { level, lint, location, fix } of findings) {
    const line = Number(/^src[\\/]lib\.rs:(\d+)$/.exec(location)[1]);
    assert.match(source.slice(line - 1, line + 1).join("\n"), new RegExp(`fn ${lint}\\(`));
    assert.equal(level, "warning");
    assert.ok(fix.length > 0);
  }
});

test("warnings pass, and fail once denied", async () => {
  const plain = await lintFixture();
  assert.equal(plain.status, 0);
  assert.match(
    plain.stdout,
    /^warning\[unportable_argument_name\]: unportable_argument_name: .* `cells\[\]\.größe`\n {2}--> src.lib\.rs:\d+\n {2}help: add/m,
  );
  assert.doesNotMatch(plain.stdout, /union_argument|map_argument/);

  const denied = await lintFixture("--deny", "warnings", "--allow", "long_name");
  assert.equal(denied.status, 1);
  assert.match(denied.stderr, /lint found 15 errors and 0 warnings/);
});

test("a reader is found lenient wherever it is, and only if the checker keeps a value from it", async () => {
  const crate = project({
    dependencies: { serde_with: `{ version = "3", features = ["schemars_1"] }` },
    files: {
      "src/lib.rs": `
        use schemars::JsonSchema;
        use serde::{Deserialize, Deserializer};
        use serde_with::{DefaultOnError, DisplayFromStr, OneOrMany, serde_as};

        #[serde_as]
        #[derive(Deserialize, JsonSchema)]
        #[serde(tag = "kind")]
        pub enum Job {
            Forgiving { #[serde_as(as = "DefaultOnError")] retries: u8 },
            Advertised {
                #[serde_as(as = "OneOrMany<_>")] names: Vec<String>,
                #[serde_as(as = "DisplayFromStr")] id: u64,
            },
            Grouped { #[serde(flatten)] group: Option<Group> },
        }

        #[derive(Deserialize, JsonSchema)]
        pub struct Group {
            #[serde(deserialize_with = "strict")] pub level: u8,
            #[serde(deserialize_with = "strict")] pub depth: u8,
        }

        fn strict<'de, D: Deserializer<'de>>(json: D) -> Result<u8, D::Error> { u8::deserialize(json) }

        /// Runs jobs.
        #[webmcp_tool::webmcp_tool]
        pub fn run(/** To run. */ jobs: Vec<Job>) -> usize { jobs.len() }

        webmcp_tool::toolset!(pub Tools { run });`,
    },
  });
  const { findings } = JSON.parse((await crate.webmcp(["lint", "--json"])).stdout);
  assert.equal(findings.length, 1);
  assert.match(findings[0].message, /the reader of `jobs\[\]\.retries` would take "a"/);
  assert.match(findings[0].fix, /#\[schemars\(with = /);
});

test("a misspelt lint in a flag is an error", async () => {
  const { status, stderr } = await lintFixture("--allow", "long_descripton");
  assert.equal(status, 1);
  assert.match(stderr, /no lint named `long_descripton`[^]*did you mean `long_description`/);
});

test("settings set levels, and no setting allows a disagreement or a misspelt lint", async () => {
  const crate = project({
    extra: `[package.metadata.webmcp.lint]\nallow = ["long_name"]\ndeny = ["undescribed_argument"]`,
    files: {
      "src/lib.rs": `
        use webmcp_tool::{toolset, webmcp_tool};

        /// A tool.
        #[webmcp_tool(allow(long_nmae))]
        pub fn a_tool_with_a_name_that_is_too_long(count: u8) -> u8 { count }

        fn split<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
            Ok(vec![serde::Deserialize::deserialize(from)?])
        }

        /// A tool.
        #[webmcp_tool]
        pub fn tag(#[serde(deserialize_with = "split")] tags: Vec<String>) -> Vec<String> { tags }

        toolset!(pub Tools { a_tool_with_a_name_that_is_too_long, tag });`,
    },
  });
  const run = (...args) => crate.webmcp(["lint", "--json", ...args], { allowFailure: true });
  const unavoidable = ["error schema tag", "error unknown_lint a_tool_with_a_name_that_is_too_long"];
  const { stdout } = await run();
  assert.deepEqual(summary(stdout), [...unavoidable, "error undescribed_argument a_tool_with_a_name_that_is_too_long"]);
  assert.match(JSON.parse(stdout).findings[0].message, /tags/);

  const allowed = await run("--allow", "undescribed_argument,warnings");
  assert.equal(allowed.status, 1);
  assert.deepEqual(summary(allowed.stdout), unavoidable);

  crate.write("Cargo.toml", crate.read("Cargo.toml").replace("long_name", "brevity"));
  assert.match((await run()).stderr, /package\.metadata\.webmcp\.lint.*no lint named `brevity`/);
});
