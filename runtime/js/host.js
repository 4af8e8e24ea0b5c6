// An instance that has yet to load, and the states in it. Its code is imported on first use.

import { ToolError, proceed, tell, unlessAborted } from "./register.js";

/** @import { Host, Loader, Locate, Member, Origin, Scheduler, Store } from "./internal.js" */
/** @import { LoadOptions, PanicEvent } from "./types.js" */

/**
 * @param {{ loader: Loader, threaded?: boolean, module?: Locate | undefined, worker?: () => Worker }} options
 * @param {Origin} origin
 * @param {Store} [own] The state that the instance starts with.
 * @returns {Host}
 */
export function createHost({ loader, threaded, module: locate, worker: startWorker }, origin, own) {
  /** @type {Set<Member>} */
  const members = new Set();
  /** @type {Promise<Scheduler> | undefined} */
  let importing;
  let waiting = 0;
  let interruption = new AbortController();
  const source = locate ?? loader;

  async function importScheduler() {
    // The wasm is fetched alongside the code that will run it.
    const [{ createScheduler }, { connect }, states, glue, module] = await Promise.all([
      import("./scheduler.js"),
      threaded ? import("./worker-client.js") : import("./instance.js"),
      own && !own.toolset.stateType ? undefined : import("./state.js"),
      threaded ? undefined : loader.glue?.(),
      compile(source),
    ]);
    const state = states?.equip(host, module, own);
    return (host.scheduler = createScheduler({
      origin,
      state,
      async connect(from, emit) {
        try {
          const setup = { module: await compile(source), toolset: own?.toolset, origin: from };
          return await connect({ ...setup, loader, startWorker, link: glue?.default }, emit);
        } catch (error) {
          // It may be a stale copy.
          modules.delete(source);
          return notLoaded(error);
        }
      },
      onInterrupt(reason) {
        interruption.abort(reason);
        interruption = new AbortController();
      },
      onPanic(event) {
        const hooks = new Set([...members].map((member) => member.onPanic));
        if (hooks.size > 1) hooks.delete(undefined);
        for (const hook of hooks) tell(hook ?? log, event);
      },
    }));
  }

  /** @type {Host} */
  const host = {
    loader,
    threaded: Boolean(threaded),
    origin,
    nextInterruption: () => interruption.signal,

    async whenReady(use, signal) {
      let scheduler;
      waiting++;
      try {
        importing ??= importScheduler().catch((error) => ((importing = undefined), notLoaded(error)));
        scheduler = await unlessAborted(importing, signal);
      } finally {
        waiting--;
      }
      signal?.throwIfAborted();
      if (!members.size) scheduler.close();
      return use(scheduler);
    },

    call(tool, store, json, call) {
      /** @param {Scheduler} scheduler */
      const send = (scheduler) => scheduler.call(tool, store.state, json, call);
      // No call overtakes one that is waiting.
      if (host.scheduler && !waiting) return send(host.scheduler);
      return (signal, start) => host.whenReady((scheduler) => proceed(send(scheduler), signal, start), signal);
    },

    join(member) {
      members.add(member);
      return () => {
        members.delete(member);
        if (!members.size) host.scheduler?.close();
      };
    },
  };
  return host;
}

/** @param {PanicEvent} event */
const log = ({ message, file, line }) => console.error(file ? `${message} (${file}:${line})` : message);

/** @type {WeakMap<Loader, Host>} */
export const sharedHosts = new WeakMap();

/**
 * The crate's own exports, from the one instance that the objects of its classes share.
 *
 * @param {Loader} loader
 * @param {LoadOptions} [options]
 */
export function loadShared(loader, { module, onPanic } = {}) {
  let host = sharedHosts.get(loader);
  if (!host || host.scheduler?.isLost()) {
    sharedHosts.set(loader, (host = createHost({ loader, module }, {})));
    host.join({});
  }
  if (onPanic) host.join({ onPanic });
  return host.whenReady((scheduler) => scheduler.load());
}

/**
 * @param {any} cause
 * @returns {never}
 */
export function notLoaded(cause) {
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
  if (typeof found === "string" || found instanceof URL) {
    const url = found;
    found = await fetch(url).catch((cause) => notFound(`${url} could not be fetched.`, cause));
  }
  if (found instanceof WebAssembly.Module) return found;
  if (!("ok" in found)) return WebAssembly.compile(found);
  const type = found.headers.get("Content-Type");
  if (!found.ok) notFound(`${found.url} answered ${found.status}.`);
  // Single-page apps answer every unknown path so.
  if (type?.startsWith("text/html")) notFound(`${found.url} answered with a page.`);
  return type === "application/wasm"
    ? WebAssembly.compileStreaming(found)
    : WebAssembly.compile(await found.arrayBuffer());
}

/** @param {Loader} loader */
function locateWasm(loader) {
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  try {
    // The query is meant for Vite alone.
    const url = `${loader.wasm()}`.replace("?no-inline", "");
    // Under Node, `url` is no use: test runners rewrite it.
    return fs && loader.directory() ? fs.readFileSync(`${loader.directory()}/tools.wasm`) : url;
  } catch (/** @type {any} */ cause) {
    // Any other error is that of bindings whose wasm has not been built.
    if (!(cause instanceof TypeError || cause.code)) throw cause;
    return notFound(`tools.wasm is not beside the bundle: ${cause.message}.`, cause);
  }
}

/** @type {(reason: string, cause?: unknown) => never} */
const notFound = (reason, cause) => {
  const advice = `With esbuild or Bun, add webmcp/tools.wasm to the entry points. Or say where it is: wasm({ module: () => url }).`;
  throw new Error(`${reason} ${advice}`, { cause });
};
