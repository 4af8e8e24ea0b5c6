// @ts-check
// A server's CPU time per call, on all of its threads, beside rmcp and turbomcp. Needs Linux.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { fileURLToPath } from "node:url";
import { listen } from "../tests/support/mcp.mjs";
import { build, cpuTime, openStdio, post, records } from "./server/support.mjs";
import { median, table } from "./support/report.mjs";

const IN_FLIGHT = 16;
const ROUNDS = 5;

/** The newest that all three speak. */
const REVISION = "2025-11-25";

const order = {
  items: [
    { sku: "TEA-1", qty: 2, size: "large" },
    { sku: "CUP-7", qty: 1 },
  ],
  address: { street: "1 Main Street", city: "Springfield", zip: "12345" },
  shipping: "express",
  note: "Ring twice.",
};

/** @type {[label: string, tool: string, input: object, calls: number][]} */
const CASES = [
  ["Two integers, async", "add", { a: 2, b: 40 }, 8000],
  ["A nested order, async", "place_order", order, 8000],
  ["Two integers, synchronous", "add_sync", { a: 2, b: 40 }, 8000],
  ["100 kB each way, async", "echo", records(100_000), 160],
];

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: REVISION, capabilities: {}, clientInfo: { name: "bench", version: "0" } },
});
const INITIALIZED = JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" });

/** @typedef {{ pid: number | undefined, send(message: string): Promise<string>, close(): Promise<unknown> }} Connection */

/** @param {string} server @returns {Promise<Connection>} */
async function overStdio(server) {
  const stdio = openStdio(server);
  await stdio.send(`${INITIALIZE}\n${INITIALIZED}`);
  return stdio;
}

/** @param {string} server @returns {Promise<Connection>} */
async function overHttp(server) {
  const [http, agent] = [await listen(server, { args: ["http"] }), new Agent({ keepAlive: true })];
  const url = `${http.url}mcp`;
  /** @type {Record<string, string>} */
  const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  headers.Origin = new URL(url).origin;
  const session = (await fetch(url, { method: "POST", headers, body: INITIALIZE })).headers.get("Mcp-Session-Id");
  Object.assign(headers, { "Mcp-Protocol-Version": REVISION }, session && { "Mcp-Session-Id": session });
  await fetch(url, { method: "POST", headers, body: INITIALIZED });
  return { ...http, send: (message) => post(url, headers, message, agent) };
}

let lastId = 0;

/** @param {Connection} connection @param {(typeof CASES)[number]} work @param {boolean} isMcp */
async function microsecondsPerCall({ pid, send }, [, name, input, calls], isMcp) {
  const params = JSON.stringify({ name, arguments: input });
  async function client() {
    for (let done = 0; done < calls; done += IN_FLIGHT) {
      const answer = await send(`{"jsonrpc":"2.0","id":${++lastId},"method":"tools/call","params":${params}}`);
      if (isMcp && !answer.includes('"structuredContent"')) assert.fail(answer.slice(0, 300));
    }
  }
  const start = cpuTime(pid);
  await Promise.all(Array.from({ length: IN_FLIGHT }, client));
  return ((cpuTime(pid) - start) * 1000) / calls;
}

/** The median for each server, over rounds in which they take turns. The fourth is bare axum.
 * @param {string[]} servers @param {typeof overStdio} open @param {(typeof CASES)[number]} work
 */
async function compare(servers, open, work) {
  const connections = await Promise.all(servers.map(open));
  const times = connections.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, connection] of connections.entries())
      times[at]?.push(await microsecondsPerCall(connection, work, at < 3));
  await Promise.all(connections.map((connection) => connection.close()));
  return times.map(median);
}

export async function run() {
  const { ours, rmcp, turbomcp, axum } = await build();
  const rows = [];
  for (const transport of ["stdio", "HTTP"]) {
    for (const work of CASES) {
      const [own = NaN, first = NaN, second = NaN, bare = 0] = await (transport === "stdio"
        ? compare([ours, rmcp, turbomcp], overStdio, work)
        : compare([ours, rmcp, turbomcp, axum], overHttp, work));
      rows.push([transport, work[0], own, first, second, bare || "", (own - bare) / (Math.min(first, second) - bare)]);
    }
  }
  table(
    `CPU time per call in µs, with ${IN_FLIGHT} in flight. The ratio is to the better peer, beyond bare axum`,
    ["Transport", "Call", "Ours", "rmcp", "turbomcp", "Bare axum", "Ratio"],
    rows,
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
