// Toolsets and their handles.

import { createHost, notLoaded, sharedHosts } from "./host.js";
import {
  ToolError,
  execute,
  failure,
  find,
  plain,
  proceed,
  register,
  send,
  serialize,
  tell,
  toToolError,
  typed,
  unlessAborted,
} from "./register.js";

/** @import { Call, Tool } from "./register.js" */
/** @import { Described, Host, Listener, Loader, LocalTool, Origin, Store, ToolsetId } from "./internal.js" */
/** @import { CallOptions, Handle, RemoteOptions } from "./types.js" */

/**
 * @param {Described[]} described
 * @param {ToolsetId} [id] Absent, like `loader`, if only a server can run the toolset.
 * @param {Loader} [loader]
 * @param {Tool["convert"]} [convert] Present if the state holds `Bytes`.
 */
export function toolset(described, id, loader, convert) {
  const definitions = Object.fromEntries(described.map((tool) => [tool.key, tool.definition]));

  /**
   * @param {string | URL | (() => string | URL)} url
   * @param {RemoteOptions} [options]
   */
  function remote(url, { headers, crossOrigin } = {}) {
    return handle(described, definitions, new Set(), (tool, watched) => {
      tool.pin = () => {
        const target = new URL(
          typeof url === "function" ? url() : url,
          globalThis.document?.baseURI ?? globalThis.location,
        );
        /** @type {Tool["run"]} */
        const run = (json, call) => async (signal) => {
          const parts = Promise.all([
            import("./remote.js").catch(notLoaded),
            typeof headers === "function" ? headers() : headers,
          ]);
          const [{ post }, added] = await unlessAborted(parts, signal);
          return post(target, tool.definition, json, call, { headers: added, crossOrigin, signal });
        };
        // The server keeps the time limit, since only it can stop the tool.
        return { ...tool, timeoutMs: 0, run: watched(run, true) };
      };
    });
  }

  /** @param {import("./app-types.js").AppOptions} [options] */
  function app(options) {
    const listeners = new Set();
    /** @type {any} */
    const self = handle(described, definitions, listeners, (tool, watched) => {
      tool.run = watched((json, call) => async (signal) => (await host).call(tool, json, call, signal), true);
    });
    /** @type {Promise<any>} */
    const host = import("./app.js").then(({ join }) => join(described, self, listeners, options), notLoaded);
    for (const key of ["opening", "updateContext", "request"])
      self[key] = async (/** @type {unknown[]} */ ...all) => (await host)[key](...all);
    return self;
  }

  if (!id || !loader) return { definitions, remote, app };

  /** @type {(threaded: boolean) => (options?: any) => unknown} */
  const local =
    (threaded) =>
    (options = {}) => {
      /** @type {Store | undefined} */
      const store = options.share ? stores.get(options.share) : { toolset: id, convert, listeners: new Set() };
      if (store && !options.share)
        store.host = createHost({ ...options, loader, threaded }, originOf(store, options), store);
      const host = store?.host;
      if (!store || host?.loader !== loader || host.threaded !== threaded || store.toolset.stateType !== id.stateType) {
        throw new TypeError(
          `"share" takes a ${threaded ? "worker" : "wasm"}() handle from these bindings, with the same state type.`,
        );
      }
      return localHandle(id, described, definitions, store, host, options);
    };

  /** @type {(object: object, options?: any) => unknown} */
  const of = (object, options = {}) => {
    const store = sharedHosts.get(loader)?.storeOf?.(id, object);
    if (!store?.host) throw new TypeError(`"of" takes a ${id.className} whose class came from these bindings' load().`);
    store.convert ??= convert;
    return localHandle(id, described, definitions, store, store.host, options);
  };

  return { definitions, remote, app, wasm: local(false), worker: local(true), ...(id.className && { of }) };
}

/** @type {Tool["inTurn"]} */
const inTurn = async (...all) => (await import("./questions.js").catch(notLoaded)).inTurn(...all);

/** @type {Tool["showDialog"]} */
const showDialog = async (...all) => (await import("./dialog.js").catch(notLoaded)).showDialog(...all);

