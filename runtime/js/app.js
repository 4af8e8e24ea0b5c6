// A view's end of the MCP Apps bridge: JSON-RPC with the parent frame, in revision 2026-01-26.

import { ToolError, received, serialize, tell, toToolError, typed, unlessAborted } from "./register.js";

/** @import { Call } from "./call.js" */
/** @import { Described } from "./internal.js" */
/** @import { AppOptions, Handle } from "./types.js" */

/** @type {() => { opener: string, tools: Described[] } | undefined} What the server wrote into this document. */
const served = () => /** @type {any} */ (globalThis).__webmcpView;

/** @type {Map<unknown, (answer: any) => void>} By id. */
const requests = new Map();
/** @type {{ handle: Handle<any>, listeners: Set<unknown>, options: AppOptions }[]} They share one connection. */
const members = [];
/** Disposing of a handle stops its listeners, and `join` gives each one. */
const live = () => members.filter(({ listeners }) => listeners.size);
/** @type {Promise<any> | undefined} The host's capabilities. */
let connection;
/** @type {any} */
let context;
/** @type {string[]} The arguments that the host has announced, as JSON. */
const inputs = [];
/** @type {[string, Promise<any>][] | undefined} The view's own calls, until the opening one has ended. */
let ownCalls = [];
/** @type {(result?: any) => void} */
let endOpening;
/** @type {Promise<any>} */
const opening = new Promise((settle) => (endOpening = settle)).finally(() => (ownCalls = undefined));

/** @type {(message: object) => void} A view cannot know its host's origin. */
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** @type {(method: string, params?: object, signal?: AbortSignal) => Promise<any>} Gives the whole response. */
function exchange(method, params, signal) {
  // Another script in the view may use the bridge too.
  const id = `${Math.random()}`;
  return new Promise((settle) => {
    requests.set(id, settle);
    signal?.addEventListener("abort", () => {
      if (requests.has(id)) post({ method: "notifications/cancelled", params: { requestId: id } });
      settle({ error: signal.reason });
    });
    post({ id, method, params });
  }).finally(() => requests.delete(id));
}

/** @type {(method: string, params?: object) => Promise<any>} */
async function request(method, params) {
  const { result, error } = await exchange(method, params);
  if (error) throw new ToolError(`The host refused ${method}: ${error.message}`, "unavailable");
  return result;
}

/** @type {Record<string, (params: any) => unknown>} */
const handlers = {
  ping() {},
  "ui/notifications/host-context-changed": follow,
  "ui/notifications/tool-input"({ arguments: input = {} }) {
    if (inputs.push(JSON.stringify(input)) === 1) live().forEach(({ options }) => tell(options.onInput, input));
  },
  async "ui/notifications/tool-result"(result) {
    // A host may announce the view's own calls in the same way. Our servers say whose result it is.
    const name = result._meta?.["webmcp-tool/call"]?.name;
    const calls = name ? [] : (ownCalls ?? []).filter(([json]) => inputs.includes(json));
    for (const [, answer] of calls) if (isSame((await answer).result?.content, result.content)) return;
    if (!name || name === (openerName() ?? name)) endOpening(result);
  },
  "ui/notifications/tool-cancelled": () => endOpening(),
  async "ui/resource-teardown"() {
    for (const { handle, options } of live()) {
      await Promise.resolve().then(options.onTeardown).catch(console.error);
      handle.dispose();
    }
  },
};

/** @type {(a: unknown, b: unknown) => boolean} */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

const openerName = () => served()?.opener ?? context?.toolInfo?.tool.name;

/** @param {MessageEvent} event */
async function receive({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params = {} } = data;
  if (!method) return requests.get(id)?.(data);
  const handler = handlers[method];
  await handler?.(params);
  if (id !== undefined)
    post(handler ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
}

/** @param {any} changes */
function follow(changes) {
  const root = document.documentElement;
  for (const name in context?.styles?.variables) root.style.removeProperty(name);
  const { theme, styles } = (context = { ...context, ...changes });
  if (theme) root.style.colorScheme = root.dataset.theme = theme;
  for (const name in styles?.variables) root.style.setProperty(name, styles.variables[name] ?? "");
  const fonts = changes?.styles?.css?.fonts;
  if (fonts) root.appendChild(document.createElement("style")).append(fonts);
  live().forEach(({ options }) => tell(options.onHostChange, context));
}

function reportSizes() {
  const root = document.documentElement;
  const observer = new ResizeObserver(() => {
    // A root that fills its frame would otherwise never shrink or grow.
    const { height } = root.style;
    root.style.height = "max-content";
    const params = { width: innerWidth, height: Math.ceil(root.getBoundingClientRect().height) };
    root.style.height = height;
    post({ method: "ui/notifications/size-changed", params });
  });
  observer.observe(root);
  observer.observe(document.body ?? root);
}

async function connect() {
  if (globalThis.parent === globalThis.window) throw new ToolError("app() works only in a view.", "unavailable");
  addEventListener("message", receive);
  const { hostCapabilities, hostContext } = await request("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "view", version: "1" },
    appCapabilities: {},
  });
  follow(hostContext);
  post({ method: "ui/notifications/initialized" });
  reportSizes();
  return hostCapabilities;
}

