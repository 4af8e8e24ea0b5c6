// JSON values, the paths in them, and the base64 in which they hold bytes.

// TypeScript is set to the older browsers that the bindings support, which lack these two.

/** @type {(bytes: Uint8Array) => string} */
export const toBase64 = (bytes) => /** @type {any} */ (bytes).toBase64();

/** @type {(base64: string) => Uint8Array} */
export const fromBase64 = /** @type {any} */ (Uint8Array).fromBase64;

/** @type {(value: unknown) => any} With its bytes as an agent sees them. */
export const asJson = (value) =>
  value === undefined
    ? value
    : JSON.parse(JSON.stringify(value, (_key, it) => (it instanceof Uint8Array ? toBase64(it) : it)));

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * Whether two values are the same, whatever the order of their keys.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const keys = Object.keys(a);
  const alike = Array.isArray(a) === Array.isArray(b) && keys.length === Object.keys(b).length;
  return alike && keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
}

/** @param {string} json Whether parsing it would change the digits of a number. */
export function isRoundedByParsing(json) {
  const digits = (/** @type {string} */ number) => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  let isRounded = false;
  JSON.parse(json, (_key, value, /** @type {any} */ context = {}) => {
    isRounded ||= typeof value === "number" && digits(context.source) !== digits(String(value));
  });
  return isRounded;
}

/**
 * A path as the checker writes it in its messages.
 * @param {string} parent
 * @param {string | number} step
 */
export function pathTo(parent, step) {
  if (typeof step === "number" || !/^[\w-]{1,64}$/.test(step)) return `${parent}[${JSON.stringify(step)}]`;
  return parent ? `${parent}.${step}` : step;
}

/** @type {(value: unknown, path: string) => [path: string, value: any][]} What is directly inside. */
export function childrenOf(value, path) {
  if (Array.isArray(value)) return value.map((item, index) => [pathTo(path, index), item]);
  return isRecord(value) ? Object.entries(value).map(([key, item]) => [pathTo(path, key), item]) : [];
}

/** @type {(value: unknown, path?: string) => [path: string, value: unknown][]} Its strings, numbers and booleans. */
export function leavesOf(value, path = "") {
  if (typeof value === "object") return childrenOf(value, path).flatMap(([inner, it]) => leavesOf(it, inner));
  return value === undefined ? [] : [[path, value]];
}
