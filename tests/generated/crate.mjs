// Compiles cases into a native program, and collects its answers.

import { readFileSync } from "node:fs";
import { run } from "../support/cli.mjs";
import { project, uniqueName } from "../support/project.mjs";
import { PRELUDE, TOOL } from "./source.mjs";

const name = uniqueName();

const dependencies = {
  chrono: `{ version = "0.4", default-features = false, features = ["serde", "std"] }`,
  schemars: `{ version = "1", features = ["chrono04", "uuid1"] }`,
  serde_json: `"1"`,
  uuid: `{ version = "1", features = ["serde"] }`,
};

function mainSource(cases) {
  return `#![allow(dead_code, unused_imports, private_interfaces)]
${PRELUDE}
mod runner;

fn main() {
${cases.map(({ name }) => `    runner::run("${name}", "${TOOL}", ${name}::Tools::new);`).join("\n")}
}

${cases.map(({ source }) => source).join("\n\n")}
`;
}

/** The outcome of each case by its name, as runner.rs prints it. */
export async function runCases(cases) {
  const crate = project({
    name,
    dependencies,
    // No two batches have code in common, so an incremental cache would only take time and space.
    extra: `[profile.dev.package.${name}]\nincremental = false`,
    files: {
      "src/main.rs": mainSource(cases),
      "src/runner.rs": readFileSync(new URL("runner.rs", import.meta.url)),
      ...Object.fromEntries(cases.map((it) => [`inputs/${it.name}`, it.inputs.map(({ text }) => text).join("\n")])),
    },
  });
  const { stdout } = await run("cargo", ["run", "--quiet"], { cwd: crate.dir, env: crate.env });
  const lines = stdout.trimEnd().split("\n");
  return new Map(lines.map((line) => JSON.parse(line)));
}
