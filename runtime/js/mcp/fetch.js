// MCP's streamable HTTP as a Web-standard handler.
//
// Revisions before 2026-07-28 get a session id, which no server stores: it carries the one fact needed
// from the handshake, and tells whose call a cancellation or an answer is about.

import { PARSE_ERROR, createMcpHandler, readRequestBody } from "@modelcontextprotocol/server";
import { unlessAborted } from "../register.js";
import { PATIENCE_MS, canAsk } from "./confirm.js";
import { createGuard, refusal } from "./guard.js";
import { readMessage } from "./message.js";
import { log } from "./reply.js";
import { callsEnded, createServer, prepare } from "./server.js";

/** @import { McpServer } from "@modelcontextprotocol/server" */
/** @import { Link, Served, Servers } from "./internal.js" */
/** @import { HandlerOptions, WorkerContext } from "./types.js" */

/** Room for a message's other members, beside arguments of the largest size. */
const ENVELOPE_BYTES = 64 << 10;

/** workerd notices that a client has left only when it writes to it. */
const KEEP_ALIVE_MS = 1000;

/** Ends the session id of a client that can ask the person. */
const CAN_ASK = "-asks";

/** Without `identify`, callers are told apart by these. */
const CREDENTIALS = ["authorization", "cookie", "x-api-key"];

/** @type {(servers: Servers, options: HandlerOptions<any>) => (request: Request, env?: unknown, context?: WorkerContext) => Promise<Response>} */
export function createHandler(servers, options) {
  const open = createOpener(servers, options);
  const guard = createGuard(options);
  /** @type {Map<string, (message: any) => void>} The calls and questions that another request may end. */
  const waiting = new Map();

  /** @type {(request: Request, env: unknown, cleanups: (() => unknown)[]) => Promise<Response>} */
  async function respond(request, env, cleanups) {
    const refused = guard.check(request);
    if (refused) return refused;
    const user = await options.identify?.(request, env);
    if (user instanceof Response) return user;
    if (options.identify && !user) return refusal(401, "This server needs to know who is calling.");
    if (options.identify && typeof user !== "string") throw new TypeError(`"identify" must give a string.`);
    const served = await open({ request, env, user });
    cleanups.push(() => callsEnded(served).then(() => options.state === "request" && served.handle.dispose()));
    const { pathname, search } = new URL(request.url);
    const caller = JSON.stringify([pathname + search, user ?? CREDENTIALS.map((name) => request.headers.get(name))]);
    return exchange(served, request, { caller, waiting, cleanups });
  }

  return async (request, env, context) => {
    /** @type {(() => unknown)[]} */
    const cleanups = [];
    const responding = respond(request, env, cleanups).catch((error) => {
      const reference = log("a request failed", String(error?.stack ?? error));
      return refusal(500, `Internal error. The server's log has it under the reference ${reference}.`);
    });
    const { readable, writable } = new TransformStream();
    const sent = responding.then(({ body }) => body?.pipeTo(writable)).catch(() => {});
    const ended = sent.then(() => Promise.all(cleanups.map((cleanup) => cleanup())));
    // workerd drops what a request began once it has ended, which may be a step of any call on the state.
    context?.waitUntil?.(ended);
    const { body, status, headers } = await responding;
    const response = new Response(body && readable, { status, headers });
    guard.finish(request, response.headers);
    return response;
  };
}

