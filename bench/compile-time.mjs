// @ts-check
// What the macros cost rustc, beside rmcp's for the same tools.

import { run as spawn } from "../tests/support/cli.mjs";
import { project, runtimePath } from "../tests/support/project.mjs";
import { median, seconds, table } from "./support/report.mjs";

const TOOLS = 100;
const ROUNDS = 3;

const ids = Array.from({ length: TOOLS }, (_, id) => id);
/** @param {(id: number) => string} item */
const each = (item) => ids.map(item).join("\n");
/** @param {number} id */
const fields = (id) => `name${id}: String, #[schemars(range(max = ${id + 9}))] count: Option<u32>`;
/** @param {number} id */
const answer = (id) => `Answer${id} { label${id}: name${id}, total: count.unwrap_or(${id}) }`;

const ANSWERS = each(
  (id) => `#[derive(serde::Serialize, schemars::JsonSchema)] struct Answer${id} { label${id}: String, total: u32 }`,
);

const OURS = `${ANSWERS}
${each((id) => `/// Does job ${id}.\n#[webmcp_tool::webmcp_tool] async fn job${id}(${fields(id)}) -> Answer${id} { ${answer(id)} }`)}
webmcp_tool::toolset!(Jobs { ${ids.map((id) => `job${id}`)} });
#[tokio::main] async fn main() { webmcp_tool::mcp::serve_stdio(Jobs::new()).await.unwrap() }`;

const RMCP = `${ANSWERS}
use rmcp::{Json, ServiceExt as _, handler::server::wrapper::Parameters};
${each((id) => `#[derive(serde::Deserialize, schemars::JsonSchema)] struct Job${id} { ${fields(id)} }`)}
struct Jobs;
#[rmcp::tool_router] impl Jobs {
${each(
  (id) => `/// Does job ${id}.\n#[rmcp::tool]
  async fn job${id}(&self, Parameters(Job${id} { name${id}, count }): Parameters<Job${id}>) -> Json<Answer${id}> { Json(${answer(id)}) }`,
)}
}
#[rmcp::tool_handler] impl rmcp::ServerHandler for Jobs {}
#[tokio::main] async fn main() { Jobs.serve(rmcp::transport::stdio()).await.unwrap().waiting().await.unwrap(); }`;

export async function run() {
  const dependencies = {
    "webmcp-tool": `{ path = ${runtimePath}, features = ["mcp"] }`,
    rmcp: `{ version = "3.18", default-features = false, features = ["macros", "server", "transport-io"] }`,
    tokio: `{ version = "1", features = ["macros", "rt-multi-thread"] }`,
  };
  const sides = [OURS, RMCP].map((source) => ({ source, crate: project({ dependencies }) }));
  const rows = [];
  for (const command of ["check", "build"]) {
    const times = sides.map(() => /** @type {number[]} */ ([]));
    // The first round compiles the dependencies.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [at, { source, crate }] of sides.entries()) {
        crate.write("src/main.rs", source);
        const env = { ...crate.env, CARGO_INCREMENTAL: "0" };
        times[at]?.push(await seconds(() => spawn("cargo", [command], { cwd: crate.dir, env })));
      }
    }
    const [ours = NaN, rmcp = NaN] = times.map((it) => median(it.slice(1)));
    rows.push([`cargo ${command}`, ours, rmcp, ours / rmcp]);
  }
  table(`Compiling a server of ${TOOLS} tools`, ["Command", "Ours, s", "rmcp, s", "Ratio"], rows);
}
