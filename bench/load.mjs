// 200 concurrent MCP clients make 100,000 calls on loopback. Fails on any error, or if memory grows.
import assert from "node:assert/strict";
import { Agent } from "node:http";
import { fileURLToPath } from "node:url";
import { listen } from "../tests/support/mcp.mjs";
import { build, call, mcpHeaders, memory, post } from "./server/support.mjs";

const CLIENTS = 200;
const CALLS = 100_000;
const SAMPLES = 10;

export async function run() {
  const server = await listen((await build()).ours, { args: ["http"] });
  const url = `${server.url}mcp`;
  const [latencies, rows, errors] = [[], [], []];

  /** Each has a connection of its own. Every other one speaks 2025-11-25. */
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
        rows.push({
          calls: latencies.length,
          errors: errors.length,
          "server memory, kB": Math.round(memory(server.pid).now / 1e3),
        });
      }
    }
    agent.destroy();
  }

  const start = performance.now();
  await Promise.all(Array.from({ length: CLIENTS }, (_, number) => client(number))).finally(server.close);
  const seconds = (performance.now() - start) / 1e3;
  assert.ifError(errors[0]);

  latencies.sort((a, b) => a - b);
  const percentile = (share) => latencies[Math.floor(share * CALLS)].toFixed(0);
  console.log(
    `${CLIENTS} clients: ${Math.round(CALLS / seconds)} calls a second, median ${percentile(0.5)} ms, 99th percentile ${percentile(0.99)} ms`,
  );
  console.table(rows);

  // Threads come and go with the load, so compare the peaks of the two halves.
  const peak = (half) => Math.max(...half.map((row) => row["server memory, kB"]));
  assert.ok(peak(rows.slice(SAMPLES / 2)) < 1.2 * peak(rows.slice(0, SAMPLES / 2)), "the server's memory grew");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
