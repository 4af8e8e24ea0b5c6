// The official MCP clients behind one interface, and the servers that they call.
//
//   const mcp = await connectStdio(binary("hello"), { version: "v2" });
//   const { structuredContent, content, isError } = await mcp.callTool("say_hello", { name: "Ada" });
//   await mcp.close();
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const PATIENCE_MS = 60_000;

/** "v1" speaks 2025-11-25, and "v2" is pinned to 2026-07-28. */
export const VERSIONS = ["v1", "v2"];

/**
 * Starts `command` and talks to it. Resolves to `{ client, listTools, callTool, log, close }`.
 * With `elicit(params)`, which gives an elicitation's result, the client can ask the person.
 */
export async function connectStdio(command, { version = "v2", args = [], env, cwd, elicit, listChanged } = {}) {
  const Transport = version === "v1" ? StdioV1 : StdioV2;
  const transport = new Transport({ command, args, env, cwd, stderr: "pipe" });
  let log = "";
  transport.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  return { ...(await connect(transport, version, elicit, listChanged)), log: () => log };
}

/** As `connectStdio`, over streamable HTTP. */
export function connectHttp(url, { version = "v2", headers, elicit } = {}) {
  const Transport = version === "v1" ? HttpV1 : v2.StreamableHTTPClientTransport;
  return connect(new Transport(new URL(url), { requestInit: { headers } }), version, elicit);
}

async function connect(transport, version, elicit, listChanged) {
  const isV1 = version === "v1";
  const identity = { name: "webmcp-tool-tests", version: "0.0.0" };
  const capabilities = elicit ? { elicitation: { form: {} } } : {};
  const client = isV1
    ? new ClientV1(identity, { capabilities, listChanged })
    : new v2.Client(identity, { capabilities, listChanged, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  if (elicit)
    client.setRequestHandler(isV1 ? ElicitRequestSchema : "elicitation/create", ({ params }) => elicit(params));
  await client.connect(transport, { timeout: PATIENCE_MS });

  return {
    client,
    /** From then on, the client holds each result to its tool's output schema. */
    listTools: async () => (await client.listTools()).tools,
    callTool(name, input = {}, { signal, onProgress } = {}) {
      const [call, options] = [
        { name, arguments: input },
        { signal, onprogress: onProgress },
      ];
      return isV1 ? client.callTool(call, undefined, options) : client.callTool(call, options);
    },
    close: () => client.close(),
  };
}

/**
 * Starts a server whose first line of output holds its URL. Resolves to `{ url, pid, log, close }`.
 * @param {string} command
 * @param {{ args?: string[], env?: Record<string, string> }} [options]
 */
export async function listen(command, { args = [], env } = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  const closed = once(child, "close");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => [""])]);
  const url = /http:\/\/\S+/.exec(line)?.[0];
  /** @param {NodeJS.Signals} [signal] */
  async function close(signal) {
    child.kill(signal);
    return closed;
  }
  if (url) return { url, pid: child.pid, log: () => log, close };
  await close();
  throw new Error(`${command} did not start: ${line}${log}`);
}

/** Resolves to the first truthy value of `probe`. */
export async function until(probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${probe}`);
}

/** A 2026-07-28 request, for sending without a client. */
export function request(id, method, params = {}, capabilities = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    ...params._meta,
  };
  return { jsonrpc: "2.0", method, params: { ...params, _meta }, id };
}

/** The HTTP headers that go with a `request`. */
export function headersFor({ method, params }) {
  return {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
    "Mcp-Protocol-Version": "2026-07-28",
    "Mcp-Method": method,
    ...(params.name && { "Mcp-Name": params.name }),
  };
}
