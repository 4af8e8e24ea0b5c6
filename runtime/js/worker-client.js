// The page's end of a worker. It sends one step at a time, so it always knows which call is running.
// It keeps the worker's recording, from which a successor starts if this one has to be stopped.

import { holdsValues } from "./portable.js";
import { spawn } from "./spawn.js";
import { FAILURE, IDLE, PANIC } from "./wasm.js";

/** @import { Emit, Instance, Loader, Recording, Report, Setup } from "./internal.js" */

/** @type {(setup: Setup, emit: Emit) => Promise<Instance>} */
export function connect({ module, toolset, origin, loader, startWorker }, emit) {
  return new Promise((resolve, reject) => {
    if (origin.build) throw new Error('A worker cannot call "build". Give it "state" instead.');
    // Under Node, `ref` and `unref` keep the process alive only while a call is unanswered.
    const worker = start(startWorker ?? (() => spawn(/** @type {Loader} */ (loader))));
    /** @type {number | undefined} The call that the worker is busy with, or 0 while it starts. */
    let running = 0;
    let isClosed = false;
    /** @type {Recording | undefined} */
    let recording;
    /** @type {Set<number>} */
    const unanswered = new Set();

    /** @param {string} message */
    function fail(message) {
      instance.close();
      reject(new Error(message));
      emit(PANIC, running ?? 0, "", { message, stateLost: !recording, hasEnded: true });
    }

    /** @param {Report} report */
    function hear({ error, progress, wantsBytes, events, state, image, entries }) {
      if (isClosed) return;
      if (error !== undefined) return fail(error);
      if (progress) return emit(...progress);
      if (wantsBytes || !events) return worker.postMessage(recording?.image.bytes);
      if (image || !entries) recording = image && { image, entries: [] };
      for (const entry of entries ?? []) recording?.entries.push(entry);
      instance.state = state ?? 0;
      instance.holdsValues = holdsValues(image, entries) || (!image && Boolean(instance.holdsValues));
      resolve(instance);
      for (const event of events) {
        if (event[0] <= FAILURE) unanswered.delete(event[1]);
        if (event[0] === IDLE) running = undefined;
        if (running === undefined && !unanswered.size) worker.unref?.();
        emit(...event);
      }
    }

    /** @type {Instance} */
    const instance = {
      state: 0,
      run(step) {
        running = step.id;
        if (step.op === "cancel") unanswered.delete(step.id);
        else if (step.op !== "poll") unanswered.add(step.id);
        worker.ref?.();
        worker.postMessage(step);
      },
      busy: () => running !== undefined,
      isWorker: true,
      recording: () => recording,
      close() {
        isClosed = true;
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
        if (running === 0) fail(didNotStart(message ?? "Its script is missing, or not allowed."));
      });
    }
    worker.postMessage({ module, toolset, origin });
  });
}

/** @type {(create: () => unknown) => any} */
function start(create) {
  try {
    return create();
  } catch (/** @type {any} */ cause) {
    throw new Error(didNotStart(cause.message), { cause });
  }
}

/** @param {string} reason */
const didNotStart = (reason) => `The worker did not start. ${reason}
- With esbuild or Bun, add webmcp/worker.js to the entry points, so that it is written beside the bundle.
- A content security policy needs "worker-src blob:" if the script is on another origin, and "trusted-types webmcp-tool" if it lists policies.
- Or start it yourself: worker({ worker: () => new Worker(url, { type: "module" }) }).`;
