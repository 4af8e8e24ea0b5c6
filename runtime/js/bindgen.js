// Instantiates a module through wasm-bindgen's glue, which is given only guarded exports.

/** @import { Link } from "./internal.js" */

// Closures, destructors and finalizers. The browser may call them long after a trap, and nobody would catch their error.
const CALLED_LATE = /^(__(?!wbg_[gs]et_)|_dyn_|closure\d+_|wasm_bindgen_)/;

/**
 * @param {() => { imports: WebAssembly.Imports, finish: Function, exports: unknown }} glue Makes a fresh copy of the glue.
 * @returns {Link}
 */
export const linker = (glue) => async (module, ours, guard) => {
  const { imports, finish, exports } = glue();
  const instance = await WebAssembly.instantiate(module, { ...imports, ...ours });
  /** @type {Record<string, unknown>} */
  const guarded = {};
  for (const [name, value] of Object.entries(instance.exports)) {
    guarded[name] = typeof value === "function" ? guard(value, CALLED_LATE.test(name)) : value;
    // Older glue reaches a closure's destructor through the function table.
    if (value instanceof WebAssembly.Table && value.length > 1 && typeof value.get(1) === "function") {
      const get = value.get.bind(value);
      value.get = (index) => guard(get(index), true);
    }
  }
  return { instance, exports, start: () => finish({ exports: guarded }, module) };
};
