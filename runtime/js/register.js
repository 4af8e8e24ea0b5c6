// An agent's way in: registration, and the two ends of a call. call.js has what lies between.
// The Rust feature `page` loads this file too, so it imports nothing.

/**
 * @typedef {object} Tool
 * @property {string} key
 * @property {import("./types.js").Definition} definition
 * @property {boolean} [wrapped] An agent gets `{ result }`.
 * @property {boolean} [confirm]
 * @property {number} [timeoutMs]
 * @property {number} [maxResultBytes]
 * @property {import("./bytes.js").Convert} [convert] Present if one of its types holds `Bytes`.
 * @property {boolean} [hasChoices]
 * @property {(tool: Registered, offer: Offer, signal: AbortSignal) => Promise<void>} [keep] Registers a
 *   tool whose definition may change, or which the caller may not have.
 * @property {(json: string, event: any, hooks: import("./types.js").Hooks<any>, client: Client) => string | Promise<string>} answer
 *   This and the next are call.js's, for this tool.
 * @property {(json: string) => ToolError | undefined} tooLarge
 * @property {Set<() => void>} [owned] What the tool's owner must stop when it is disposed of.
 * @property {() => AbortSignal} [nextInterruption] Aborts when the tool's instance panics or is replaced.
 */

/** @typedef {import("./types.js").Definition & { execute(input: unknown, client?: Client): unknown }} Registered */
/** @typedef {(tool: Registered, signal: AbortSignal) => Promise<void>} Offer */
/** @typedef {import("./types.js").RegisterOptions<any> & { adapt?: Adapt }} Options */

/**
 * A form's way to stand between the host and a tool. `nextEnd` gives a signal that ends a question.
 *
 * @typedef {(tool: Registered, nextEnd: () => AbortSignal) => Registered} Adapt
 */

/**
 * Who makes an agent's call. If it came through a registration, it has the last two.
 *
 * @typedef {import("./types.js").CallOptions & { definition?: import("./types.js").Definition, withdrawn?: AbortSignal }} Client
 */

/**
 * A tool that a registration has chosen.
 *
 * @typedef {object} Entry
 * @property {AbortController} withdrawal
 * @property {AbortController} listing It also ends when the tool is listed again in other words.
 * @property {string} words
 * @property {Promise<{ key: string, name: string, cause: any } | undefined>} refusal
 */

export class ToolError extends Error {
  /**
   * @param {string} message
   * @param {import("./types.js").ToolErrorKind} [kind]
   * @param {import("./types.js").ToolErrorOptions<any>} [options]
   */
  constructor(message, kind = "failed", options) {
    super(message, options);
    /** @readonly */
    this.name = "ToolError";
    this.kind = kind;
    this.data = options?.data;
    this.status = options?.status;
    this.retryAfter = options?.retryAfter;
  }
}

/**
 * Reads an error as Rust sends it.
 *
 * @param {{ error: string, kind?: import("./types.js").ToolErrorKind, data?: unknown }} sent
 * @param {import("./types.js").ToolErrorOptions<any>} [options]
 */
export function received({ error, kind, data }, options) {
  if (kind === "unsendable") console.error(error);
  return new ToolError(error, kind, { ...options, data });
}

/** @type {(cause: any, tool?: Tool) => ToolError} With `tool`, its data gets the type that TypeScript says. */
export function toToolError(cause, tool) {
  if (!(cause instanceof ToolError)) return new ToolError(String(cause?.message ?? cause), "failed", { cause });
  if (tool?.convert) cause.data = tool.convert("error", cause.data);
  return cause;
}

/** @type {(tool: Pick<Tool, "convert">, part: "input" | "output", value: unknown) => any} From JSON's types to the page's. */
export const typed = ({ convert }, part, value) => (convert ? convert(part, value) : value);

/** @type {typeof typed} And back. */
export const plain = ({ convert }, part, value) => (convert ? convert(part, value, true) : value);

/** The page may not register tools, and the console has been told why. */
let isDenied = false;

/** @type {Set<string>} The names that these bindings have on offer. */
const names = new Set();

const NO_PERMISSION = `This page lacks the permission "tools". Put allow="tools" on its <iframe>, and allow it in any Permissions-Policy header.`;

/** @param {string} reason */
function deny(reason) {
  if (!isDenied) console.warn(`webmcp-tool offers no tools to agents. ${reason}`);
  isDenied = true;
}

