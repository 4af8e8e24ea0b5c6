// A tool that Rust declares and the page implements.

import { ToolError, plain, serialize, typed, unlessAborted } from "./register.js";

/**
 * @param {{ handlers: any }[]} attached The page's handlers, latest first.
 * @param {import("./internal.js").LocalTool} tool
 * @param {string} json Arguments that Rust has checked.
 * @param {import("./call.js").Call} call
 * @param {AbortSignal} signal
 * @param {() => void} start
 */
export async function runHandler(attached, tool, json, call, signal, start) {
  const { key } = tool;
  signal.throwIfAborted();
  // A key such as `toString` must not find what every object inherits.
  const owner = attached.find(({ handlers }) => handlers[key] && handlers[key] !== Reflect.get({}, key));
  if (!owner) throw new ToolError(`The page has no handler for ${key} at the moment.`, "unavailable");
  start();
  const context = { signal, progress: call.onProgress ?? (() => {}) };
  const result = await unlessAborted(owner.handlers[key](typed(tool, "input", JSON.parse(json)), context), signal);
  return serialize(plain(tool, "output", result ?? null), "result");
}
