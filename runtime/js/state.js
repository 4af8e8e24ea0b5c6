// A state as the page sees it. It tells the listeners of writes, and is serialised only when read.

import { ToolError, tell, typed } from "./register.js";
import { reuse } from "./reuse.js";
import { RESULT, mapImports, open, sectionOf, supply } from "./wasm.js";

/** @import { Host, Instance, State, Store, ToolsetId } from "./internal.js" */

/**
 * Lets a host make states of objects, and gives the state that it starts with.
 *
 * @type {(host: Host, module: WebAssembly.Module, own: Store | undefined) => State | undefined}
 */
export function equip(host, module, own) {
  const readFrom = createReader(module, host.loader.isLarge);
  const read = (/** @type {State} */ state) => readFrom(host.scheduler?.latest(), state);
  const start = (/** @type {Store} */ store) => (store.state = createState(store, read));
  host.storeOf = (toolset, object) => objectStore(host, toolset, object, start);
  return own && start(own);
}

/**
 * @param {Store} store
 * @param {(state: State) => string} read Gives its JSON, or throws.
 * @returns {State}
 */
function createState(store, read) {
  const { toolset, listeners } = store;
  let isStale = true;
  /** @type {unknown} As JSON holds it. */
  let parsed;
  /** @type {unknown} */
  let value;
  /** @type {unknown} */
  let failure;
  /** @type {unknown} What the subscribers know. */
  let told;
  /** @type {{ written: boolean, requery: boolean } | undefined} What the listeners have yet to hear. */
  let news;

  /** @type {State} */
  const state = {
    id: 0,
    toolset,

    get() {
      if (!isStale && failure) throw failure;
      if (!toolset.isReadable || !isStale) return value;
      try {
        const fresh = reuse(parsed, JSON.parse(read(state)));
        if (fresh !== parsed) value = typed(store, "output", (parsed = fresh));
        failure = undefined;
      } catch (/** @type {any} */ error) {
        // What is neither a wait nor a trap stands until the next write.
        if (error.kind === "unavailable" || error.cause?.cause) throw error;
        failure = error;
      }
      isStale = false;
      if (!news && !failure) told = value;
      return state.get();
    },

    keep() {
      try {
        state.get();
      } catch {
        // Whoever reads it gets the same error.
      }
    },

    note({ written = false, requery = true }) {
      isStale = true;
      if (!listeners.size) return;
      if (!news) queueMicrotask(() => state.isHeld || state.announce());
      news = { written: written || Boolean(news?.written), requery: requery || Boolean(news?.requery) };
    },

    isCostly: () => Boolean(news && toolset.isReadable) && [...listeners].some((it) => it.onState),

    announce() {
      if (!news) return;
      const [{ written, requery }, present] = [news, [...listeners]];
      let isNew = written && !toolset.isReadable;
      let error;
      try {
        if (state.isCostly()) isNew = state.get() !== told;
      } catch (thrown) {
        [error, told] = [thrown, undefined];
      }
      if (isNew) told = value;
      news = undefined;
      for (const listener of present) {
        if (!listeners.has(listener)) continue;
        if (error && listener.onState) tell(listener.onError ?? console.error, error);
        if (isNew) tell(listener.onState, value);
        if (written) tell(listener.onChange);
        if (requery) tell(listener.requery);
      }
    },
  };
  return state;
}

/** @type {WeakMap<object, Store>} */
const objectStores = new WeakMap();

/**
 * The state that an object of a class is. It lasts until its last handle or the object is freed.
 *
 * @type {(host: Host, toolset: ToolsetId, object: object, start: (store: Store) => State) => Store}
 */
function objectStore(host, toolset, object, start) {
  const known = objectStores.get(object);
  if (known?.toolset.stateType === toolset.stateType && known) return known;
  /** @type {Set<() => void>} */
  const disposers = new Set();
  /** @type {Store} */
  const store = {
    toolset,
    host,
    listeners: new Set(),
    hold(dispose) {
      disposers.add(dispose);
      return () => {
        if (!disposers.delete(dispose) || disposers.size) return;
        objectStores.delete(object);
        leave?.();
      };
    },
  };
  const leave = host.scheduler?.join(start(store), object, () => disposers.forEach((dispose) => dispose()));
  objectStores.set(object, store);
  return store;
}

/**
 * Reads states. An instance that is in a worker or in a call cannot be asked at once, so a copy of
 * it is rebuilt from its recording, and asked instead.
 *
 * @param {WebAssembly.Module} module
 * @param {boolean} [isLarge]
 * @returns {(instance: Instance | undefined, state: State) => string}
 */
function createReader(module, isLarge) {
  /** @type {import("./wasm.js").Wasm | undefined} */
  let copy;
  /** @type {[number, string] | undefined} */
  let answer;
  const answerImport = () => {
    if (copy?.isPlaying()) return copy.play();
    throw new Error("Serialising it calls JavaScript, which only its own instance can do.");
  };
  /** @type {(kind: number, id: number, at: number, length: number) => void} */
  const emit = (kind, id, at, length) =>
    void (copy && !copy.isPlaying() && !id && (answer = [kind, copy.read(at, length)]));
  const nextInstance = supply(module, { ...mapImports(module, {}, () => answerImport), webmcp: { emit } }, isLarge);

  /** @type {(instance: Instance, state: State) => string} */
  function readCopy(instance, { toolset, id }) {
    const [recording, made] = [instance.recording(), nextInstance()];
    if (!recording || made instanceof Promise)
      throw new ToolError("Its instance is busy. Try again in a moment.", "unavailable");
    try {
      (copy = open(made)).restore(recording);
      copy.call("__webmcp_read_state", [copy.call(sectionOf(module, toolset).exported, []), id]);
      if (answer?.[0] !== RESULT) throw new Error(answer?.[1]);
      return answer[1];
    } finally {
      copy = answer = undefined;
    }
  }

  return (instance, state) => {
    try {
      const json = instance && (instance.readState?.(state.toolset, state.id) ?? readCopy(instance, state));
      if (!json) throw new Error("Its tools have been disposed of.");
      return json;
    } catch (/** @type {any} */ cause) {
      throw new ToolError(`The state cannot be read: ${cause.message}`, cause.kind, { cause });
    }
  };
}
