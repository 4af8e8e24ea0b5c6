// Takes a handle's calls to where its tools run: an instance, the app's server or a chat's host.

import { createCalls } from "./call.js";
import { assertLive, listen, notLoaded } from "./handle.js";
import { callHost, proceed } from "./host.js";
import { shared, tell, unlessAborted } from "./register.js";

/** @import { Call, Runnable } from "./call.js" */
/** @import { Inner, Local } from "./internal.js" */
/** @import { Tool } from "./register.js" */

export const calls = createCalls(shared);

/** @type {Pick<Runnable, "inTurn" | "showDialog">} */
const questions = {
  inTurn: async (...all) => (await import("./questions.js").catch(notLoaded)).inTurn(...all),
  showDialog: async (...all) => (await import("./dialog.js").catch(notLoaded)).showDialog(...all),
};

/**
 * One of a handle's tools, with its `run`.
 *
 * @param {Inner} inner
 * @param {any} tool
 * @param {URL} [server] For a remote tool, where this call goes.
 * @returns {Runnable}
 */
export function runnable(inner, tool, server) {
  if (tool.run) return tool;
  const { local, chat } = inner;
  if (server) {
    const run = watched(inner, tool, onServer(inner, tool, server), true);
    // The server keeps the time limit, since only it can stop the tool.
    return { ...tool, ...questions, run, isRemote: true, timeoutMs: 0 };
  }
  if (!local) {
    tool.run = watched(
      inner,
      tool,
      (json, call) => async (signal) => (await chat).call(tool, json, call, signal),
      true,
    );
    return Object.assign(tool, questions);
  }
  return Object.assign(tool, questions, {
    run: watched(inner, tool, onInstance(local, tool), tool.needsHandler || !local.id.stateType),
    toolset: local.id,
    index: inner.tools.indexOf(tool),
    readOnly: tool.definition.annotations?.readOnlyHint,
  });
}

/** @type {(inner: Inner, tool: Tool, server: URL) => Runnable["run"]} */
const onServer =
  ({ headers, crossOrigin }, tool, server) =>
  (json, call) =>
  async (signal) => {
    const parts = Promise.all([
      import("./remote.js").catch(notLoaded),
      typeof headers === "function" ? headers() : headers,
    ]);
    const [{ post }, added] = await unlessAborted(parts, signal);
    return post(server, tool.definition, json, call, { headers: added, crossOrigin, signal });
  };

/** @type {(local: Local, tool: import("./internal.js").LocalTool) => Runnable["run"]} */
const onInstance = (local, tool) => (json, call) => {
  const { host, store } = local;
  if (!tool.needsHandler || call.check) return callHost(host, tool, store, json, call);
  return async (signal, start) => {
    const [checked, { runHandler }] = await Promise.all([
      proceed(callHost(host, tool, store, json, { check: true }), signal, () => {}),
      unlessAborted(import("./handler.js").catch(notLoaded), signal),
    ]);
    return runHandler(local.attached, tool, checked, call, signal, start);
  };
};

/**
 * A tool that `announces` is taken to have written, since no state says so.
 *
 * @type {(inner: Inner, tool: Tool, run: Runnable["run"], announces: boolean) => Runnable["run"]}
 */
function watched(inner, tool, run, announces) {
  function announce() {
    inner.listing = undefined;
    for (const { onChange, requery } of new Set(inner.listeners)) tell(onChange ?? requery);
  }
  return (json, call) => {
    assertLive(inner);
    const outcome = run(json, call);
    if (!announces || call.check || tool.definition.annotations?.readOnlyHint) return outcome;
    if (typeof outcome !== "string") return (signal, start) => outcome(signal, start).finally(announce);
    if (inner.listeners.size) queueMicrotask(announce);
    return outcome;
  };
}

/**
 * How choices.js gets the choices that a tool has now, and hears that they may have changed.
 *
 * @type {(inner: Inner, tool: Tool) => [ask: () => Promise<any>, follow?: (changed: () => void) => () => void]}
 */
export function choicesOf(inner, tool) {
  const ask = async () =>
    JSON.parse(await calls.send(runnable(inner, tool, inner.locate?.()), "{}", { check: true, choices: true }));
  const askServer = () => (inner.listing ??= ask()).then((all) => all[tool.definition.name]);
  return [inner.locate ? askServer : ask, tool.hasChoices ? (requery) => listen(inner, { requery }) : undefined];
}