/** Where a handle has its `Tool`s, for the MCP server. */
export const TOOLS = Symbol();

/** @type {WeakMap<object, Store>} By handle. */
const stores = new WeakMap();

/** The `owned` sets of the handles that have been disposed of. */
const disposed = new WeakSet();

/** @param {Set<() => void>} owned */
function assertLive(owned) {
  if (disposed.has(owned)) throw new ToolError("These tools have been disposed of.", "unavailable");
}

/** @type {(listeners: Set<Listener>, owned: Set<() => void>, listener: Listener, onStop?: () => void) => () => void} */
function listen(listeners, owned, listener, onStop) {
  function stop() {
    listeners.delete(listener);
    owned.delete(stop);
    onStop?.();
  }
  listeners.add(listener);
  owned.add(stop);
  if (disposed.has(owned)) stop();
  return stop;
}

/** @type {(store: Store, options: any) => Origin} */
const originOf = (store, { state, build }) =>
  state === undefined ? { build } : { json: serialize(plain(store, "input", state), "state") };

/**
 * @param {Described[]} described
 * @param {Handle<any>["definitions"]} definitions
 * @param {Set<Listener>} listeners
 * @param {(tool: any, watched: (run: Tool["run"], announces: boolean) => Tool["run"], index: number) => void} equip
 *   Gives a tool its `run` or its `pin`. One that `announces` is taken to have written, since no state says so.
 * @param {Set<() => void>} owned
 * @returns {Handle<any> & { [TOOLS]: Tool[] }}
 */
function handle(described, definitions, listeners, equip, owned = new Set()) {
  const tools = /** @type {Tool[]} */ (described.map((tool) => ({ ...tool, owned, inTurn, showDialog })));

  /** @type {Promise<any> | undefined} A server lists all of its tools at once. */
  let listing;

  /** @param {Tool} tool */
  function choicesOf(tool) {
    const ask = async () => JSON.parse(await send(tool.pin?.() ?? tool, "{}", { check: true, choices: true }));
    return tool.pin ? (listing ??= ask()).then((all) => all[tool.definition.name]) : ask();
  }

  function announce() {
    listing = undefined;
    for (const { onChange, requery } of new Set(listeners)) tell(onChange ?? requery);
  }

  tools.forEach((tool, index) => {
    /** @type {(run: Tool["run"], announces: boolean) => Tool["run"]} */
    const watched = (run, announces) => (json, call) => {
      assertLive(owned);
      const outcome = run(json, call);
      if (!announces || call.check || tool.definition.annotations?.readOnlyHint) return outcome;
      if (typeof outcome !== "string") return (signal, start) => outcome(signal, start).finally(announce);
      if (listeners.size) queueMicrotask(announce);
      return outcome;
    };
    equip(tool, watched, index);
    if (!tool.hasChoices && !tool.pin) return;
    /** @type {(requery: () => void) => () => void} */
    const follow = (requery) => listen(listeners, owned, { requery });
    tool.keep = async (...offering) => {
      const { keepCurrent } = await import("./choices.js");
      return keepCurrent(...offering, () => choicesOf(tool), tool.hasChoices ? follow : undefined);
    };
  });

  /** @type {(tool: Tool) => (input?: unknown, options?: CallOptions) => Promise<unknown>} */
  const method = (tool) => async (input, options) => {
    try {
      const call = { signal: options?.signal, onProgress: options?.onProgress, confirmed: true };
      const text = send(tool.pin?.() ?? tool, serialize(plain(tool, "input", input)), call);
      return typed(tool, "output", JSON.parse(typeof text === "string" ? text : await text));
    } catch (error) {
      throw toToolError(error, tool);
    }
  };

  /** @type {typeof method} */
  const attempt = (tool) => (input, options) =>
    method(tool)(input, options).then(
      (output) => ({ ok: true, output }),
      (error) => ({ ok: false, error }),
    );

  return {
    [TOOLS]: tools,
    tools: Object.fromEntries(tools.map((tool) => [tool.key, method(tool)])),
    try: /** @type {any} */ (Object.fromEntries(tools.map((tool) => [tool.key, attempt(tool)]))),
    definitions,
    confirms: tools.filter((tool) => tool.confirm).map((tool) => tool.key),
    register(options) {
      assertLive(owned);
      listing = undefined;
      return register(tools, options);
    },
    execute(key, input, /** @type {any} */ options = {}) {
      try {
        return execute(find(tools, key), input, options, options);
      } catch (error) {
        return Promise.resolve(failure(toToolError(error)));
      }
    },
    onChange: (onChange) => listen(listeners, owned, { onChange }),
    watch(key, input, listener, { onError = console.error } = {}) {
      const tool = find(tools, key);
      if (!tool.definition.annotations?.readOnlyHint) {
        throw new TypeError(`"${key}" is not read-only, so it cannot be watched. Give it #[webmcp_tool(read_only)].`);
      }
      const [json, controller] = [serialize(plain(tool, "input", input)), new AbortController()];
      const { signal } = controller;
      /** @type {Listener} */
      const entry = {};
      const ask = () => send(tool.pin?.() ?? tool, json, { signal, confirmed: true });
      import("./watch.js").then(({ watch }) => (entry.requery = watch(tool, ask, listener, onError, signal)), onError);
      return listen(listeners, owned, entry, () => controller.abort());
    },
    dispose() {
      disposed.add(owned);
      // Last in, first out, so that the calls end before their instance does.
      for (const stop of [...owned].toReversed()) stop();
      owned.clear();
    },
  };
}

