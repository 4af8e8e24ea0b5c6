// Toolsets and their handles. What a call needs is imported on first use.

import {
  ToolError,
  cancelled,
  execute,
  failure,
  find,
  plain,
  register,
  serialize,
  toToolError,
  typed,
} from "./register.js";

/** @import { Call, Runnable } from "./call.js" */
/** @import { Described, Host, Inner, Listener, Loader, Local, Origin, Store, ToolsetId } from "./internal.js" */
/** @import { Tool } from "./register.js" */
/** @import { CallOptions, Handle, LoadOptions, RemoteOptions } from "./types.js" */

/** @typedef {typeof import("./dispatch.js") & typeof import("./host.js")} Rest */

/** @type {Rest | undefined} */
let rest;
/** @type {Promise<Rest> | undefined} */
let importing;

/**
 * Calls `use` once the rest of the code is here, and in the order of asking.
 *
 * @template T
 * @param {(rest: Rest) => T | Promise<T>} use
 * @param {Set<() => void>} [owned] This and `signal` can end the wait.
 * @param {AbortSignal} [signal]
 * @returns {T | Promise<T>}
 */
function withRest(use, owned, signal) {
  if (rest) return use(rest);
  // The first imports the others, which would cost a round trip more.
  const imported = (importing ??= Promise.all([import("./dispatch.js"), import("./host.js"), import("./call.js")]).then(
    ([dispatch, host]) => ({ ...dispatch, ...host }),
    (error) => ((importing = undefined), notLoaded(error)),
  ));
  return new Promise((resolve, reject) => {
    const cancel = () => reject(cancelled());
    if (signal?.aborted) cancel();
    owned?.add(cancel);
    signal?.addEventListener("abort", cancel);
    const end = () => (owned?.delete(cancel), signal?.removeEventListener("abort", cancel));
    imported.then(end, end);
    imported.then((it) => use((rest = it))).then(resolve, reject);
  });
}

/**
 * @param {any} cause
 * @returns {never}
 */
export function notLoaded(cause) {
  throw new ToolError(`The tools could not be loaded: ${cause?.message ?? cause}`, "unavailable", { cause });
}

/** @type {(loader: Loader, options?: LoadOptions) => unknown} */
export const loadShared = (loader, options) => withRest((it) => it.loadShared(loader, options));

/** @type {(loader: Loader, threaded: boolean, options: Pick<Host, "module" | "worker">, origin: Origin, own?: Store) => Host} */
export const createHost = (loader, threaded, { module, worker }, origin, own) => ({
  loader,
  threaded,
  module,
  worker,
  origin,
  own,
  members: new Set(),
  interruption: new AbortController(),
  waiting: 0,
});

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
    const locate = () =>
      new URL(typeof url === "function" ? url() : url, globalThis.document?.baseURI ?? globalThis.location);
    return handle(described, definitions, { locate, headers, crossOrigin });
  }

  /** @param {import("./app-types.js").AppOptions} [options] */
  function app(options) {
    const listeners = new Set();
    /** @type {Promise<any>} */
    const chat = import("./app.js").then(({ join }) => join(described, self, listeners, options), notLoaded);
    /** @type {any} */
    const self = handle(described, definitions, { listeners, chat });
    for (const key of ["opening", "updateContext", "request"])
      self[key] = async (/** @type {unknown[]} */ ...all) => (await chat)[key](...all);
    return self;
  }

  if (!id || !loader) return { definitions, remote, app };

  /** @type {(threaded: boolean) => (options?: any) => unknown} */
  const local =
    (threaded) =>
    (options = {}) => {
      /** @type {Store | undefined} */
      const store = options.share ? stores.get(options.share) : { toolset: id, convert, listeners: new Set() };
      if (store && !options.share) store.host = createHost(loader, threaded, options, originOf(store, options), store);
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
    const store = rest?.sharedHosts.get(loader)?.storeOf?.(id, object);
    if (!store?.host) throw new TypeError(`"of" takes a ${id.className} whose class came from these bindings' load().`);
    store.convert ??= convert;
    return localHandle(id, described, definitions, store, store.host, options);
  };

  return { definitions, remote, app, wasm: local(false), worker: local(true), ...(id.className && { of }) };
}

/** Where a handle has its `Inner`, for the MCP server. */
export const INNER = Symbol();

/** @type {WeakMap<object, Store>} By handle. */
const stores = new WeakMap();

/** @param {Inner} inner */
export function assertLive({ isDisposed }) {
  if (isDisposed) throw new ToolError("These tools have been disposed of.", "unavailable");
}

/** @type {(inner: Inner, listener: Listener, onStop?: () => void) => () => void} */
export function listen({ listeners, owned, isDisposed }, listener, onStop) {
  function stop() {
    listeners.delete(listener);
    owned.delete(stop);
    onStop?.();
  }
  listeners.add(listener);
  owned.add(stop);
  if (isDisposed) stop();
  return stop;
}

/** @type {(store: Store, options: any) => Origin} */
const originOf = (store, { state, build }) =>
  state === undefined ? { build } : { json: serialize(plain(store, "input", state), "state") };

/**
 * @param {Described[]} described
 * @param {Handle<any>["definitions"]} definitions
 * @param {Partial<Inner>} place Where the tools run.
 * @returns {Handle<any> & { [INNER]: Inner }}
 */