/** @returns {any} The page's WebMCP, if it has one and is not known to lack the permission. */
function findHost() {
  const { document, navigator } = /** @type {any} */ (globalThis);
  const host = document?.modelContext ?? navigator?.modelContext;
  const policy = host && document?.featurePolicy;
  if (policy?.features().includes("tools") && !policy.allowsFeature("tools")) deny(NO_PERMISSION);
  return isDenied ? undefined : host;
}

/** @param {Promise<unknown>} registering Agents wait for it before they read the page's tools. */
function waitForTools(registering) {
  try {
    findHost()?.waitForToolsUntil?.(registering);
  } catch (/** @type {any} */ error) {
    // `registerTool` reports anything else.
    if (error.name === "NotAllowedError") deny(NO_PERMISSION);
  }
}

/**
 * @param {Tool[]} tools
 * @param {Options} [options] The hooks are read on each call, so they may be getters.
 * @returns {import("./types.js").Registration<any>}
 */
export function register(tools, options = {}) {
  const { prefix = "", exposedTo, adapt, signal } = options;
  const host = findHost();
  /** @type {Map<Tool, Entry>} */
  const entries = new Map();
  /** @type {Options["cancelOnUnregister"]} */
  let cancels;
  let isOver = Boolean(signal?.aborted);

  /** @param {Tool} tool */
  function withdraw(tool) {
    const entry = entries.get(tool);
    entries.delete(tool);
    entry?.listing.abort();
    entry?.withdrawal.abort(cancelled());
  }

  function unregister() {
    isOver = true;
    tools.forEach(withdraw);
    tools[0]?.owned?.delete(unregister);
    signal?.removeEventListener("abort", unregister);
  }

  /** @param {import("./types.js").ToolSelection<any>} selection */
  function update({ only, overrides, cancelOnUnregister }) {
    const chosen = new Set(only?.map((key) => find(tools, key)) ?? tools);
    if (!host || isDenied || isOver) return Promise.resolve();
    // A tool that is for views only is no agent's.
    for (const tool of chosen) if (String(tool.definition._meta?.ui?.visibility) === "app") chosen.delete(tool);
    cancels = cancelOnUnregister;
    for (const tool of entries.keys()) if (!chosen.has(tool)) withdraw(tool);
    const added = [...chosen].filter((tool) => !entries.has(tool));
    for (const tool of chosen) {
      const { title = tool.definition.title, description = tool.definition.description } = overrides?.[tool.key] ?? {};
      const [entry, words] = [entries.get(tool), JSON.stringify([title, description])];
      if (entry?.words === words) continue;
      entry?.listing.abort();
      const [listing, withdrawal] = [new AbortController(), entry?.withdrawal ?? new AbortController()];
      const name = prefix + tool.definition.name;
      const definition = { ...tool.definition, name, description, ...(title !== undefined && { title }) };
      const refusal = list(tool, definition, listing.signal, withdrawal.signal).then(
        () => undefined,
        (cause) => {
          if (listing.signal.aborted || isDenied) return undefined;
          // With only some of its tools on offer, an agent would act on two states as if they were one.
          if (cause.isNameTaken) added.forEach(withdraw);
          return { key: tool.key, name, cause };
        },
      );
      entries.set(tool, { withdrawal, listing, words, refusal });
    }
    const refusals = Promise.all([...entries.values()].map((entry) => entry.refusal));
    waitForTools(refusals);
    return refusals.then((all) => {
      const refused = all.filter((refusal) => refusal !== undefined);
      const { cause } = refused[0] ?? {};
      if (!cause || isOver) return;
      const lines = refused.map((it) => `\n- ${it.name}: ${it.cause.message}`);
      const keys = new Set([...refused, ...added.filter((tool) => !entries.has(tool))].map(({ key }) => key));
      const error = new Error(`The browser refused to register:${lines.join("")}`, { cause });
      throw Object.assign(error, { name: cause.name, refused: [...keys] });
    });
  }

  /** @type {(tool: Tool, definition: import("./types.js").Definition, until: AbortSignal, withdrawn: AbortSignal) => Promise<void>} */
  function list(tool, definition, until, withdrawn) {
    /** @type {Registered} */
    const registered = {
      ...definition,
      execute(input, { signal: own, onProgress } = {}) {
        const ends = cancels === true || (cancels && cancels.includes(tool.key));
        const signal = ends ? anyOf(own, withdrawn) : own;
        return execute(tool, input, options, { signal, onProgress, definition, withdrawn });
      },
    };
    const nextEnd = () => anyOf(withdrawn, tool.nextInterruption?.());
    /** @type {Offer} */
    const toHost = async (it, signal) =>
      offer(host, adapt?.(it, nextEnd) ?? it, exposedTo ? { signal, exposedTo } : { signal });
    return tool.keep ? tool.keep(registered, toHost, until) : toHost(registered, until);
  }

  const ready = update(options);
  if (!isOver) tools[0]?.owned?.add(unregister);
  signal?.addEventListener("abort", unregister);
  return {
    ready,
    get supported() {
      return Boolean(host) && !isDenied;
    },
    update,
    unregister,
  };
}

