// Our MCP server beside rmcp's `#[tool]`, and how it scales with the payload. Needs Linux and valgrind.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { listen, request } from "../tests/support/mcp.mjs";
import { build, call, cpuTime, mcpHeaders, memory, openStdio, pageHeaders, post } from "./server/support.mjs";

const INPUTS = {
  add: { a: 2, b: 40 },
  place_order: {
    items: [
      { sku: "TEA-1", qty: 2, size: "large" },
      { sku: "CUP-7", qty: 1 },
    ],
    address: { street: "1 Main Street", city: "Springfield", zip: "12345" },
    shipping: "express",
    note: "Ring twice.",
  },
};

const ROUNDS = 9;

const ratio = (ours, theirs) => Number((ours / theirs).toFixed(2));

export async function run() {
  const { ours, rmcp } = await build();

  console.log("Instructions per MCP call over stdio (callgrind, 250 calls less 50)");
  const rows = {};
  for (const name of Object.keys(INPUTS)) {
    const [own, rebuilt, stored] = [
      await perCall([ours], name),
      await perCall([rmcp], name),
      await perCall([rmcp, "stored"], name),
    ];
    rows[name] = {
      ours: own,
      "rmcp default": rebuilt,
      "rmcp stored": stored,
      "of default": ratio(own, rebuilt),
      "of stored": ratio(own, stored),
    };
  }
  console.table(rows);

  console.log("Bytes in tools/list, for three tools");
  const [own, theirs] = [await listBytes(ours), await listBytes(rmcp)];
  console.table(
    Object.fromEntries(
      Object.keys(own).map((part) => [
        part,
        { ours: own[part], rmcp: theirs[part], ratio: ratio(own[part], theirs[part]) },
      ]),
    ),
  );

  console.log("Records sent and returned: the server's CPU time per call, and the growth of its peak memory");
  console.table(await scaling(ours));
}

async function perCall(server, name) {
  async function total(calls) {
    const stdio = openStdio("valgrind", ["--tool=callgrind", "--callgrind-out-file=/dev/null", ...server]);
    for (let id = 0; id < calls; id++) {
      assert.ok(JSON.parse(await stdio.send(JSON.stringify(call(id, name, INPUTS[name])))).result.structuredContent);
    }
    return Number(/Collected : (\d+)/.exec(await stdio.close())[1]);
  }
  return Math.round(((await total(250)) - (await total(50))) / 200);
}

async function listBytes(server) {
  const stdio = openStdio(server);
  const { tools } = JSON.parse(await stdio.send(JSON.stringify(request(1, "tools/list")))).result;
  await stdio.close();
  const bytes = (value) => Buffer.byteLength(JSON.stringify(value));
  return { "input schemas": bytes(tools.map((tool) => tool.inputSchema)), "whole tools": bytes(tools) };
}

/** Each opens a fresh server, and gives a function that prepares one request. */
const TRANSPORTS = {
  stdio(server) {
    const stdio = openStdio(server);
    const prepare = (input) => stdio.send.bind(null, JSON.stringify(call(1, "echo", input)));
    return { ...stdio, prepare };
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

function records(bytes) {
  const record = (id) => ({ id: 100_000 + id, name: `record ${100_000 + id}`, score: 0.5 });
  return { records: Array.from({ length: bytes / (JSON.stringify(record(0)).length + 1) }, (_, id) => record(id)) };
}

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
      rows.push({
        transport,
        kB: bytes / 1e3,
        ms: ratio(ms, 1),
        "× last row": previous ? ratio(ms, previous) : "",
        "memory, kB": Math.round(growth / 1e3),
        "× payload": ratio(growth, bytes),
      });
      previous = ms;
    }
  }
  return rows;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
