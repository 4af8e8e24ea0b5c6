// @ts-check
// How the build, the module, tsc and registration grow with the number of tools.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root, run as spawn } from "../tests/support/cli.mjs";
import { project } from "../tests/support/project.mjs";
import { webmcp } from "./support/builds.mjs";
import { withPages } from "./support/page.mjs";
import { seconds, table } from "./support/report.mjs";

/** Each tool has arguments and an output type of its own. @param {number} count @param {string} edit */
function source(count, edit) {
  const ids = Array.from({ length: count }, (_, id) => id);
  const tools = ids.map(
    (id) => `
    #[derive(serde::Serialize, schemars::JsonSchema)]
    pub struct Answer${id} { label${id}: String, total: u32 }

    /// Does job ${id}.${id ? "" : edit}
    #[webmcp_tool]
    pub fn job${id}(name${id}: String, #[schemars(range(max = ${id + 9}))] count: Option<u32>) -> Answer${id} {
        Answer${id} { label${id}: name${id}, total: count.unwrap_or(${id}) }
    }`,
  );
  return `use webmcp_tool::{toolset, webmcp_tool};\n${tools.join("\n")}\ntoolset!(pub Jobs { ${ids.map((id) => `job${id}`)} });`;
}

const REGISTER = `(async () => {
  const start = performance.now();
  await (await import("./webmcp.js")).Jobs.wasm().register().ready;
  return performance.now() - start;
})()`;

/** @param {number} count */
async function measure(count) {
  const crate = project({ files: { "src/lib.rs": source(count, "") } });
  const [options, out] = [{ cwd: crate.dir, env: crate.env }, crate.path("webmcp")];
  const build = await seconds(() => webmcp(["build"], options));
  crate.write("src/lib.rs", source(count, " Edited."));
  const generate = await seconds(() => webmcp(["generate"], options));
  const release = await seconds(() => webmcp(["build", "--release"], options));
  const wasm = readdirSync(out).find((file) => file.endsWith(".wasm")) ?? "";
  const kilobytes = gzipSync(readFileSync(join(out, wasm)), { level: 9 }).length / 1000;
  const tsc = [join(root, "node_modules/typescript/bin/tsc"), "--strict", "--noEmit", "webmcp/webmcp.d.ts"];
  const types = await seconds(() => spawn(process.execPath, tsc, options));
  /** @type {number} */
  const registration = await withPages([out], ([{ page }]) => page.evaluate(REGISTER));
  return [count, build, generate, release, kilobytes, types, registration];
}

export async function run() {
  // Compiles the dependencies, which the figures leave out.
  await measure(1);
  const rows = [];
  for (const count of [10, 100, 1000]) rows.push(await measure(count));
  const head = [
    "Tools",
    "build, s",
    "generate after an edit, s",
    "build --release, s",
    "Wasm gzipped, kB",
    "tsc, s",
    "Registration, ms",
  ];
  table("Many tools", head, rows);
}
