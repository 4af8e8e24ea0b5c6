// One instance as plain memory: text goes in, an image comes out, and a record is played back.

/** @import { Entry, Image, Recording } from "./internal.js" */

// The kinds of event that Rust emits. `Event` in core/src/abi.rs has their meanings.
export const RESULT = 0;
export const FAILURE = 1;
export const PROGRESS = 2;
export const WRITTEN = 3;
export const WAKE = 4;
export const PANIC_PLACE = 5;
export const PANIC = 6;
/** Not from Rust: a step has ended, and the instance can take another. */
export const IDLE = 7;

// The kinds of entry in a journal.
export const CALLED = 0;
export const RETURNED = 1;
export const WROTE_BYTES = 2;
export const WROTE_NUMBER = 3;
export const WROTE_VALUE = 4;

export const LOST = "The tools' state was lost when their instance stopped. The page must restart them.";

const PAGE_SIZE = 65536;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @typedef {ReturnType<typeof open>} Wasm */

/** @param {WebAssembly.Instance} instance */
export function open(instance) {
  const exports = /** @type {Record<string, any>} */ (instance.exports);
  /** @type {WebAssembly.Memory} */
  const memory = exports.memory;
  /** @type {WebAssembly.Table | undefined} The JavaScript values that wasm-bindgen holds. */
  const table = Object.values(exports).find(
    (it) => it instanceof WebAssembly.Table && typeof it.get(it.length - 1) !== "function",
  );
  let view = new Uint8Array();
  let inputAt = 0;
  let capacity = 0;
  /** @type {Iterator<Entry, undefined> | undefined} */
  let playing;

  /** The whole memory. A view of it is emptied when it grows. */
  const allBytes = () => (view.length ? view : (view = new Uint8Array(memory.buffer)));

  /** @param {string} text */
  function write(text) {
    for (let needed = text.length; ;) {
      if (needed > capacity) inputAt = exports.__webmcp_input((capacity = Math.max(needed, 1024))) >>> 0;
      if (writeIfShort(text, allBytes(), inputAt)) return text.length;
      const { read, written } = encoder.encodeInto(text, allBytes().subarray(inputAt, inputAt + capacity));
      if (read === text.length) return written;
      needed = written + (text.length - read) * 3;
    }
  }

  /** @type {(name: string, args: unknown[], text?: string) => any} The text's length is the last argument. */
  function call(name, args, text) {
    // Older glue also calls through a table of functions, which is written `table.index`.
    const target =
      exports[name] ?? name.split(".").reduce((/** @type {any} */ it, key) => it[key] ?? it.get(+key), exports);
    if (text === undefined) return target(...args);
    // A second spread argument would double the cost of a small call.
    const length = write(text);
    return args.length === 4 ? target(args[0], args[1], args[2], args[3], length) : target(...args, length);
  }

  /** Plays entries up to the end of the import that is being called, and gives what it returned. */
  function play() {
    for (let entry; (entry = playing?.next().value);) {
      if (entry[0] === RETURNED) return entry[1];
      if (entry[0] === WROTE_BYTES) allBytes().set(entry[2], entry[1]);
      else if (entry[0] === WROTE_NUMBER) /** @type {any} */ (new DataView(memory.buffer))[entry[1]](...entry[2]);
      else if (entry[0] === WROTE_VALUE) table?.set(entry[1], entry[2]);
      else {
        const result = call(entry[1], entry[2], entry[3]);
        if (typeof result === "number" && !Object.is(result, entry[4])) throw new Error("A replay went another way.");
      }
    }
  }

  return {
    exports,
    memory,
    table,
    call,
    play,
    isPlaying: () => playing !== undefined,

    /** @type {(at: number, length: number) => string} */
    read: (at, length) => readText(allBytes(), at >>> 0, length),

    /** @type {(bytes: Uint8Array) => Image} Copies the memory into `bytes`, between two entries. */
    save(bytes) {
      bytes.set(allBytes());
      const values = [];
      for (let count = table?.length ?? 0; values.length < count;) values.push(table?.get(values.length));
      return { bytes, values, inputAt, capacity };
    },

    /** @param {Recording} recording Makes a new instance what the recorded one was. */
    restore({ image, entries }) {
      memory.grow((image.bytes.length - memory.buffer.byteLength) / PAGE_SIZE);
      allBytes().set(image.bytes);
      table?.grow(image.values.length - table.length);
      image.values.forEach((value, index) => table?.set(index, value));
      ({ inputAt, capacity } = image);
      playing = entries.values();
      play();
      playing = undefined;
    },
  };
}

/** @type {(text: string, bytes: Uint8Array, at: number) => boolean} Short ASCII text takes less time than a call to the encoder. */
function writeIfShort(text, bytes, at) {
  if (text.length > 400) return false;
  let seen = 0;
  for (let index = 0; index < text.length; index++) seen |= bytes[at + index] = text.charCodeAt(index);
  return seen < 0x80;
}

/** @type {(bytes: Uint8Array, at: number, length: number) => string} The same goes for the decoder. */
function readText(bytes, at, length) {
  if (length <= 64) {
    const codes = Array(length);
    let seen = 0;
    for (let index = 0; index < length; index++) seen |= codes[index] = bytes[at + index] ?? 0;
    if (seen < 0x80) return String.fromCharCode.apply(null, codes);
  }
  return decoder.decode(bytes.subarray(at, at + length));
}

/**
 * The imports of `module`, with each function that `make` gives.
 *
 * @type {(module: WebAssembly.Module, given: any, make: (own: Function, name: string) => Function) => any}
 */
export function mapImports(module, given, make) {
  /** @type {any} */
  const imports = {};
  for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
    const own = given[from]?.[name];
    (imports[from] ??= {})[name] = kind === "function" ? make(own, name) : own;
  }
  return imports;
}

/**
 * Gives new instances at once. A browser makes a large one only in the background, so then one is
 * kept ready, and a promise is given if it is not.
 *
 * @param {WebAssembly.Module} module
 * @param {WebAssembly.Imports} imports
 * @param {boolean} [isLarge]
 * @returns {() => WebAssembly.Instance | Promise<WebAssembly.Instance>}
 */
export function supply(module, imports, isLarge) {
  if (!isLarge) return () => new WebAssembly.Instance(module, imports);
  /** @type {any} */
  let spare;
  const take = () => {
    const [taken, next] = [spare, WebAssembly.instantiate(module, imports)];
    (spare = next).then(
      (made) => spare === next && (spare = made),
      () => {},
    );
    return taken;
  };
  take();
  return take;
}

/**
 * What `cargo webmcp build` put in the module for a toolset.
 *
 * @param {WebAssembly.Module} module
 * @param {import("./internal.js").ToolsetId} toolset
 */
export function sectionOf(module, { name, fingerprint }) {
  const [section] = WebAssembly.Module.customSections(module, `webmcp:${name}`);
  const [built, exported = "", plan = ""] = decoder.decode(section).split("\n");
  if (built === fingerprint) return { exported, plan };
  throw new Error(
    `The wasm and the bindings of ${name} are from different builds. Run "cargo webmcp build", and reload.`,
  );
}