/** @type {(servers: Servers, options: HandlerOptions<any>) => (source: any) => Promise<Served>} Finds a request's tools. */
function createOpener(servers, options) {
  const { state, identify, tools } = options ?? {};
  if (!["request", "user", "shared"].includes(state)) {
    throw new TypeError(
      `Say whose the tools' state is, with "state": "request" for a new one each time, "user" for one for each user, or "shared" for one that every caller sees.`,
    );
  }
  if (state === "user" && !identify) throw new TypeError(`State "user" needs "identify", which says who is calling.`);
  if (typeof tools !== "function") throw new TypeError(`"tools" takes a function such as () => Notes.wasm().`);
  const given = new WeakSet();
  /** @type {Map<string, Promise<Served>>} */
  const kept = new Map();

  /** @param {any} source */
  async function make(source) {
    const served = prepare(servers, await tools(source), options);
    if (given.has(served.handle)) throw new TypeError(`"tools" gave one handle twice. It must make a new one.`);
    given.add(served.handle);
    return served;
  }

  return (source) => {
    if (state === "request") return make(source);
    const key = state === "user" ? source.user : "";
    let making = kept.get(key);
    if (!making) {
      const forget = () => void kept.delete(key);
      kept.set(key, (making = make(source)));
      // What is `owned` runs when the handle is disposed of.
      making.then((served) => served.tools[0]?.owned?.add(forget), forget);
    }
    return making;
  };
}

/**
 * @param {Served} served
 * @param {Request} request
 * @param {{ caller: string, waiting: Map<string, (message: any) => void>, cleanups: (() => unknown)[] }} source
 */
async function exchange(served, request, { caller, waiting, cleanups }) {
  const body = await readRequestBody(request, served.maxInputBytes + ENVELOPE_BYTES);
  if (body.tooLarge) {
    return refusal(
      413,
      `The arguments are larger than the limit of ${served.maxInputBytes} bytes (the toolset's max_input_bytes). Send less at a time.`,
    );
  }
  let message;
  try {
    message = readMessage(body.text);
  } catch (/** @type {any} */ error) {
    return refusal(400, `Parse error: ${error.message}`, { code: PARSE_ERROR });
  }
  const { id, method, params, result, error } = message ?? {};
  const session = request.headers.get("mcp-session-id");
  const keyOf = (/** @type {unknown} */ about) => JSON.stringify([caller, session, about]);

  /** @type {(about: unknown) => Promise<any>} A promise, since in workerd one request cannot touch another's streams. */
  const expect = (about) =>
    new Promise((resolve) => {
      const key = keyOf(about);
      waiting.set(key, resolve);
      cleanups.push(() => waiting.get(key) === resolve && waiting.delete(key));
    });

  if (method === "notifications/cancelled") waiting.get(keyOf(params?.requestId))?.(undefined);
  if (!method && (result || error)) {
    const hear = waiting.get(keyOf(id));
    hear?.(result);
    if (hear) return new Response(null, { status: 202 });
    return refusal(
      409,
      "No call here waits for this answer from this caller. The call has ended, or another replica asked: route requests by their Mcp-Session-Id header.",
    );
  }

  /** @type {McpServer} */
  let server;
  /** @type {Link} */
  const link = {
    isOwner: false,
    caller,
    async ask(question, { id: relatedRequestId, signal }) {
      // The SDK would number each request's questions from 0, and the client could not tell them apart.
      const asked = { jsonrpc: "2.0", id: crypto.randomUUID(), ...question };
      // `AbortSignal.timeout` would keep Deno from exiting until it is up.
      const patience = new AbortController();
      const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
      cleanups.push(() => clearTimeout(timer));
      const answer = unlessAborted(expect(asked.id), patience.signal);
      server.server.transport?.send(asked, { relatedRequestId }).catch(() => {});
      return unlessAborted(answer, signal);
    },
  };
  const handler = createMcpHandler(
    ({ era }) => {
      if (era === "legacy") {
        const revision = request.headers.get("mcp-protocol-version") ?? "2025-03-26";
        link.handshake = { revision, canAsk: Boolean(session?.endsWith(CAN_ASK)) };
        if (session && method === "tools/call") expect(id).then(() => server.close());
      }
      return (server = createServer(served, link));
    },
    { responseMode: method === "tools/call" ? "sse" : "auto", keepAliveMs: KEEP_ALIVE_MS },
  );
  const response = await handler.fetch(request, { parsedBody: message });
  if (method === "initialize" && response.ok)
    response.headers.set("Mcp-Session-Id", crypto.randomUUID() + (canAsk(params?.capabilities) ? CAN_ASK : ""));
  return response;
}