/**
 * @param {ToolsetId} id
 * @param {Described[]} described
 * @param {Handle<any>["definitions"]} definitions
 * @param {Store} store
 * @param {Host} host
 * @param {any} options
 */
function localHandle(id, described, definitions, store, host, options) {
  /** @type {{ handlers: any }[]} */
  let attached = typeof options.handlers === "object" ? [{ handlers: options.handlers }] : [];
  const owned = new Set([host.join({ onPanic: options.onPanic })]);
  if (store.hold) owned.add(store.hold(() => self.dispose()));

  /** @type {(tool: LocalTool, json: string, call: Call) => ReturnType<Tool["run"]>} */
  const callHandler = (tool, json, call) => async (signal, start) => {
    const [checked, { runHandler }] = await Promise.all([
      proceed(host.call(tool, store, json, { check: true }), signal, () => {}),
      unlessAborted(import("./handler.js").catch(notLoaded), signal),
    ]);
    return runHandler(attached, tool, checked, call, signal, start);
  };

  /** @type {Parameters<typeof handle>[3]} */
  const equip = (tool, watched, index) => {
    Object.assign(tool, { toolset: id, index, readOnly: tool.definition.annotations?.readOnlyHint });
    tool.nextInterruption = host.nextInterruption;
    tool.run = watched(
      (json, call) =>
        tool.needsHandler && !call.check ? callHandler(tool, json, call) : host.call(tool, store, json, call),
      tool.needsHandler || !id.stateType,
    );
  };

  /** @type {Host["whenReady"]} */
  const whenReady = async (use) => {
    assertLive(owned);
    return host.whenReady(use);
  };
  const load = () => whenReady((scheduler) => scheduler.load());
  const common = handle(described, definitions, store.listeners, equip, owned);

  const self = {
    ...common,
    get state() {
      return store.state?.id ? store.state.get() : undefined;
    },
    /** @type {(onState: Function, options?: { load?: boolean, onError?: Function }) => () => void} */
    subscribe(onState, { load: wanted = true, onError } = {}) {
      if (wanted && id.stateType && !store.state?.id) load().catch(console.error);
      return listen(store.listeners, owned, { onState, onError });
    },
    load,
    /** @param {unknown} [from] */
    async restart(from) {
      if (store.hold) throw new TypeError("An object's tools cannot restart. Make a new object.");
      const origin = from ? originOf(store, from) : host.origin;
      return whenReady((scheduler) => scheduler.restart(origin));
    },
    /** @param {unknown} handlers */
    attach(handlers) {
      const entry = { handlers };
      attached.unshift(entry);
      return () => void (attached = attached.filter((other) => other !== entry));
    },
  };
  stores.set(self, store);
  return self;
}
