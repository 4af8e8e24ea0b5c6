// An instance that survives its traps. Each call into it takes full effect or none: after a trap, a
// new instance is rebuilt from the journal and takes the old one's place.

import { createJournal } from "./journal.js";
import {
  CALLED,
  FAILURE,
  IDLE,
  LOST,
  PANIC,
  PANIC_PLACE,
  PROGRESS,
  RESULT,
  RETURNED,
  WRITTEN,
  mapImports,
  open,
  sectionOf,
  supply,
} from "./wasm.js";

/** @import { Emit, Emitted, Entry, Glue, Keeper, Instance, Setup, Step, ToolsetId, Trap } from "./internal.js" */
/** @import { Wasm } from "./wasm.js" */

/** Rust's panic machinery alone fills the usual ten frames. */
const STACK_FRAMES = 50;

/** A name that is put together for each call would have to be hashed each time. */
const EXPORTS = {
  call: "__webmcp_call",
  check: "__webmcp_check",
  choices: "__webmcp_choices",
  poll: "__webmcp_poll",
  warn: "__webmcp_warn",
  cancel: "__webmcp_cancel",
};

/** @type {(setup: Setup, emit: Emit, keeper?: Keeper) => Promise<Instance>} */
export async function connect({ module, toolset, origin, link, loader }, emit, keeper) {
  const journal = createJournal();
  /** @type {Wasm} */
  let wasm;
  /** @type {Glue | undefined} */
  let glue;
  /** How many calls into the instance are on the stack. */
  let depth = 0;
  let isDelivering = false;
  /** Why the instance must not be entered. */
  let closed = "";
  /** @type {Promise<void> | undefined} */
  let rebuilding;
  /** @type {Step | undefined} */
  let step;
  /** @type {Partial<Trap>} What the panic hook has said. */
  let panic = {};
  /** @type {Error | undefined} A failure anywhere in a call undoes all of it. */
  let failure;
  /** @type {Emitted[]} Held until the call returns, so that a trap takes them with it. */
  let held = [];
  /** @type {(Emitted | (() => void))[]} What is left to do of the calls that have returned. */
  let outbox = [];
  /** @type {Emitted | undefined} What the last export about a state said. */
  let answer;
  /** @type {Set<number>} The calls whose progress someone listens to. */
  const watched = new Set();
  /** @type {Map<string, number>} */
  const opened = new Map();

  /** @type {(kind: number, id: number, at: number, length: number) => void} */
  function hear(kind, id, at, length) {
    if (wasm.isPlaying() || (kind === PROGRESS && !watched.has(id))) return;
    const text = wasm.read(at, length);
    if (kind === PANIC_PLACE) panic = { file: text, line: id };
    else if (kind === PANIC) panic = { ...panic, message: text, stack: deepStack() };
    else if (!id) answer = [kind, id, text];
    // A worker's page can show progress meanwhile. This thread's listeners must wait for the state.
    else if (kind === PROGRESS && keeper) emit(kind, id, text);
    else if (kind === PROGRESS) outbox.push([kind, id, text]);
    else if (kind !== WRITTEN || held.at(-1)?.[1] !== id) held.push([kind, id, text]);
  }

  /** @type {(own: Function, name: string) => Function} Notes what an import answers, so that a replay need not call it. */
  const recorded =
    (own, name) =>
    (/** @type {unknown[]} */ ...args) => {
      if (wasm.isPlaying()) return wasm.play();
      const given = own(...args);
      // An import may catch what it must not go on from.
      if (failure || keeper?.missed) throw failure ?? keeper?.missed;
      const result = glue?.answered(name, args, given);
      journal.add([RETURNED, result], typeof result === "string" ? result.length : 0);
      return result;
    };

  /** @type {(name: string, args: unknown[], text?: string) => any} The one way in. */
  function enter(name, args, text) {
    if (closed || rebuilding) throw new Error(closed || "The wasm is recovering from a panic. Try again in a moment.");
    if (failure) throw failure;
    if (!depth) {
      glue?.entering();
      journal.begin(wasm);
    }
    depth++;
    /** @type {Entry} */
    const entry = [CALLED, name, args, text, 0];
    journal.add(entry, text?.length);
    try {
      const result = wasm.call(name, args, text);
      if (typeof result === "number") entry[4] = result;
      return result;
    } catch (cause) {
      // Described second, since that can throw too when the stack is full.
      failure ??= /** @type {Error} */ (cause);
      if (failure === cause && depth === 1) failure = new Error(`The tool panicked: ${explain(cause)}`, { cause });
      // What the crate's own export throws on purpose is its caller's.
      throw step || panic.message !== undefined || cause instanceof WebAssembly.RuntimeError ? failure : cause;
    } finally {
      if (!--depth) end();
    }
  }

  /** @param {any} cause */
  function explain(cause) {
    if (panic.message !== undefined) return panic.message;
    if (!(cause instanceof WebAssembly.RuntimeError && /unreachable/.test(cause.message))) return `${cause}`;
    const megabytes = Math.round(wasm.memory.buffer.byteLength / 1e6);
    return `it aborted with no message, as Rust does when it runs out of memory. It had ${megabytes} MB.`;
  }

  function end() {
    if (failure) rollBack(failure);
    else {
      journal.commit();
      glue?.commit();
      if (outbox.length) for (const event of held) outbox.push(event);
      else outbox = held;
    }
    held = [];
    keeper?.entered();
    deliver();
  }

  function deliver() {
    if (isDelivering || rebuilding || !outbox.length) return;
    isDelivering = true;
    try {
      for (const next of outbox) {
        if (typeof next === "function") attempt(next);
        else {
          if (watched.size && next[0] <= FAILURE) watched.delete(next[1]);
          emit(next[0], next[1], next[2], next[3]);
        }
      }
    } finally {
      outbox = [];
      isDelivering = false;
    }
  }

  /** @param {Error} error */
  function rollBack(error) {
    const cause = /** @type {any} */ (error.cause);
    /** @type {Trap} */
    const trap = { stack: cause?.stack, ...panic, message: error.message, stateLost: false };
    const [id, recording, missed] = [step?.id ?? 0, journal.recording(), keeper?.missed];
    // A waiting call's future may hold what a stopped worker took with it, and is simply left.
    const isSilent = missed && step?.op === "cancel";
    [failure, panic] = [undefined, {}];
    if (keeper) keeper.missed = undefined;
    // Even so it is rebuilt, so that `onPanic` can still save what it holds.
    trap.stateLost = glue?.rollBack() === false;

    /** @type {(parts: [WebAssembly.Instance, Uint8Array]) => void} */
    const adopt = ([instance, bytes]) => {
      if (!recording || (missed && !isSilent)) throw error;
      const old = wasm;
      (wasm = open(instance)).restore({ ...recording, image: { ...recording.image, bytes } });
      // This empties every view of it, so that the glue makes new ones.
      old.memory.grow(0);
      journal.spoil();
    };
    const lose = () => void ((closed = LOST), (trap.stateLost = true));
    try {
      const own = recording?.image.bytes;
      /** @type {any} */
      const parts = [nextInstance(), own?.length === 0 ? keeper?.imageBytes() : own];
      if (!parts.some((/** @type {unknown} */ it) => it instanceof Promise)) adopt(parts);
      else {
        rebuilding = Promise.all(parts)
          .then(/** @type {any} */ (adopt))
          .catch(lose)
          .then(() => ((rebuilding = undefined), deliver()));
      }
    } catch {
      lose();
    }
    if (!isSilent) outbox.push([PANIC, id, "", trap]);
  }

  /** @param {ToolsetId} id */
  function handleOf(id) {
    let handle = opened.get(id.name);
    if (handle) return handle;
    const { exported, plan } = sectionOf(module, id);
    handle = /** @type {number} */ (enter(exported, []));
    enter("__webmcp_plan", [handle], plan);
    opened.set(id.name, handle);
    return handle;
  }

  /** @param {Step} next */
  function take(next) {
    const name = EXPORTS[next.op];
    if (!("json" in next)) return enter(name, [next.id]);
    const { id, index, json, state } = next;
    const handle = handleOf(next.toolset);
    if (next.progress) watched.add(id);
    // Rust refuses an input past the limit without reading it.
    if (json.length > next.toolset.maxInputBytes) return enter(name, [handle, index, state, id, json.length]);
    return enter(name, [handle, index, state, id], json);
  }

  /** @type {(name: string, of: ToolsetId, args: unknown[], text?: string) => [number, string]} */
  function ask(name, of, args, text) {
    answer = undefined;
    const id = enter(name, [handleOf(of), ...args], text);
    const [kind = RESULT, , said = ""] = /** @type {Emitted | undefined} */ (answer) ?? [];
    if (kind === FAILURE) throw new Error(said);
    return [id, said];
  }

  /** @param {() => void} work Runs once no call is under way. */
  function later(work) {
    outbox.push(work);
    if (!depth) deliver();
  }

  glue = link?.({
    enter,
    later,
    journal,
    wasm: () => wasm,
    isInside: () => depth > 0,
    isOpen: () => !closed && !rebuilding,
    heldObject: () => (step && "json" in step ? step.holds : undefined),
  });
  const imports = { ...mapImports(module, glue?.imports ?? {}, recorded), webmcp: { emit: hear } };
  const nextInstance = supply(module, imports, loader?.isLarge);
  wasm = open(await WebAssembly.instantiate(module, imports));

  let state = origin.state ?? 0;
  if (origin.recording) {
    wasm.restore(origin.recording);
    glue?.start(module, false);
  } else {
    enter("__webmcp_start", []);
    if (toolset) handleOf(toolset);
    glue?.start(module, true);
    if (toolset?.stateType) {
      const { json = "", build } = origin;
      [state] = build
        ? ask("__webmcp_adopt", toolset, [await build(glue?.exports)])
        : ask("__webmcp_state", toolset, [], json);
    }
  }

  /** @param {Step} next */
  function run(next) {
    // A worker's page has yet to hear of a panic in a callback.
    if (rebuilding) return void rebuilding.then(() => run(next));
    step = next;
    if (next.op === "cancel") watched.delete(next.id);
    try {
      take(next);
    } catch (/** @type {any} */ error) {
      // A trap has been reported already.
      if (!error.cause) emit(FAILURE, next.id, JSON.stringify({ error: error.message }));
    }
    step = undefined;
    if (rebuilding) outbox.push([IDLE, next.id, ""]);
    else emit(IDLE, next.id, "");
  }

  return {
    state,
    run,
    exports: glue?.exports,
    busy: () => depth > 0 || isDelivering || rebuilding !== undefined,

    readState: (of, id) => (depth || rebuilding ? undefined : ask("__webmcp_read_state", of, [id])[1]),

    abandon({ message }) {
      if (!depth) emit(PANIC, 0, "", { message: `A callback failed: ${message}`, stateLost: true });
    },

    recording(from) {
      if (!depth && !rebuilding && !closed) journal.refresh(wasm);
      return journal.recording(from);
    },

    join(of, object, listener) {
      const address = /** @type {Glue} */ (glue).addressOf(object, of.className);
      const [id] = ask("__webmcp_join", of, [address]);
      const leave = glue?.follow(object, {
        used: (writes) => later(() => (writes ? enter("__webmcp_written", [id]) : listener.touched())),
        freed: () => later(listener.freed),
      });
      return { id, address, leave: () => (leave?.(), later(() => enter("__webmcp_drop_state", [id]))) };
    },

    close() {
      if (state && !depth) attempt(() => enter("__webmcp_drop_state", [state]));
      closed ||= "This instance has been replaced. Call load() for the present one.";
    },
  };
}

/** @param {() => void} work */
function attempt(work) {
  try {
    work();
  } catch {
    // Nobody waits for it, and a trap in it has been reported.
  }
}

function deepStack() {
  const errors = /** @type {any} */ (Error);
  const usual = errors.stackTraceLimit;
  errors.stackTraceLimit = STACK_FRAMES;
  const { stack } = new Error();
  errors.stackTraceLimit = usual;
  return stack;
}
