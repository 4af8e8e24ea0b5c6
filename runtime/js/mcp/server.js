// A handle as a server of the official SDK, which speaks the protocol. Rust checks the arguments.

import {
  CLIENT_CAPABILITIES_META_KEY,
  INVALID_PARAMS,
  McpServer,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
} from "@modelcontextprotocol/server";
import { withChoices } from "../choices.js";
import { calls, runnable } from "../dispatch.js";
import { INNER } from "../handle.js";
import { call } from "./call.js";
import { canAsk } from "./confirm.js";
import { shorten } from "./reply.js";

/** @import { Link, Served, ServedTool, Servers } from "./internal.js" */
/** @import { ServerOptions } from "./types.js" */

/** The other annotations are WebMCP's own. */
const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

/** @type {(servers: Servers, handle: any, options: ServerOptions) => Served} */
export function prepare(servers, handle, options) {
  const described = servers.get(handle?.definitions);
  if (!described || !handle.load) {
    const names = [...servers.values()].map(({ name }) => name).join(", ");
    throw new TypeError(
      `Only a wasm() or worker() handle of these toolsets can be served, from this package: ${names}.`,
    );
  }
  const { name = described.name, version = described.version, instructions = described.instructions } = options;
  const inner = handle[INNER];
  const tools = /** @type {ServedTool[]} */ (
    described.results.map((result, index) => ({ ...runnable(inner, inner.tools[index]), ...result }))
  );
  return { ...described, name, version, instructions, handle, tools, running: new Set() };
}

/** @type {(served: Served, link: Link, listChanged?: boolean) => McpServer} */
export function createServer(served, link, listChanged = false) {
  const { name, version, instructions, tools, views } = served;
  const forViews = { resources: { listChanged: false }, extensions: { "io.modelcontextprotocol/ui": {} } };
  const capabilities = { tools: { listChanged }, ...(views.length > 0 && forViews) };
  const mcp = new McpServer({ name, version }, { instructions, capabilities });
  const { server } = mcp;

  for (const [tool, view] of views)
    mcp.registerResource(tool, view.uri, { mimeType: view.mimeType }, () => ({ contents: [view] }));

  // The SDK holds `Mcp-Param-*` headers to the arguments only for a tool that is registered.
  for (const { definition } of tools) {
    const jsonSchema = { input: () => definition.inputSchema, output: () => definition.inputSchema };
    /** @type {any} */
    const inputSchema = { "~standard": { version: 1, vendor: "webmcp-tool", validate: () => ({}), jsonSchema } };
    mcp.registerTool(definition.name, { inputSchema }, () => ({ content: [] }));
  }

  server.setRequestHandler("tools/list", async ({ params }) => {
    if (params?.cursor !== undefined)
      throw new ProtocolError(INVALID_PARAMS, "this list is not paginated, so the server issued no cursor");
    return { tools: await Promise.all(tools.map(listing)) };
  });

  server.setRequestHandler("tools/call", ({ params }, { mcpReq: request }) => {
    const tool = tools.find(({ definition }) => definition.name === params.name);
    if (!tool)
      throw new ProtocolError(INVALID_PARAMS, `There is no tool named ${JSON.stringify(shorten(params.name, 200))}.`);
    /** @type {Record<string, any>} */
    const envelope = request.envelope ?? {};
    const client = link.handshake ?? {
      revision: server.getNegotiatedProtocolVersion() ?? envelope[PROTOCOL_VERSION_META_KEY],
      canAsk: canAsk(envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities()),
    };
    return call(served, tool, { client, link, request });
  });
  return mcp;
}

/** @type {(tool: ServedTool) => Promise<any>} With the choices that its arguments have now. */
export async function listing(tool) {
  const { annotations, inputSchema } = tool.definition;
  const hints = annotations && Object.fromEntries(Object.entries(annotations).filter(([key]) => HINTS.includes(key)));
  const ask = async () => JSON.parse(await calls.send(tool, "{}", { check: true, choices: true }));
  // If listing them fails, there are none to show, and calls are still checked.
  const current = tool.hasChoices ? withChoices(inputSchema, await ask().catch(() => ({}))) : inputSchema;
  return { ...tool.definition, inputSchema: current, annotations: hints };
}

/** @param {Served} served Resolves once the calls that are running now have ended. */
export const callsEnded = ({ running }) => Promise.all([...running].map(({ ended }) => ended));
