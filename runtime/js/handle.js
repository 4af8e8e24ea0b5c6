// Toolsets and their handles. The code that runs a tool is imported on first use.

import { ToolError, execute, failure, find, register, send, serialize, toToolError } from "./register.js";

/** @import { Call, Tool } from "./register.js" */
/** @import { Described, Loader, LocalTool, Locate, Scheduler, Origin, ToolsetId } from "./internal.js" */
/** @import { CallOptions, Handle, LocalHandle, PanicEvent, RemoteOptions } from "./types.js" */

/**
 * @param {Described[]} described
 * @param {ToolsetId} [id] Absent, like `loader`, if only a server can run the toolset.
 * @param {Loader} [loader]
 */
export function toolset(described, id, loader) {
  const definitions = Object.fromEntries(described.map((tool) => [tool.key, tool.definition]));
  /** @type {(id: ToolsetId, threaded: boolean) => (options?: any) => LocalHandle<any>} */
  const local = (own, threaded) => (options) =>
    localHandle(own, described, definitions, { ...options, loader, threaded });

  /**
   * @param {string | URL | (() => string | URL)} url
   * @param {RemoteOptions} [options]
   */
  function remote(url, { headers, crossOrigin } = {}) {
    /** @type {(tool: Tool) => Tool} */
    const pinned = (tool) => {
      const target = new URL(
        typeof url === "function" ? url() : url,
        globalThis.document?.baseURI ?? globalThis.location,
      );
      /** @type {Tool["run"]} */
      const run = async (json, call) => {
        const [{ post }, added] = await Promise.all([
          import("./remote.js").catch(notLoaded),
          typeof headers === "function" ? headers() : headers,
        ]);
        return post(target, tool.definition, json, call, { headers: added, crossOrigin });
      };
      // The server keeps the time limit, since only it can stop the tool.
      return { ...tool, timeoutMs: 0, run: unlessDisposed(tool, run) };
    };
    return handle(described, definitions, (tool) => (tool.pin = () => pinned(tool)));
  }

  return { definitions, remote, ...(id && { wasm: local(id, false), worker: local(id, true) }) };
}

/** The `owned` sets of the handles that have been disposed of. */
const disposed = new WeakSet();

/** @param {Pick<Tool, "owned">} owner */
function assertLive({ owned }) {
  if (owned && disposed.has(owned)) throw new ToolError("These tools have been disposed of.", "unavailable");
}

/** @type {(tool: Tool, run: Tool["run"]) => Tool["run"]} */
const unlessDisposed = (tool, run) => (json, call) => {
  assertLive(tool);
  return run(json, call);
};

/**
 * @param {Described[]} described
 * @param {Handle<any>["definitions"]} definitions
 * @param {(tool: any, index: number) => unknown} equip Gives a tool its `run` or its `pin`.
 * @param {Set<() => void>} owned
 * @returns {Handle<any>}
 */
function handle(described, definitions, equip, owned = new Set()) {
  const tools = /** @type {Tool[]} */ (described.map((tool) => ({ ...tool, owned })));
  tools.forEach(equip);

  /** @type {(tool: Tool) => (input?: unknown, options?: CallOptions) => Promise<unknown>} */
  const method = (tool) => async (input, options) => {
    try {
      const call = { signal: options?.signal, onProgress: options?.onProgress, confirmed: true };
      const text = send(tool.pin?.() ?? tool, serialize(input), call);
      return JSON.parse(typeof text === "string" ? text : await text);
    } catch (error) {
      throw toToolError(error);
    }
  };

  return {
    tools: Object.fromEntries(tools.map((tool) => [tool.key, method(tool)])),
    definitions,
    confirms: tools.filter((tool) => tool.confirm).map((tool) => tool.key),
    register(options) {
      assertLive({ owned });
      return register(tools, options);
    },
    execute(key, input, /** @type {any} */ options = {}) {
      try {
        return execute(find(tools, key), input, options, options);
      } catch (error) {
        return Promise.resolve(failure(toToolError(error)));
      }
    },
    dispose() {
      disposed.add(owned);
      // Last in, first out, so that the calls end before their instance does.
      for (const stop of [...owned].toReversed()) stop();
      owned.clear();
    },
  };
}