/**
 * Hands one tool to the host.
 *
 * @type {(host: any, tool: Registered, options: { signal: AbortSignal, exposedTo?: readonly string[] }) => Promise<void>}
 */
async function offer(host, { outputSchema, ...tool }, options) {
  const [{ name }, { signal }] = [tool, options];
  try {
    const added = host.registerTool(outputSchema ? { ...tool, outputSchema: orFailure(outputSchema) } : tool, options);
    // Early hosts return no promise, and may ignore the signal.
    if (!added?.then) signal.addEventListener("abort", () => quietly(() => host.unregisterTool?.(name)));
    await added;
  } catch (/** @type {any} */ cause) {
    if (cause.name === "NotAllowedError") deny(NO_PERMISSION);
    if (cause.name === "SecurityError" && !options.exposedTo) deny(cause.message);
    if (isDenied || signal.aborted) throw cause;
    // Hosts' errors do not tell a name that is taken from a schema that is refused.
    /** @param {{ name: string, source?: unknown, window?: unknown }} other It may be a frame's. */
    const hasName = (other) => other.name === name && (other.source ?? other.window ?? globalThis) === globalThis;
    if (names.has(name) || (await host.getTools?.())?.some(hasName)) {
      const message = `${cause.message} (To offer two states at once, give each registration a "prefix".)`;
      throw Object.assign(new Error(message, { cause }), { name: cause.name, isNameTaken: true });
    }
    // The tool is still of use without this schema.
    if (outputSchema && !signal.aborted) return offer(host, tool, options);
    throw cause;
  }
  if (!signal.aborted) names.add(name);
  signal.addEventListener("abort", () => names.delete(name));
}

/** @param {import("./types.js").ObjectSchema} schema A failure is returned, and an agent may check it against this. */
function orFailure({ $defs, ...success }) {
  const failed = {
    type: "object",
    properties: { content: { type: "array" }, isError: { const: true } },
    required: ["content", "isError"],
  };
  return { type: "object", anyOf: [success, failed], ...(Boolean($defs) && { $defs }) };
}

/** @param {() => unknown} withdraw */
function quietly(withdraw) {
  try {
    withdraw();
  } catch {
    // The host honoured the signal, so the tool is gone already.
  }
}

/**
 * @param {Tool[]} tools
 * @param {string} key
 */
export function find(tools, key) {
  const found = tools.find((tool) => tool.key === key);
  if (found) return found;
  throw new TypeError(`There is no tool "${key}". The keys are ${tools.map((tool) => tool.key).join(", ")}.`);
}

/** @param {(AbortSignal | undefined)[]} signals */
export const anyOf = (...signals) => AbortSignal.any(signals.filter((signal) => signal !== undefined));

/** A `confirm` hook for a call that the person has just agreed to, which need not wait for other questions. */
export const agreed = () => true;

/**
 * An agent's call, from its arguments to what it reads. Never rejects.
 *
 * @param {Tool} tool
 * @param {unknown} input
 * @param {import("./types.js").Hooks<any>} hooks
 * @param {Client} client
 * @returns {Promise<any>}
 */
export async function execute(tool, input, hooks, client) {
  const { definition = tool.definition } = client;
  /** @type {any} */
  const event = { key: tool.key, name: definition.name, input };
  let output = "";
  let error;
  try {
    const text = tool.answer(serialize(input), event, hooks, client);
    output = typeof text === "string" ? text : await text;
  } catch (thrown) {
    error = toToolError(thrown, tool);
  }
  if (hooks.onResult) {
    try {
      // The state's listeners hear first.
      await undefined;
      // Parsed twice, so that the page cannot change what the agent reads.
      await hooks.onResult(
        error
          ? { ...event, ok: false, error }
          : { ...event, ok: true, output: typed(tool, "output", JSON.parse(output)) },
      );
    } catch (thrown) {
      console.error(thrown);
    }
  }
  error ??= tool.tooLarge(output);
  if (error) return failure(error);
  const result = JSON.parse(output);
  return tool.wrapped ? { result } : result;
}

