// The official conformance suite: every server scenario but those that conformance-skipped.mjs lists.
import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { root, run } from "../support/cli.mjs";
import { listen } from "../support/mcp.mjs";
import { fixture } from "../support/office.mjs";
import { SKIPPED } from "./conformance-skipped.mjs";

const suite = join(root, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const conformance = (...args) => run(process.execPath, [suite, ...args], { allowFailure: true });

const leftOut = Object.values(SKIPPED)
  .flat()
  .map((name) => new RegExp(`^${name.replace("*", ".*")}$`));
const applies = (name) => !leftOut.some((pattern) => pattern.test(name));

const listed = [...(await conformance("list", "--server")).stdout.matchAll(/- (\S+) \[(.*)]/g)];
const server = await listen(fixture, { args: ["http"] });
const results = await mkdtemp(join(tmpdir(), "conformance-"));
after(() => Promise.all([server.close(), rm(results, { recursive: true })]));

for (const revision of ["2025-11-25", "2026-07-28"]) {
  test(revision, async (t) => {
    const output = join(results, revision);
    await conformance(
      "server",
      "--url",
      `${server.url}conformance`,
      "--suite",
      "all",
      "--spec-version",
      revision,
      "-o",
      output,
    );
    const folders = await readdir(output);
    const scenarios = listed.filter(([, name, revisions]) => revisions.includes(revision) && applies(name));
    assert.ok(scenarios.length > 10);

    for (const [, scenario] of scenarios) {
      await t.test(scenario, async () => {
        const folder = folders.find((name) => new RegExp(`^server-${scenario}-\\d`).test(name));
        const checks = JSON.parse(await readFile(join(output, folder, "checks.json"), "utf8"));
        const faults = checks.filter(({ id, status }) => ["FAILURE", "WARNING"].includes(status) && applies(id));
        assert.deepEqual(
          faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`),
          [],
        );
        assert.ok(checks.some(({ status }) => status === "SUCCESS"));
      });
    }
  });
}
