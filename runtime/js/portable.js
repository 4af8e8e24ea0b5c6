// Takes a worker's recording to its page, and on to the next worker. Of the JavaScript values in it,
// only primitives and a worker's own globals can make that trip.

import { CALLED, RETURNED, WROTE_VALUE } from "./wasm.js";

/** @import { Entry, Image } from "./internal.js" */

/** The globals that crates commonly keep hold of. */
const GLOBALS = ["globalThis", "console", "crypto", "location", "navigator", "performance"];

/** @type {(value: unknown) => unknown} */
export function pack(value) {
  if (value === null || !["object", "function", "symbol"].includes(typeof value)) return value;
  return { global: GLOBALS.find((name) => Reflect.get(globalThis, name) === value), type: typeof value };
}

/**
 * Any other value becomes one that calls `onUse` and throws at the first touch.
 *
 * @type {(onUse: (error: Error) => void) => (packed: any) => unknown}
 */
export const unpack = (onUse) => (packed) => {
  if (packed === null || typeof packed !== "object") return packed;
  if (packed.global) return Reflect.get(globalThis, packed.global);
  const refuse = () => {
    const error = new Error("it used a JavaScript value that was lost when its worker was stopped");
    onUse(error);
    throw error;
  };
  return new Proxy(packed.type === "function" ? () => {} : {}, new Proxy({}, { get: () => refuse }));
};

/** @type {(image: Image, convert: (value: any) => unknown) => Image} */
export const mapImage = (image, convert) => ({ ...image, values: image.values.map(convert) });

/** @type {(entries: Entry[], convert: (value: any) => unknown) => Entry[]} */
export const mapEntries = (entries, convert) =>
  entries.map((entry) => {
    if (entry[0] === CALLED) return [CALLED, entry[1], entry[2].map(convert), entry[3], entry[4]];
    if (entry[0] === RETURNED) return [RETURNED, convert(entry[1])];
    return entry[0] === WROTE_VALUE ? [WROTE_VALUE, entry[1], convert(entry[2])] : entry;
  });

/** @type {(image: Image | undefined, entries?: Entry[]) => boolean} Whether one of these, packed, cannot come back. */
export function holdsValues(image, entries = []) {
  let found = false;
  const look = (/** @type {any} */ packed) => (found ||= Boolean(packed?.type && !packed.global));
  image?.values.forEach(look);
  mapEntries(entries, look);
  return found;
}
