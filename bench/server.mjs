// @ts-check
// The size of our tool list beside rmcp's, and how our server scales with the payload. Needs Linux.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { listen, request } from "../tests/support/mcp.mjs";
import { build, call, cpuTime, mcpHeaders, memory, openStdio, pageHeaders, post, records } from "./server/support.mjs";
import { table, whole } from "./support/report.mjs";

const ROUNDS = 9;

export async function run() {
  const { ours, rmcp } = await build();

  const [own, theirs] = [await listBytes(ours), await listBytes(rmcp)];
  table(
    "Bytes in tools/list, for four tools",
    ["Part", "Ours", "rmcp", "Ratio"],
    [
      ["Input schemas", whole(own.schemas), whole(theirs.schemas), own.schemas / theirs.schemas],
      ["Whole tools", whole(own.tools), whole(theirs.tools), own.tools / theirs.tools],
    ],
  );

  table(
    "Records sent and returned: the server's CPU time per call, and the growth of its peak memory",
    ["Transport", "kB", "ms", "× last row", "Memory, kB", "× payload"],
    await scaling(ours),
  );
}

/** @param {string} server */
async function listBytes(server) {
  const stdio = openStdio(server);
  /** @type {{ tools: { inputSchema: object }[] }} */
  const { tools } = JSON.parse(await stdio.send(JSON.stringify(request(1, "tools/list")))).result;
  await stdio.close();
  const bytes = (/** @type {unknown} */ value) => Buffer.byteLength(JSON.stringify(value));
  return { schemas: bytes(tools.map((tool) => tool.inputSchema)), tools: bytes(tools) };
}

/**
 * @typedef {object} Connection
 * @property {import("./server/support.mjs").Pid} pid
 * @property {(input: object) => () => Promise<string>} prepare
 * @property {() => Promise<unknown>} close
 */

/**
 * Each opens a fresh server, and gives a function that prepares one request.
 * @type {Record<string, (server: string) => Connection | Promise<Connection>>}
 */
const TRANSPORTS = {
  stdio(server) {
    const stdio = openStdio(server);
    return { ...stdio, prepare: (input) => stdio.send.bind(null, JSON.stringify(call(1, "echo", input))) };
  },
  async "MCP over HTTP"(server) {
    const http = await listen(server, { args: ["http"] });
    return {
      ...http,
      prepare: (input) => post.bind(null, `${http.url}mcp`, mcpHeaders("echo"), JSON.stringify(call(1, "echo", input))),
    };
  },
  async "remote()'s endpoint"(server) {
    const http = await listen(server, { args: ["http"] });
    return {
      ...http,
      prepare: (input) => post.bind(null, `${http.url}page`, pageHeaders("echo"), JSON.stringify(input)),
    };
  },
};

/** @param {string} server */
async function scaling(server) {
  const rows = [];
  for (const [transport, open] of Object.entries(TRANSPORTS)) {
    let previous;
    for (const bytes of [4e3, 4e4, 4e5, 4e6]) {
      const { pid, prepare, close } = await open(server);
      await prepare(records(100))();
      const [idle, send] = [memory(pid).peak, prepare(records(bytes))];
      const start = cpuTime(pid);
      for (let round = 0; round < ROUNDS; round++) {
        const answer = await send();
        assert.ok(answer.length > 0.9 * bytes, answer.slice(0, 200));
      }
      const [ms, growth] = [(cpuTime(pid) - start) / ROUNDS, memory(pid).peak - idle];
      await close();
      rows.push([transport, bytes / 1e3, ms, previous ? ms / previous : "", whole(growth / 1e3), growth / bytes]);
      previous = ms;
    }
  }
  return rows;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
