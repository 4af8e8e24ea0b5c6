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
  const { calls, runnable } = modules[3];
  /** @type {(handle: any, tool: Tool) => ReturnType<typeof find>} */
  const inner = (handle, tool) => find(handle[INNER].tools, tool.key);

  return {
    /** @type {(toolset: Toolset, place: Place, ...options: unknown[]) => any} */
    open: (toolset, place, ...options) => modules[0][toolset.name][place](...options),

    /** @type {(handle: AnyHandle, tool: Tool, output: unknown) => unknown} With a `Uint8Array` for each `Bytes`. */
    withBytes: (handle, tool, output) => typed(inner(handle, tool), "output", output),

    /**
     * A local tool's choices. A server answers for each tool that the caller may use, by name.
     * @type {(handle: AnyHandle, tool: Tool) => Promise<Choices & Record<string, Choices>>}
     */
    async list(handle, tool) {
      const [own, parts] = [inner(handle, tool), Reflect.get(handle, INNER)];
      if (!parts.locate && !own.hasChoices) return {};
      return JSON.parse(await calls.send(runnable(parts, own, parts.locate?.()), "{}", { check: true, choices: true }));
    },
  };
}
