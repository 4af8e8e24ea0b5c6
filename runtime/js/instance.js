// One instance of the wasm and its state. Every entry is guarded, and a trap closes it for good.

/** @import { Emit, Emitted, Instance, Guard, Setup, Step, ToolsetId } from "./internal.js" */

// The kinds of event that Rust emits.
export const RESULT = 0;
export const FAILURE = 1;
export const PROGRESS = 2;
export const CHECKPOINT = 3;
export const CHECKPOINT_FAILED = 4;
export const WAKE = 5;
export const PANIC = 6;

// Where a new state comes from.
const FROM_DEFAULT = 0;
const FROM_PAGE = 1;
const FROM_CHECKPOINT = 2;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @type {(setup: Setup, emit: Emit) => Promise<Instance>} */
export async function connect({ module, toolset, origin, link }, emit) {
  /** @type {any} */
  let wasm;
  let depth = 0;
  /** Why the instance must not be entered. */
  let closed = "";
  let panic = "";
  let trapped = false;
  let current = 0;
  let state = 0;
  let creating = false;
  let refusal = "";
  /** @type {Emitted[]} Held until the entry returns, so that a trap takes its writes with it. */
  let held = [];
  /** @type {Set<number>} The calls whose progress someone listens to. */
  const watched = new Set();
  /** @type {Map<string, number>} */
  const opened = new Map();
  let input = new Uint8Array();
  let inputAt = 0;
  let capacity = 0;

  /** @type {(kind: number, id: number, at: number, length: number) => void} */
  function hear(kind, id, at, length) {
    if (kind === PROGRESS && !watched.has(id)) return;
    const text = length ? decoder.decode(new Uint8Array(wasm.memory.buffer, at >>> 0, length)) : "";
    if (kind === PANIC) panic = text;
    else if (kind === PROGRESS) emit(kind, id, text);
    else if (creating && kind === RESULT) state = id;
    else if (creating && kind === FAILURE) refusal = text;
    else held.push([kind, id, text]);
  }

  /** @type {Guard} */
  const guard =
    (exported, quiet) =>
    (/** @type {unknown[]} */ ...args) => {
      if (closed && quiet && !depth) return [];
      if (closed) throw new Error(closed);
      depth++;
      try {
        return exported(...args);
      } catch (error) {
        if (!closed) {
          // Described second, since that can throw too.
          closed = "The tool panicked.";
          trapped = true;
          closed = `The tool panicked: ${panic || error}`;
        }
        throw new Error(closed, { cause: error });
      } finally {
        try {
          if (depth === 1) deliver();
        } finally {
          depth--;
        }
      }
    };

  function deliver() {
    while (held.length && !closed) {
      const events = held;
      held = [];
      for (const [kind, id, text] of events) {
        if (kind <= FAILURE) watched.delete(id);
        // The crate's own exports wrote to the state.
        if (kind === WAKE && !id) run({ op: "poll", id });
        else if (id === state || (kind !== CHECKPOINT && kind !== CHECKPOINT_FAILED)) emit(kind, id, text);
      }
    }
    if (trapped) emit(PANIC, current, closed);
    trapped = false;
  }

  /** @param {string} text */
  function write(text) {
    for (let needed = text.length; ;) {
      if (needed > capacity) inputAt = wasm.__webmcp_input((capacity = Math.max(needed, 1024))) >>> 0;
      // A view is emptied when the memory grows.
      if (input.length !== capacity) input = new Uint8Array(wasm.memory.buffer, inputAt, capacity);
      const { read, written } = encoder.encodeInto(text, input);
      if (read === text.length) return written;
      needed = written + (text.length - read) * 3;
    }
  }

  /** @param {ToolsetId} id */
  function open({ name, fingerprint }) {
    let handle = opened.get(name);
    if (handle) return handle;
    const [section] = WebAssembly.Module.customSections(module, `webmcp:${name}`);
    const [built, exported = "", plan = ""] = decoder.decode(section).split("\n");
    if (built !== fingerprint) {
      throw new Error(
        `The wasm and the bindings of ${name} are from different builds. Run "cargo webmcp build", and reload.`,
      );
    }
    handle = /** @type {number} */ (guard(wasm[exported])());
    guard(() => wasm.__webmcp_plan(handle, write(plan)))();
    opened.set(name, handle);
    return handle;
  }

  const enter = guard((/** @type {Step} */ step, /** @type {number} */ handle) => {
    if (!("json" in step)) return step.op === "poll" ? wasm.__webmcp_poll(step.id) : wasm.__webmcp_cancel(step.id);
    const { id, index, json } = step;
    if (step.progress) watched.add(id);
    // Rust refuses an input past the limit without reading it.
    const length = json.length > step.toolset.maxInputBytes ? json.length : write(json);
    return step.op === "check"
      ? wasm.__webmcp_check(handle, index, id, length)
      : wasm.__webmcp_call(handle, index, state, id, length);
  });

  /** @param {Step} step */
  function run(step) {
    current = step.id;
    if (step.op === "cancel") watched.delete(step.id);
    try {
      enter(step, "json" in step ? open(step.toolset) : 0);
    } catch (error) {
      if (!closed) emit(FAILURE, step.id, /** @type {Error} */ (error).message);
    }
    current = 0;
  }

  const imports = { webmcp: { emit: hear } };
  const linked = await link?.(module, imports, guard);
  wasm = (linked?.instance ?? (await WebAssembly.instantiate(module, imports))).exports;
  const handle = open(toolset);
  linked?.start();

  if (toolset.stateType) {
    const { json, restored, build } = origin;
    const built = await build?.(linked?.exports);
    creating = true;
    guard(() =>
      build
        ? wasm.__webmcp_adopt(handle, built)
        : wasm.__webmcp_state(handle, restored ? FROM_CHECKPOINT : json ? FROM_PAGE : FROM_DEFAULT, write(json ?? "")),
    )();
    creating = false;
    if (!state) throw new Error(refusal);
  }
  // The crate's own start-up may have replaced the hook that tells us a panic's message.
  guard(wasm.__webmcp_start)();

  return {
    run,
    busy: () => depth > 0,
    exports: linked?.exports,
    close() {
      try {
        if (state && !depth) guard(wasm.__webmcp_drop_state, true)(state);
      } catch {
        // A destructor panicked, in an instance that is being thrown away.
      }
      closed ||= "This instance has been replaced. Call load() for the present one.";
    },
  };
}
