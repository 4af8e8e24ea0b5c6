// The worker's end: it runs each step, and posts what came of it in one message.

import { PROGRESS, connect } from "./instance.js";

/** @import { Emitted, Instance, Link } from "./internal.js" */

/** @param {Link} [link] */
export function serve(link) {
  /** @type {any} */
  const port = globalThis.process?.getBuiltinModule?.("node:worker_threads").parentPort ?? globalThis;
  /** @type {Instance | undefined} */
  let instance;
  /** @type {Emitted[] | undefined} A write and its result reach the page together or not at all. */
  let events;

  /** @param {Emitted} event */
  function emit(...event) {
    if (events && event[0] !== PROGRESS) events.push(event);
    else port.postMessage({ events: [event] });
  }

  port.addEventListener("message", async (/** @type {MessageEvent} */ { data }) => {
    events = [];
    try {
      if (instance) instance.run(data);
      else instance = await connect({ ...data, link }, emit);
      port.postMessage({ events, done: true });
    } catch (/** @type {any} */ error) {
      port.postMessage({ error: String(error?.message ?? error) });
    }
    events = undefined;
  });
}
