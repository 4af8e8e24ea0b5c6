// Loads a host's instance and the code that runs it, and keeps its calls in order meanwhile.

import { createHost, notLoaded } from "./handle.js";
import { tell, unlessAborted } from "./register.js";

/** @import { Call, Wait } from "./call.js" */
/** @import { Host, Loader, LocalTool, Locate, Scheduler, Store } from "./internal.js" */
/** @import { LoadOptions, PanicEvent } from "./types.js" */

/** @param {Host} host */
async function importScheduler(host) {
  const { loader, threaded, origin, own, members, worker: startWorker } = host;
  const source = host.module ?? loader;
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
      host.interruption.abort(reason);
      host.interruption = new AbortController();
    },
    onPanic(event) {
      const hooks = new Set([...members].map((member) => member.onPanic));
      if (hooks.size > 1) hooks.delete(undefined);
      for (const hook of hooks) tell(hook ?? log, event);
    },
  }));
}

/** @type {<T>(host: Host, use: (scheduler: Scheduler) => T | Promise<T>, signal?: AbortSignal) => Promise<T>} */
export async function whenReady(host, use, signal) {
  let scheduler;
  host.waiting++;
  try {
    host.importing ??= importScheduler(host).catch((error) => ((host.importing = undefined), notLoaded(error)));
    scheduler = await unlessAborted(host.importing, signal);
  } finally {
    host.waiting--;
  }
  signal?.throwIfAborted();
  if (!host.members.size) scheduler.close();
  return use(scheduler);
}

/** @type {(host: Host, tool: LocalTool, store: Store, json: string, call: Call) => string | Wait} */
export function callHost(host, tool, store, json, call) {
  /** @param {Scheduler} scheduler */
  const send = (scheduler) => scheduler.call(tool, store.state, json, call);
  // No call overtakes one that is waiting.
  if (host.scheduler && !host.waiting) return send(host.scheduler);
  return (signal, start) => whenReady(host, (scheduler) => proceed(send(scheduler), signal, start), signal);
}

/** @type {(outcome: string | Wait, ...waiting: Parameters<Wait>) => string | Promise<string>} */
export const proceed = (outcome, signal, start) => (typeof outcome === "string" ? outcome : outcome(signal, start));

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
    sharedHosts.set(loader, (host = createHost(loader, false, { module }, {})));
    host.members.add({});
  }
  if (onPanic) host.members.add({ onPanic });
  return whenReady(host, (scheduler) => scheduler.load());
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
