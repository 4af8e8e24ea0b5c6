// @ts-check
// 200 concurrent MCP clients make 100,000 calls on loopback. Fails on any error, or if memory grows.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { fileURLToPath } from "node:url";
import { listen } from "../tests/support/mcp.mjs";
import { build, call, mcpHeaders, memory, post } from "./server/support.mjs";
import { median, percentile, seconds, table, whole } from "./support/report.mjs";

const CLIENTS = 200;
const CALLS = 100_000;
const SAMPLES = 10;

export async function run() {
  const server = await listen((await build()).ours, { args: ["http"] });
  const url = `${server.url}mcp`;
  /** @type {number[]} */
  const latencies = [];
  /** @type {{ calls: number, failed: number, bytes: number }[]} */
  const samples = [];
  /** @type {unknown[]} */
  const errors = [];

  /** Each has a connection of its own. Every other one speaks 2025-11-25. @param {number} number */
  async function client(number) {
    const agent = new Agent({ keepAlive: true });
    const isOld = number % 2 === 1;
    const headers = {
      ...mcpHeaders("add"),
      ...(isOld && { "Mcp-Protocol-Version": "2025-11-25", "Mcp-Session-Id": `client-${number}` }),
    };
    for (let id = 0; id < CALLS / CLIENTS && errors.length === 0; id++) {
      const message = call(id, "add", { a: number, b: id });
      if (isOld) delete message.params._meta;
      const start = performance.now();
      try {
        assert.equal(
          JSON.parse(await post(url, headers, JSON.stringify(message), agent)).result.structuredContent.sum,
          number + id,
        );
      } catch (error) {
        errors.push(error);
      }
      if (latencies.push(performance.now() - start) % (CALLS / SAMPLES) === 0) {
        samples.push({ calls: latencies.length, failed: errors.length, bytes: memory(server.pid).now });
      }
    }
    agent.destroy();
  }

  const elapsed = await seconds(() =>
    Promise.all(Array.from({ length: CLIENTS }, (_, number) => client(number))).finally(server.close),
  );
  assert.ifError(errors[0]);

  table(
    `${CLIENTS} clients at once`,
    ["Calls a second", "Median, ms", "99th percentile, ms"],
    [[CALLS / elapsed, median(latencies), percentile(latencies, 0.99)]],
  );
  table(
    "The server under that load",
    ["Calls", "Errors", "Memory, kB"],
    samples.map(({ calls, failed, bytes }) => [calls, failed, whole(bytes / 1e3)]),
  );

  // Threads come and go with the load, so compare the peaks of the two halves.
  const peak = (/** @type {typeof samples} */ half) => Math.max(...half.map(({ bytes }) => bytes));
  assert.ok(peak(samples.slice(SAMPLES / 2)) < 1.2 * peak(samples.slice(0, SAMPLES / 2)), "the server's memory grew");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
