// Starts the worker's script: under Node, from the page's origin or a CDN, and under Trusted Types.

/** @import { Loader } from "./internal.js" */

/**
 * A browser's worker or Node's.
 *
 * @param {Loader} loader
 * @returns {any}
 */
export function spawn(loader) {
  const builtin = globalThis.process?.getBuiltinModule;
  if (builtin && loader.directory())
    return new (builtin("node:worker_threads").Worker)(`${loader.directory()}/worker.js`, { execArgv: [] });
  const { url, options } = locate(loader);
  const script = new URL(url, globalThis.document?.baseURI ?? location.href);
  return new Worker(trusted(script.origin === globalThis.origin ? script.href : relay(script.href, options)), options);
}

/**
 * Bundlers write the worker's address only into a `new Worker(..)`, so one is run with a stand-in.
 *
 * @type {(loader: Loader) => { url: string | URL, options?: WorkerOptions }}
 */
function locate(loader) {
  const { Worker } = globalThis;
  Object(globalThis).Worker = function (/** @type {URL} */ url, /** @type {WorkerOptions} */ options) {
    return { url, options };
  };
  try {
    return /** @type {any} */ (loader.worker());
  } finally {
    globalThis.Worker = Worker;
  }
}

/** @type {Map<string, string>} */
const relays = new Map();

/** @type {(url: string, options?: WorkerOptions) => string} A worker's own script must have the page's origin. */
function relay(url, options) {
  const literal = JSON.stringify(url);
  // webpack, whose workers are no modules, looks for their other chunks beside `location`.
  const classic = `Object.defineProperty(self, "location", { value: new URL(${literal}) }); importScripts(${literal});`;
  const source = options?.type === "module" ? `import ${literal};` : classic;
  const local = relays.get(url) ?? URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  relays.set(url, local);
  return local;
}

/** @type {{ createScriptURL(url: string): string } | undefined} It is given no address but our worker's. */
let policy;

/** @param {string} url */
function trusted(url) {
  try {
    policy ??= Object(globalThis).trustedTypes?.createPolicy("webmcp-tool", { createScriptURL: String });
  } catch {
    // The page allows only its own policies. Its default one, if it has one, gets the address.
  }
  return policy?.createScriptURL(url) ?? url;
}
