// The generated bindings, and the two things that the inspector needs of them which pages are not offered.

/** @import { AnyHandle, Choices, Place, Tool, Toolset } from "../types.js" */

/** @typedef {Awaited<ReturnType<typeof loadBindings>>} Bindings */

export async function loadBindings() {
  const files = ["webmcp.js", "runtime/handle.js", "runtime/register.js", "runtime/dispatch.js"];
  const modules = await Promise.all(files.map((file) => import(`/webmcp/${file}`)));
  /** @type {typeof import("../../../runtime/js/handle.js")} */
  const { INNER } = modules[1];
  /** @type {typeof import("../../../runtime/js/register.js")} */
  const { find, typed } = modules[2];
  /** @type {typeof import("../../../runtime/js/dispatch.js")} */
  const { choicesOf } = modules[3];
  /** @type {(handle: any, tool: Tool) => ReturnType<typeof find>} */
  const inner = (handle, tool) => find(handle[INNER].tools, tool.key);

  return {
    /** @type {(toolset: Toolset, place: Place, ...options: unknown[]) => any} */
    open: (toolset, place, ...options) => modules[0][toolset.name][place](...options),

    /** @type {(handle: AnyHandle, tool: Tool, output: unknown) => unknown} With a `Uint8Array` for each `Bytes`. */
    withBytes: (handle, tool, output) => typed(inner(handle, tool), "output", output),

    /**
     * The choices that each tool has now, or `undefined` for one that a server does not offer this caller.
     * @type {(handle: AnyHandle, tools: Tool[]) => Promise<(Choices | undefined)[]>}
     */
    choices(handle, tools) {
      const parts = Reflect.get(handle, INNER);
      // The handle keeps the server's last answer, which all of its tools share.
      parts.listing = undefined;
      const own = tools.map((tool) => inner(handle, tool));
      return Promise.all(own.map((tool) => (parts.locate || tool.hasChoices ? choicesOf(parts, tool)[0]() : {})));
    },
  };
}
