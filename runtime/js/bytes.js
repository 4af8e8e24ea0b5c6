// Turns the base64 of Rust's `Bytes` into `Uint8Array`s and back. Only bindings that have some import it.

/**
 * Where the bytes are in a value. A number is another place, and null holds none.
 *
 * @typedef {object} Place
 * @property {boolean} [bytes] The value itself.
 * @property {(number | null)[]} [prefix]
 * @property {number} [items] For those after `prefix`.
 * @property {Record<string, number | null>} [fields]
 * @property {number} [others] For the keys that `fields` lacks.
 * @property {number[]} [any] The variants of an enum. `tags` and `required` say which one applies.
 * @property {Record<string, unknown>} [tags]
 * @property {string[]} [required]
 */

/** @typedef {"input" | "output" | "error"} Part */
/** @typedef {(part: Part, value: unknown, toJson?: boolean) => any} Convert Leaves `value` unchanged. */

/** `String.fromCharCode` takes only so many arguments. */
const CHUNK = 8192;

/** @param {Uint8Array} bytes */
function encode(bytes) {
  if ("toBase64" in bytes && typeof bytes.toBase64 === "function") return bytes.toBase64();
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHUNK));
  return btoa(text);
}

/** @type {(base64: string) => string} Rust reads "null" as a client's way to leave an argument out. */
const unlikeNull = (base64) => (base64 === "null" ? "null\n" : base64);

/** @param {string} base64 */
function decode(base64) {
  if ("fromBase64" in Uint8Array && typeof Uint8Array.fromBase64 === "function") return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** @type {(value: unknown) => boolean} `instanceof` would miss one from another frame. */
const isBytes = (value) => ArrayBuffer.isView(value) && Reflect.get(value, Symbol.toStringTag) === "Uint8Array";

/**
 * @param {Partial<Record<Part, number>>} roots
 * @param {Place[]} places
 * @returns {Convert}
 */
export function withBytes(roots, places) {
  /** @type {WeakMap<object, unknown>} So that the parts of a state or a query keep their identity. */
  const known = new WeakMap();

  /** @type {(index: number | null | undefined, value: any, toJson: boolean | undefined) => unknown} */
  function convert(index, value, toJson) {
    const place = places[index ?? -1];
    if (!place) return value;
    const { bytes, prefix = [], items, fields, others, any, tags = {}, required = [] } = place;
    if (any) return any.reduce((sofar, variant) => convert(variant, sofar, toJson), value);
    if (bytes && toJson) return isBytes(value) ? unlikeNull(encode(value)) : value;
    if (bytes) return typeof value === "string" ? decode(value) : value;
    if (typeof value !== "object" || !value || ArrayBuffer.isView(value)) return value;
    if (Array.isArray(value) === Boolean(fields)) return value;
    if (required.some((key) => value[key] === undefined)) return value;
    if (Object.entries(tags).some(([key, tag]) => value[key] !== tag)) return value;
    if (!toJson && known.has(value)) return known.get(value);
    const copy = fields
      ? Object.fromEntries(
          Object.entries(value).map(([key, field]) => [
            key,
            convert(Object.hasOwn(fields, key) ? fields[key] : others, field, toJson),
          ]),
        )
      : /** @type {unknown[]} */ (value).map((item, at) =>
          convert(at < prefix.length ? prefix[at] : items, item, toJson),
        );
    if (!toJson) known.set(value, copy);
    return copy;
  }

  return (part, value, toJson) => convert(roots[part], value, toJson);
}