/** @type {WeakMap<object, ReturnType<typeof createHost>>} */
const hosts = new WeakMap();

/**
 * @param {ToolsetId} id
 * @param {Described[]} described
 * @param {Handle<any>["definitions"]} definitions
 * @param {any} options
 * @returns {LocalHandle<any>}
 */
function localHandle(id, described, definitions, options) {
  const host = options.share ? hosts.get(options.share) : createHost(id, options);
  if (
    !host ||
    host.loader !== options.loader ||
    host.threaded !== options.threaded ||
    host.stateType !== id.stateType
  ) {
    throw new TypeError(
      `"share" takes a ${options.threaded ? "worker" : "wasm"}() handle from these bindings, with the same state type.`,
    );
  }
  /** @type {{ handlers: any }[]} */
  let attached = typeof options.handlers === "object" ? [{ handlers: options.handlers }] : [];
  const member = { onPanic: options.onPanic, listeners: new Set() };
  const owned = new Set([host.join(member)]);

  /** @type {(tool: LocalTool & Tool, index: number) => void} */
  const equip = (tool, index) => {
    tool.toolset = id;
    tool.index = index;
    /** @type {Tool["run"]} */
    const run = (json, call) =>
      tool.needsHandler && !call.check ? callHandler(tool, json, call) : host.call(tool, json, call);
    tool.run = unlessDisposed(tool, run);
  };

  /** @type {(tool: LocalTool, json: string, call: Call) => Promise<string>} */
  const callHandler = async (tool, json, call) => {
    call.queued = true;
    const [checked, { runHandler }] = await Promise.all([
      host.call(tool, json, { check: true }),
      import("./handler.js").catch(notLoaded),
    ]);
    return runHandler(attached, tool.key, checked, call);
  };

  /** @type {(use: (scheduler: Scheduler) => Promise<unknown>) => Promise<unknown>} */
  const withMachine = async (use) => {
    assertLive({ owned });
    return host.whenReady(use);
  };
  const load = () => withMachine((scheduler) => scheduler.load());

  /** @type {LocalHandle<any>} */
  const self = {
    ...handle(described, definitions, equip, owned),
    get state() {
      return host.state();
    },
    subscribe(listener, { load: wanted = true } = {}) {
      const entry = { listener };
      member.listeners.add(entry);
      if (wanted && id.stateType && !host.state()) load().catch(console.error);
      return () => void member.listeners.delete(entry);
    },
    load,
    async restart(from) {
      const origin = from ? originOf(from) : host.origin;
      return withMachine((scheduler) => scheduler.restart(origin));
    },
    attach(handlers) {
      const entry = { handlers };
      attached.unshift(entry);
      return () => void (attached = attached.filter((other) => other !== entry));
    },
  };
  hosts.set(self, host);
  return self;
}

/** @type {(options: any) => Origin} */
const originOf = ({ state, build }) => (state === undefined ? { build } : { json: serialize(state, "state") });

/** @type {(listener: Function | undefined, value: unknown) => void} */
export function tell(listener, value) {
  try {
    listener?.(value);
  } catch (error) {
    console.error(error);
  }
}

/**
 * One state and its instance, for the handles that share them.
 *
 * @param {ToolsetId} id
 * @param {{ loader: Loader, threaded: boolean, module?: Locate }} options
 */