/**
 * @param {Error} error
 * @returns {import("./types.js").AgentFailure}
 */
export const failure = (error) => ({ content: [{ type: "text", text: error.message }], isError: true });

export const cancelled = () => new ToolError("The call was cancelled.", "cancelled");

export const declined = () => new ToolError("The person declined this call, so the tool did not run.", "declined");

/** @type {(reason: Pick<ToolError, "message" | "kind">) => ToolError} For a write that is stopped halfway. */
export const afterStart = ({ message, kind }) =>
  new ToolError(`${message} The tool had started, so it may have made changes. Check before calling it again.`, kind);

/** @type {<T>(work: T | Promise<T>, signal?: AbortSignal) => Promise<T>} */
export const unlessAborted = (work, signal) =>
  new Promise((resolve, reject) => {
    Promise.resolve(work).then(resolve, reject);
    signal?.addEventListener("abort", () => reject(signal.reason));
    signal?.throwIfAborted();
  });

/** @type {(listener: Function | undefined, value?: unknown) => void} A listener's failure is only logged. */
export function tell(listener, value) {
  try {
    listener?.(value);
  } catch (error) {
    console.error(error);
  }
}

/**
 * `JSON.stringify`, refusing what it would change or choke on.
 *
 * @param {unknown} value
 * @param {string} [subject]
 */
export function serialize(value = {}, subject = "arguments") {
  let json, cause;
  try {
    json = JSON.stringify(value);
    if (isPlain(value)) return json;
  } catch (error) {
    cause = error;
  }
  const [found, ...steps] = misfit(value, []) ?? [];
  if (!found && json) return json;
  if (!found) throw cause;
  const path = steps.toReversed().slice(0, 32).join("").replace(/^\./, "");
  throw new ToolError(
    `Invalid ${subject}:\n- ${path && `${path}: `}JSON cannot hold ${found}`,
    subject === "result" ? "unsendable" : "invalid",
  );
}

/** @type {(value: any) => boolean} The quick test, which passes only what is sure to be JSON. It is small, so engines inline it. */
const isPlain = (value) =>
  typeof value === "object"
    ? hasPlainContents(value)
    : typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);

/** @type {typeof isPlain} */
function hasPlainContents(value) {
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) if (!isPlain(value[index])) return false;
  } else if (value !== null) {
    if (Object.getPrototypeOf(value) !== Object.prototype) return false;
    for (const key in value) {
      const item = value[key];
      if (item !== undefined && !isPlain(item)) return false;
    }
  }
  return true;
}

/**
 * The first thing in `value` that JSON cannot hold, then its path from the inside out.
 *
 * @param {any} value
 * @param {object[]} parents
 * @returns {string[] | undefined}
 */
function misfit(value, parents) {
  const type = typeof value;
  if (value === null || type === "string" || type === "boolean" || Number.isFinite(value)) return undefined;
  if (type === "number" || type === "undefined") return [`${value}`];
  if (typeof value.toJSON === "function") value = value.toJSON() ?? NaN;
  else if (type !== "object") return [`a ${type}`];
  if (typeof value !== "object") return misfit(value, parents);
  if (ArrayBuffer.isView(value))
    return [`this ${value.constructor.name}. Rust's \`Bytes\` is a Uint8Array in \`tools\`, and base64 to agents`];
  if (parents.includes(value)) return ["a circular reference"];
  if (parents.push(value) > 1000) return ["nesting this deep"];
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const found = misfit(value[index], parents);
      if (found) return [...found, `[${index}]`];
    }
  } else {
    const keys = Object.keys(value);
    const tag = keys.length ? "Object" : Object.prototype.toString.call(value).slice(8, -1);
    if (tag !== "Object") return [`this ${tag}`];
    for (const key of keys) {
      // A property that is undefined is an absent one.
      const found = value[key] !== undefined && misfit(value[key], parents);
      if (found) return [...found, `.${key}`];
    }
  }
  parents.pop();
  return undefined;
}

/** What call.js and page.js are handed, since they cannot import this file. */
export const shared = {
  ToolError,
  afterStart,
  agreed,
  anyOf,
  cancelled,
  declined,
  findHost,
  plain,
  received,
  register,
  typed,
  unlessAborted,
  waitForTools,
};