function handle(described, definitions, place) {
  /** @type {Set<() => void>} */
  const owned = new Set();
  const tools = described.map((given) => {
    /** @type {Tool} */
    const tool = {
      ...given,
      owned,
      nextInterruption: place.local && (() => /** @type {Local} */ (place.local).host.interruption.signal),
      answer: (json, event, hooks, client) =>
        start(tool, client.signal, (calls, ready) => calls.answer(ready, json, event, hooks, client)),
      tooLarge: (json) => rest?.calls.tooLarge(tool, json),
    };
    if (tool.hasChoices || place.locate) {
      tool.keep = async (...offering) => {
        const [{ keepCurrent }, { choicesOf }] = await Promise.all([import("./choices.js"), withRest((it) => it)]);
        return keepCurrent(...offering, ...choicesOf(inner, tool));
      };
    }
    return tool;
  });
  /** @type {Inner} */
  const inner = { tools, owned, listeners: new Set(), ...place };

  /**
   * @param {Tool} tool
   * @param {AbortSignal | undefined} signal
   * @param {(calls: Rest["calls"], ready: Runnable) => string | Promise<string>} use
   */
  function start(tool, signal, use) {
    // Now, since the page may choose another server meanwhile.
    const server = inner.locate?.();
    return withRest((it) => use(it.calls, it.runnable(inner, tool, server)), owned, signal);
  }

  /** @type {(tool: Tool, json: string, options?: CallOptions) => string | Promise<string>} The page's own call. */
  function send(tool, json, options) {
    const call = { signal: options?.signal, onProgress: options?.onProgress, confirmed: true };
    return start(tool, call.signal, (calls, ready) => calls.send(ready, json, call));
  }

  /** @type {(tool: Tool) => (input?: unknown, options?: CallOptions) => Promise<unknown>} */
  const method = (tool) => async (input, options) => {
    try {
      const text = send(tool, serialize(plain(tool, "input", input)), options);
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
    [INNER]: inner,
    tools: Object.fromEntries(tools.map((tool) => [tool.key, method(tool)])),
    try: /** @type {any} */ (Object.fromEntries(tools.map((tool) => [tool.key, attempt(tool)]))),
    definitions,
    confirms: tools.filter((tool) => tool.confirm).map((tool) => tool.key),
    register(options) {
      assertLive(inner);
      inner.listing = undefined;
      return register(tools, options);
    },
    execute(key, input, /** @type {any} */ options = {}) {
      try {
        return execute(find(tools, key), input, options, options);
      } catch (error) {
        return Promise.resolve(failure(toToolError(error)));
      }
    },
    onChange: (onChange) => listen(inner, { onChange }),
    watch(key, input, listener, { onError = console.error } = {}) {
      const tool = find(tools, key);
      if (!tool.definition.annotations?.readOnlyHint) {
        throw new TypeError(`"${key}" is not read-only, so it cannot be watched. Give it #[webmcp_tool(read_only)].`);
      }
      const [json, controller] = [serialize(plain(tool, "input", input)), new AbortController()];
      const { signal } = controller;
      /** @type {Listener} */
      const entry = {};
      const ask = () => send(tool, json, { signal });
      import("./watch.js").then(({ watch }) => (entry.requery = watch(tool, ask, listener, onError, signal)), onError);
      return listen(inner, entry, () => controller.abort());
    },
    dispose() {
      inner.isDisposed = true;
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
function localHandle(id, described, definitions, store, host, { handlers, onPanic }) {
  /** @type {Local} */
  const local = { id, store, host, attached: typeof handlers === "object" ? [{ handlers }] : [] };
  const common = handle(described, definitions, { listeners: store.listeners, local });
  const inner = common[INNER];

  const member = { onPanic };
  host.members.add(member);
  inner.owned.add(() => {
    host.members.delete(member);
    if (!host.members.size) host.scheduler?.close();
  });
  if (store.hold) inner.owned.add(store.hold(common.dispose));

  /** @param {(scheduler: import("./internal.js").Scheduler) => Promise<unknown>} use */
  const whenReady = async (use) => withRest((it) => (assertLive(inner), it.whenReady(host, use)));
  const load = () => whenReady((scheduler) => scheduler.load());

  const self = {
    ...common,
    get state() {
      return store.state?.id ? store.state.get() : undefined;
    },
    /** @type {(onState: Function, options?: { load?: boolean, onError?: Function }) => () => void} */
    subscribe(onState, { load: wanted = true, onError } = {}) {
      if (wanted && id.stateType && !store.state?.id) load().catch(console.error);
      return listen(inner, { onState, onError });
    },
    load,
    /** @param {unknown} [from] */
    async restart(from) {
      if (store.hold) throw new TypeError("An object's tools cannot restart. Make a new object.");
      const origin = from ? originOf(store, from) : host.origin;
      return whenReady((scheduler) => scheduler.restart(origin));
    },
    /** @param {unknown} given */
    attach(given) {
      const entry = { handlers: given };
      local.attached.unshift(entry);
      return () => void (local.attached = local.attached.filter((other) => other !== entry));
    },
  };
  stores.set(self, store);
  return self;
}