function createHost(id, options) {
  const { loader, threaded, module: locate } = options;
  const origin = originOf(options);
  /** @type {Set<{ onPanic?: (event: PanicEvent) => void, listeners: Set<{ listener: Function }> }>} */
  const members = new Set();
  /** @type {Scheduler | undefined} */
  let scheduler;
  /** @type {Promise<Scheduler> | undefined} */
  let importing;
  let waiting = 0;
  /** @type {string | undefined} */
  let checkpoint;
  /** @type {unknown} */
  let snapshot;

  const state = () => (snapshot ??= checkpoint && JSON.parse(checkpoint));

  async function importMachine() {
    // The wasm is fetched alongside the code that will run it.
    const source = locate ?? loader;
    const [{ createScheduler }, { connect }, glue] = await Promise.all([
      import("./scheduler.js"),
      threaded ? import("./worker-client.js") : import("./instance.js"),
      threaded ? undefined : loader.glue?.(),
      compile(source),
    ]);
    return (scheduler = createScheduler({
      origin,
      stateful: Boolean(id.stateType),
      async connect(from, emit) {
        try {
          return await connect(
            { module: await compile(source), toolset: id, origin: from, link: glue?.default },
            emit,
            loader,
          );
        } catch (error) {
          // It may be a stale copy.
          modules.delete(source);
          return notLoaded(error);
        }
      },
      onCheckpoint(json) {
        if (json === checkpoint) return;
        checkpoint = json;
        snapshot = undefined;
        for (const { listeners } of members) for (const { listener } of new Set(listeners)) tell(listener, state());
      },
      onPanic(event) {
        for (const { onPanic } of members) tell(onPanic ?? (() => console.error(event.message)), event);
      },
    }));
  }

  /** @type {<T>(use: (scheduler: Scheduler) => T | Promise<T>) => Promise<T>} */
  const whenReady = async (use) => {
    let ready;
    waiting++;
    try {
      ready = await (importing ??= importMachine());
    } catch (error) {
      importing = undefined;
      return notLoaded(error);
    } finally {
      waiting--;
    }
    if (!members.size) ready.close();
    return use(ready);
  };

  return {
    loader,
    threaded,
    stateType: id.stateType,
    origin,
    state,
    whenReady,
    /** @type {Scheduler["call"]} */
    call(tool, json, call) {
      // No call overtakes one that is waiting.
      if (scheduler && !waiting) return scheduler.call(tool, json, call);
      call.queued = true;
      return whenReady((ready) => (call.ended ? "" : ready.call(tool, json, call)));
    },
    /** @param {Parameters<typeof members.add>[0]} member */
    join(member) {
      members.add(member);
      return () => {
        members.delete(member);
        if (!members.size) scheduler?.close();
      };
    },
  };
}

/**
 * @param {any} cause
 * @returns {never}
 */
function notLoaded(cause) {
  throw new ToolError(`The tools could not be loaded: ${cause?.message ?? cause}`, "unavailable", { cause });
}

/** @type {WeakMap<Loader | Locate, Promise<WebAssembly.Module>>} */
const modules = new WeakMap();

/** @param {Loader | Locate} source */
function compile(source) {
  let module = modules.get(source);
  if (!module) {
    modules.set(source, (module = download(source)));
    module.catch(() => modules.delete(source));
  }
  return module;
}

/** @param {Loader | Locate} source */
async function download(source) {
  let found = await (typeof source === "function" ? source() : locateWasm(source));
  if (typeof found === "string" || found instanceof URL) found = await fetch(found);
  if (found instanceof WebAssembly.Module) return found;
  if (!("ok" in found)) return WebAssembly.compile(found);
  if (!found.ok) throw new Error(`${found.url} answered ${found.status}.`);
  const streams = found.headers.get("Content-Type") === "application/wasm";
  return streams ? WebAssembly.compileStreaming(found) : WebAssembly.compile(await found.arrayBuffer());
}

/** @param {Loader} loader */
function locateWasm(loader) {
  const url = loader.wasm();
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  // Under Node, `url` is no use: test runners rewrite it.
  return fs && loader.directory() ? fs.readFileSync(`${loader.directory()}/tools.wasm`) : url;
}
