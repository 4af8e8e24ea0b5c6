// The page's end of a worker. It sends one step at a time, so it always knows which call is running.

import { FAILURE, PANIC } from "./instance.js";

/** @import { Connect, Emitted, Loader } from "./internal.js" */

/** Not from Rust: the worker can take another step. */
const READY = 7;

/** How long a stopped call may keep the worker busy, when ending the worker would cost something. */
const GRACE_MS = 500;

/** @type {Connect} */
export function connect({ module, toolset, origin }, emit, loader) {
  return new Promise((resolve, reject) => {
    if (origin.build) throw new Error('A worker cannot call "build". Give it "state" instead.');
    const worker = spawn(loader);
    /** @type {number | undefined} The call that the worker is busy with, or 0 while it starts. */
    let running = 0;
    /** @type {Set<number>} */
    const unanswered = new Set();

    /** @param {string} message */
    function fail(message) {
      worker.terminate();
      reject(new Error(message));
      emit(PANIC, running ?? 0, message);
    }

    /** @param {{ events: Emitted[], done?: boolean, error?: string }} message */
    function hear({ events, done, error }) {
      if (error !== undefined) return fail(error);
      for (const event of events) {
        if (event[0] <= FAILURE) unanswered.delete(event[1]);
        emit(...event);
      }
      if (done) running = undefined;
      if (running === undefined && !unanswered.size) worker.unref?.();
      if (!done) return;
      resolve(instance);
      emit(READY, 0, "");
    }

    /** @type {import("./internal.js").Instance} */
    const instance = {
      run(step) {
        running = step.id;
        if (step.op === "cancel") unanswered.delete(step.id);
        else if (step.op !== "poll") unanswered.add(step.id);
        worker.ref?.();
        worker.postMessage(step);
      },
      busy: () => running !== undefined,
      interrupt({ id, tool, call }, harmless, halt) {
        if (running !== id || call.check) return false;
        const haltIfStuck = () => running === id && halt();
        // An async tool is most likely about to wait, and then it can simply be dropped.
        if (harmless && !tool.waits) halt();
        // The second timer lets in an answer that a busy page has yet to read.
        else setTimeout(() => setTimeout(haltIfStuck, 50), GRACE_MS);
        // A write that completes meanwhile stays, so its caller must hear of it.
        return running === id && !tool.waits && !tool.definition.annotations?.readOnlyHint;
      },
      close() {
        running = undefined;
        worker.terminate();
      },
    };

    if (worker.on) {
      worker.on("message", hear);
      worker.on("error", (/** @type {Error} */ error) => fail(`The worker failed: ${error}`));
    } else {
      worker.addEventListener("message", (/** @type {MessageEvent} */ { data }) => hear(data));
      // An exception leaves a browser's worker running.
      worker.addEventListener("error", (/** @type {ErrorEvent} */ { message }) => {
        if (running === 0) fail(`The worker did not start. ${message ?? "Its script is missing, or not allowed."}`);
      });
    }
    worker.postMessage({ module, toolset, origin });
  });
}

/**
 * A browser's worker or Node's. Node's keeps the process alive only while a call is unanswered.
 *
 * @param {Loader} loader
 * @returns {any}
 */
function spawn(loader) {
  const builtin = globalThis.process?.getBuiltinModule;
  if (!builtin || !loader.directory()) return loader.worker();
  return new (builtin("node:worker_threads").Worker)(`${loader.directory()}/worker.js`, { execArgv: [] });
}
