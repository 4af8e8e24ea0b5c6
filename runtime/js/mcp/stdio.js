// MCP over standard input and output. The SDK's own transport would parse a call's arguments, and
// leave calls unanswered when input ends.

import { Console } from "node:console";
import { once } from "node:events";
import process from "node:process";
import { INVALID_REQUEST, PARSE_ERROR, parseJSONRPCMessage } from "@modelcontextprotocol/server";
import { serveStdio as serveTransport } from "@modelcontextprotocol/server/stdio";
import { TIME_TO_FINISH_MS } from "./call.js";
import { PATIENCE_MS } from "./confirm.js";
import { errorMessage, readMessage } from "./message.js";
import { callsEnded, createServer, listing, prepare } from "./server.js";

/** @import { McpServer, Transport } from "@modelcontextprotocol/server" */
/** @import { Link, Served, Servers } from "./internal.js" */
/** @import { ServeStdio } from "./types.js" */

/** How long a read-only call may go on once the server is stopping. It may be waiting for good. */
const TIME_TO_READ_MS = 5000;

/** @type {(servers: Servers, ...given: Parameters<ServeStdio>) => Promise<void>} */
export async function serveStdio(servers, handle, options = {}) {
  const served = prepare(servers, handle, options);
  const stopping = new AbortController();
  const stop = () => stopping.abort();
  const { transport, receive, answered } = createTransport(takeOutput(stop));
  await handle.load();

  /** @type {Link} */
  const link = {
    isOwner: true,
    caller: "",
    ask: (question, { send, signal }) =>
      send(question, { timeout: PATIENCE_MS, signal: AbortSignal.any([signal, stopping.signal]) }),
  };
  const hasChoices = served.tools.some((tool) => tool.hasChoices);
  /** @type {McpServer | undefined} */
  let server;
  if (hasChoices) await onListChange(served, () => server?.server.sendToolListChanged());
  const connection = serveTransport(() => (server = createServer(served, link, hasChoices)), { transport });

  process.once("SIGINT", stop).once("SIGTERM", stop);
  readLines(receive).then(stop, stop);
  if (!stopping.signal.aborted) await once(stopping.signal, "abort");
  // From here on a signal ends the process.
  process.off("SIGINT", stop).off("SIGTERM", stop);
  process.stdin.destroy();

  const timers = [
    setTimeout(() => served.running.forEach((call) => call.tool.readOnly && call.stop()), TIME_TO_READ_MS),
    setTimeout(() => served.running.forEach((call) => call.stop()), TIME_TO_FINISH_MS),
  ];
  await answered();
  await callsEnded(served);
  timers.forEach(clearTimeout);
  await connection.close();
  handle.dispose();
}

/**
 * Sends all other output to standard error, a worker's too.
 *
 * @param {() => void} onBroken
 * @returns {(text: string) => Promise<void>}
 */
function takeOutput(onBroken) {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  // Told to wait, a writer would listen for "drain" on the wrong stream.
  stdout.write = (/** @type {any[]} */ ...all) => (Reflect.apply(stderr.write, stderr, all), true);
  // The consoles of Deno and Bun do not write through `process.stdout`.
  Object.assign(console, new Console(stderr));
  stdout.on("error", onBroken);
  return (text) => new Promise((resolve) => write(text, () => resolve()));
}

/** @param {(line: string) => void} receive */
async function readLines(receive) {
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    lines.forEach(receive);
    // Answers must not pile up behind a client that does not read.
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }
  receive(unfinished);
}

/** @param {(text: string) => Promise<void>} write */
function createTransport(write) {
  /** @type {Set<unknown>} The ids of requests. */
  const unanswered = new Set();
  /** @type {(() => void) | undefined} */
  let onAnswered;
  const forget = (/** @type {unknown} */ id) => void (unanswered.delete(id) && !unanswered.size && onAnswered?.());

  /** @type {Transport} */
  const transport = {
    start: async () => {},
    close: async () => transport.onclose?.(),
    async send(message) {
      await write(`${JSON.stringify(message)}\n`);
      if (!("method" in message)) forget(message.id);
    },
  };

  /** @param {string} line */
  function receive(line) {
    if (!line.trim()) return;
    let message;
    try {
      parseJSONRPCMessage((message = readMessage(line.trim())));
    } catch (error) {
      const id = ["string", "number"].includes(typeof message?.id) ? message.id : undefined;
      const refusal =
        error instanceof SyntaxError
          ? errorMessage(id, PARSE_ERROR, `Parse error: ${error.message}`)
          : errorMessage(id, INVALID_REQUEST, "Invalid request");
      return void write(`${JSON.stringify(refusal)}\n`);
    }
    const { id, method, params } = message;
    if (method === "notifications/cancelled") forget(params?.requestId);
    // A subscription is answered only by closing the connection.
    else if (method && id !== undefined && method !== "subscriptions/listen") unanswered.add(id);
    transport.onmessage?.(message);
  }

  /** @returns {Promise<void>} */
  const answered = () => new Promise((resolve) => (unanswered.size ? (onAnswered = resolve) : resolve()));
  return { transport, receive, answered };
}

/** @type {(served: Served, notify: () => unknown) => Promise<void>} */
async function onListChange({ handle, tools }, notify) {
  const list = async () => JSON.stringify(await Promise.all(tools.filter((tool) => tool.hasChoices).map(listing)));
  let known = await list();
  // A client that has left, or has yet to connect, need not hear.
  handle.onChange(() =>
    list()
      .then((now) => known !== now && ((known = now), notify()))
      .catch(() => {}),
  );
}
