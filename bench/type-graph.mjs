// @ts-check
// Types that refer to each other, as a real app's do: a server's start, the bindings' size, and `generate`.

import { statSync } from "node:fs";
import { join } from "node:path";
import { exe, run as spawn, targetDir } from "../tests/support/cli.mjs";
import { request } from "../tests/support/mcp.mjs";
import { project, runtimePath } from "../tests/support/project.mjs";
import { openStdio } from "./server/support.mjs";
import { WASM, webmcp } from "./support/builds.mjs";
import { seconds, table } from "./support/report.mjs";

/** Half as many tools as types. @param {number} count @param {string} edit */
function source(count, edit) {
  const ids = Array.from({ length: count }, (_, id) => id);
  const types = ids.map(
    (id) => `
    /// Record ${id}.
    #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    pub struct Record${id} {
        /// What it is called.
        #[schemars(length(min = 1, max = ${40 + id}))]
        name${id}: String,
        rank: Option<u32>,
        next: Option<Box<Record${(id + 1) % count}>>,
        parts: Vec<Record${(id * 3 + 2) % count}>,
        owner: Option<Box<Record${(id * 7 + 5) % count}>>,
    }`,
  );
  const used = ids.filter((id) => id % 2 === 0);
  const tools = used.map(
    (id) => `
    /// Does job ${id}.${id ? "" : edit}
    #[webmcp_tool::webmcp_tool]
    pub fn job${id}(record: Record${id}) -> Option<Box<Record${id + 1}>> { record.next }`,
  );
  const toolset = `webmcp_tool::toolset!(pub Jobs { ${used.map((id) => `job${id}`)} });`;
  // rustc follows each chain of types to its end.
  return ['#![recursion_limit = "2048"]', ...types, ...tools, toolset].join("\n");
}

/** @param {number} count */
async function measure(count) {
  const crate = project({
    dependencies: `webmcp-tool = { path = ${runtimePath}, features = ["mcp"] }`,
    extra: `[target.'cfg(not(target_family = "wasm"))'.dependencies]\ntokio = { version = "1", features = ["macros", "rt-multi-thread"] }`,
    files: { "src/lib.rs": source(count, "") },
  });
  const main = `webmcp_tool::mcp::serve_stdio(${crate.name.replaceAll("-", "_")}::Jobs::new()).await.unwrap()`;
  crate.write("src/main.rs", `#[tokio::main] async fn main() { ${main} }`);
  const options = { cwd: crate.dir, env: crate.env };
  await spawn("cargo", ["build"], options);
  const server = openStdio(join(targetDir, "debug", crate.name + exe));
  const start = await seconds(() => server.send(JSON.stringify(request(1, "server/discover"))));
  await server.close();

  const flags = ["--lib", "--crate-type=cdylib", "--target", WASM, "--features=webmcp-tool/describe"];
  const compile = () => spawn("cargo", ["rustc", ...flags], options);
  await webmcp(["generate"], options);
  crate.write("src/lib.rs", source(count, " Edited."));
  const generate = await seconds(() => webmcp(["generate"], options));
  await compile();
  crate.write("src/lib.rs", source(count, " Edited again."));
  const cargo = await seconds(compile);
  return [count, count / 2, start, statSync(crate.path("webmcp/webmcp.js")).size / 1000, generate, cargo];
}

export async function run() {
  const rows = [];
  for (const count of [20, 40, 200]) rows.push(await measure(count));
  const head = [
    "Types",
    "Tools",
    "A debug server's start, s",
    "webmcp.js, kB",
    "generate after an edit, s",
    "cargo alone, s",
  ];
  table("Types that refer to each other", head, rows);
}
