// A live query: a read-only tool that is called again after writes.

import { tell, toToolError, typed } from "./register.js";
import { reuse } from "./reuse.js";

/**
 * Asks at once, and gives a function that asks again. Only one call runs at a time.
 *
 * @param {import("./register.js").Tool} tool
 * @param {() => string | Promise<string>} ask
 * @param {Function} listener Hears each result that differs from the last.
 * @param {Function} onError
 * @param {AbortSignal} signal
 * @returns {() => void}
 */
export function watch(tool, ask, listener, onError, signal) {
  /** @type {string | undefined} The last JSON, or the last failure after a `!`. */
  let last;
  /** @type {unknown} */
  let value;
  let [isRunning, isDue] = [false, false];

  async function requery() {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    while (isDue && !signal.aborted) {
      isDue = false;
      try {
        const answer = ask();
        const json = typeof answer === "string" ? answer : await answer;
        if (json === last || signal.aborted) continue;
        value = reuse(value, JSON.parse((last = json)));
        tell(listener, typed(tool, "output", value));
      } catch (thrown) {
        const error = toToolError(thrown, tool);
        if (error.kind === "interrupted") isDue = true;
        else if (!signal.aborted && last !== `!${error.message}`) {
          last = `!${error.message}`;
          tell(onError, error);
        }
      }
    }
    isRunning = false;
  }

  requery();
  return requery;
}
