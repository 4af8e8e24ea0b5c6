// A tool that Rust declares and the page implements.

import { ToolError, serialize } from "./register.js";

/**
 * @param {{ handlers: any }[]} attached The page's handlers, latest first.
 * @param {string} key
 * @param {string} json Arguments that Rust has checked.
 * @param {import("./register.js").Call} call
 */
export async function runHandler(attached, key, json, call) {
  if (call.ended) return "";
  // A key such as `toString` must not find what every object inherits.
  const owner = attached.find(({ handlers }) => handlers[key] && handlers[key] !== Reflect.get({}, key));
  if (!owner) throw new ToolError(`The page has no handler for ${key} at the moment.`, "unavailable");
  const controller = new AbortController();
  call.stop = (reason) => controller.abort(reason);
  call.start?.();
  const context = { signal: controller.signal, progress: call.onProgress ?? (() => {}) };
  return serialize((await owner.handlers[key](JSON.parse(json), context)) ?? null, "result");
}