/** @param {Described} tool A bundler may have copied it into the view long ago. */
function assertCurrent({ definition: ours }) {
  const theirs = served()?.tools.find((tool) => tool.definition.name === ours.name)?.definition;
  if (theirs?.inputSchema && !isSame([ours.inputSchema, ours.outputSchema], [theirs.inputSchema, theirs.outputSchema]))
    throw new ToolError(`"${ours.name}" has changed since this view was bundled.`, "unavailable");
}

/** @type {(tool: Described, result: any) => unknown} */
function outputOf({ definition, wrapped, isContent }, result) {
  const { content, structuredContent, isError, _meta } = result;
  const text = content?.find((/** @type {any} */ block) => block.type === "text")?.text ?? "";
  if (isError) throw received({ error: text, ..._meta?.["webmcp-tool/error"] });
  if (isContent) return result;
  if (structuredContent) return wrapped ? (structuredContent.result ?? null) : structuredContent;
  if (definition.outputSchema) throw new ToolError("The host left out the tool's result.", "unsendable");
  return text;
}

/**
 * Connects a handle to the host, and gives what its methods do.
 *
 * @param {Described[]} tools
 * @param {Handle<any>} handle
 * @param {Set<unknown>} listeners
 * @param {AppOptions} [options]
 */
export function join(tools, handle, listeners, options = {}) {
  handle.onChange(() => {});
  members.push({ handle, listeners, options });
  if (listeners.size && context) tell(options.onHostChange, context);
  if (listeners.size && inputs[0]) tell(options.onInput, JSON.parse(inputs[0]));
  (connection ??= connect()).catch(console.error);

  return {
    /** @type {(tool: Described, json: string, call: Call, signal: AbortSignal) => Promise<string>} */
    async call(tool, json, { check }, signal) {
      // The bridge has no way to check arguments without running the tool.
      if (check) return json;
      await unlessAborted(connection, signal);
      if (signal.aborted) throw signal.reason;
      assertCurrent(tool);
      const { name, annotations } = tool.definition;
      const answer = exchange("tools/call", { name, arguments: JSON.parse(json) }, signal);
      ownCalls?.push([json, answer]);
      const { result, error } = await answer;
      if (!error) return JSON.stringify(outputOf(tool, result));
      // These codes say that the method or the tool was not found.
      if (annotations?.readOnlyHint || error.code === -32601 || error.code === -32602)
        throw signal.aborted ? error : new ToolError(error.message, "unavailable");
      throw new ToolError(`${error.message} The tool may have run. Check before calling it again.`, "unknown");
    },

    /** @param {string[]} keys */
    async opening(...keys) {
      await connection;
      const result = await opening;
      const { name = openerName(), arguments: input = JSON.parse(inputs[0] ?? "{}") } =
        result?._meta?.["webmcp-tool/call"] ?? {};
      const expected = tools.filter((tool) =>
        keys[0] ? keys.includes(tool.key) : tool.definition._meta?.ui?.resourceUri,
      );
      const tool = expected.find(({ definition }) => (name ? definition.name === name : !expected[1]));
      if (!tool) throw new TypeError(`This view was opened by ${name ?? "an unknown tool"}.`);
      const call = { key: tool.key, name: tool.definition.name };
      try {
        if (!result) throw new ToolError("The call was cancelled.", "cancelled");
        assertCurrent(tool);
        const output = typed(tool, "output", outputOf(tool, result));
        return { ...call, ok: true, input: typed(tool, "input", input), output };
      } catch (error) {
        return { ...call, ok: false, input, error: toToolError(error, /** @type {any} */ (tool)) };
      }
    },

    /** @param {string | object} value */
    async updateContext(value) {
      const { updateModelContext } = await connection;
      const text = typeof value === "string" ? value : serialize(value, "context");
      const data = updateModelContext?.structuredContent && text !== value && { structuredContent: JSON.parse(text) };
      await request("ui/update-model-context", { content: [{ type: "text", text }], ...data });
    },

    /** @type {typeof request} */
    request: async (method, params) => (await connection, request(method, params)),
  };
}
