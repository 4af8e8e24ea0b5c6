// The course of a call: confirmation, hooks, cancelling, and the limits on its time and its result.
// The Rust feature `page` loads this file too, so it imports nothing.

/** @import { Client, Tool } from "./register.js" */

/**
 * What running a tool takes.
 *
 * @typedef {object} Running
 * @property {(json: string, call: Call) => string | Wait} run Gives the bare output as JSON, or a way
 *   to wait for it. Either may fail with a `ToolError` or its message.
 * @property {boolean} [isRemote]
 * @property {typeof import("./questions.js").inTurn} inTurn
 * @property {typeof import("./dialog.js").showDialog} showDialog
 */

/** @typedef {Tool & Running} Runnable */

/**
 * What the caller asks of one use of `Runnable.run`. Nothing changes it.
 *
 * @typedef {object} Call
 * @property {AbortSignal} [signal]
 * @property {(progress: import("./types.js").Progress) => void} [onProgress]
 * @property {boolean} [check] Only check the arguments, and give them back repaired.
 * @property {boolean} [choices] With `check`: only list the choices that the arguments have now.
 * @property {boolean} [confirmed] The person made this call, or agreed to it.
 * @property {(warn: () => void) => void} [onStart] `warn` tells the tool that it is cancelled, without
 *   stopping it. Only the wasm of an npm package can do that.
 */

/**
 * The rest of a call that did not end at once. It must be called straight away. It calls `start`
 * when the tool itself begins, and ends soon after `signal` aborts: with the signal's reason, or
 * with what it knows better.
 *
 * @typedef {(signal: AbortSignal, start: () => void) => Promise<string>} Wait
 */

/** @param {typeof import("./register.js").shared} shared */
export function createCalls(shared) {
  const { ToolError, afterStart, agreed, anyOf, cancelled, declined, plain, typed, unlessAborted } = shared;

  /**
   * An agent's call, from its arguments to its bare output. The checked arguments go into `event`.
   *
   * @type {(tool: Runnable, ...call: Parameters<Tool["answer"]>) => string | Promise<string>}
   */
  function answer(tool, json, event, hooks, client) {
    const { signal, onProgress } = client;
    const run = () => send(tool, json, { signal, onProgress, confirmed: tool.confirm });
    // Hooks are typed, so they see checked arguments. `onResult` alone is not worth a second request.
    const needsCheck = tool.confirm || hooks.onCall || (hooks.onResult && !tool.isRemote);
    return needsCheck ? clear(tool, json, event, hooks, client).then(run) : run();
  }

  /** @type {(...call: Parameters<typeof answer>) => Promise<void>} Rejects unless Rust, the person and the page let the call run. */
  async function clear(tool, json, event, hooks, client) {
    const { signal } = client;
    event.input = typed(tool, "input", JSON.parse(await send(tool, json, { signal, check: true })));
    if (tool.confirm) await stoppable(tool, signal, (asking) => ask(tool, event, hooks, client, asking));
    await stoppable(tool, signal, () => hooks.onCall?.(event));
  }

  const cannotAsk = () =>
    new ToolError(
      "This tool needs the person's confirmation, and there is no way to ask them here, so it did not run.",
      "declined",
    );

  /**
   * @param {Runnable} tool
   * @param {any} event
   * @param {import("./types.js").Hooks<any>} hooks
   * @param {Client} client
   * @param {AbortSignal} stopped
   */
  async function ask(tool, event, hooks, { definition = tool.definition, withdrawn }, stopped) {
    if (!hooks.confirm && !globalThis.document) throw cannotAsk();
    if (hooks.confirm === agreed) return;
    const signal = anyOf(stopped, withdrawn, tool.nextInterruption?.());
    const question = () =>
      hooks.confirm
        ? hooks.confirm(event, { signal })
        : tool.showDialog(definition, plain(tool, "input", event.input), signal);
    if ((await unlessAborted(tool.inTurn(question, signal), signal)) !== true) throw declined();
  }

  /**
   * Runs a tool until it answers, is cancelled or times out. A call that ends at once gives its text,
   * not a promise, and has cost no timer or listener.
   *
   * @param {Runnable} tool
   * @param {string} json
   * @param {Call} call
   * @returns {string | Promise<string>}
   */
  function send(tool, json, call) {
    if (call.signal?.aborted) throw cancelled();
    const outcome = tool.run(json, call);
    return typeof outcome === "string" ? outcome : supervise(tool, outcome, call);
  }

  /**
   * Waits for the page's own code, and tells it if the call is stopped meanwhile.
   *
   * @param {Runnable} tool
   * @param {AbortSignal | undefined} signal
   * @param {(signal: AbortSignal) => unknown} work
   */
  async function stoppable(tool, signal, work) {
    if (signal?.aborted) throw cancelled();
    await supervise(tool, (stopped) => unlessAborted(work(stopped), stopped).then(() => ""), { signal });
  }

  /**
   * Stops `wait` if the caller cancels, the tool's time runs out or its handle is disposed of.
   *
   * @param {Runnable} tool
   * @param {Wait} wait
   * @param {Call} call
   */
  async function supervise({ owned, timeoutMs, definition }, wait, { signal, check }) {
    const controller = new AbortController();
    const cancel = () => controller.abort(cancelled());
    const expire = () => controller.abort(new ToolError(`The tool did not finish within ${timeoutMs} ms.`, "timeout"));
    let timer, mayHaveWritten;
    function start() {
      if (check) return;
      mayHaveWritten = !definition.annotations?.readOnlyHint;
      // A longer delay would overflow, and fire at once.
      if (timeoutMs) timer = setTimeout(expire, Math.min(timeoutMs, 2 ** 31 - 1));
    }
    owned?.add(cancel);
    signal?.addEventListener("abort", cancel);
    try {
      const result = wait(controller.signal, start);
      if (signal?.aborted) cancel();
      return await result;
    } catch (/** @type {any} */ error) {
      throw mayHaveWritten && error === controller.signal.reason ? afterStart(error) : error;
    } finally {
      clearTimeout(timer);
      owned?.delete(cancel);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** @type {(tool: Tool, json: string) => ReturnType<Tool["tooLarge"]>} The default is that of `toolset!`. */
  function tooLarge({ definition, maxResultBytes: limit = 3 << 20 }, json) {
    const size = json.length * 3 > limit ? new Blob([json]).size : 0;
    if (size <= limit) return undefined;
    const error = new ToolError(
      `The tool ran, and any changes that it made stand, but its result of ${size} bytes is past the limit of ${limit} (the toolset's max_result_bytes). Ask for less, such as with a filter, a smaller range or one page at a time.`,
      "unsendable",
    );
    console.error(`${definition.name}: ${error.message}`);
    return error;
  }

  return { answer, cannotAsk, send, tooLarge };
}
