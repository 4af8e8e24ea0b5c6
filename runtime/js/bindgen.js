// Joins wasm-bindgen's glue to an instance that may be rolled back.
//
// The glue is given stand-ins for the exports, which lead to whichever instance is the present one.
// So the crate's objects and closures outlast a panic. Whatever the glue writes goes in the journal.

import { WROTE_BYTES, WROTE_NUMBER, WROTE_VALUE } from "./wasm.js";

/** @import { Classes, Entrance, Follower, GivenUp, Link } from "./internal.js" */

// Closures, destructors and finalizers. The browser calls them when it likes, and nobody would catch their error.
const CALLED_LATE = /^(__(?!wbg_[gs]et_)|_dyn_|closure\d+_|wasm_bindgen_)/;

// What the glue calls on its way to another export, or from one.
const PLUMBING = /^__(wbindgen|externref)_/;

/** Stands for the address of a closure that an undone call made. */
const UNDONE = Symbol("undone");

/**
 * @param {(hooks: any) => { imports: WebAssembly.Imports, finish: Function, exports: any }} glue Makes a fresh copy.
 * @param {Classes} classes
 * @returns {Link}
 */
export const linker = (glue, classes) => (entrance) => {
  const { enter, later, journal, wasm, isInside, isOpen, heldObject } = entrance;
  /** @type {[number, number][]} Where the glue may be writing. */
  const regions = [];
  /** @type {(() => void)[]} Takes back what the call under way did to the glue's own records. */
  const undo = [];
  /** @type {Map<unknown, Follower>} By address, the objects that have tools. */
  const followed = new Map();

  /** @type {Map<number, number>} By where each begins, the lengths of the views that the page was given. */
  const shown = new Map();
  /** @type {ArrayBufferLike | undefined} Those views are of this buffer, and are emptied with it. */
  let shownBuffer;
  /** @type {GivenUp[]} Objects on their way into Rust, or to being freed. */
  const givenUp = [];
  /** @type {unknown} The object that a method of the class is changing. */
  let changing;
  /** @type {unknown} The closure that runs `spawn_local`'s tasks. */
  let executor;
  /** Its turn is under way. Undoing that would leave it waiting for the turn for ever. */
  let isExecutorsTurn = false;

  function noteRegions() {
    const { buffer } = wasm().memory;
    for (const [at, length] of regions.splice(0)) {
      if (length === buffer.byteLength) journal.spoil();
      else journal.add([WROTE_BYTES, at, new Uint8Array(buffer, at, length).slice()], length);
    }
  }

  /** @param {any} value The page may keep a view of the memory, and write through it at any time. */
  function noteShown(value) {
    const { buffer } = wasm().memory;
    if (value !== buffer && !(ArrayBuffer.isView(value) && value.buffer === buffer)) return;
    if (shownBuffer !== buffer) shown.clear();
    shownBuffer = buffer;
    const at = value === buffer ? 0 : value.byteOffset;
    shown.set(at, Math.max(value.byteLength, shown.get(at) ?? 0));
  }

  /** @type {(args: unknown[], writable: number) => void} */
  function noteUse(args, writable) {
    args.slice(0, writable).forEach((arg) => followed.get(arg)?.used(true));
    // Through a shared cell, any call may have changed any object.
    if (classes.hasCells) followed.forEach((follower) => follower.used(false));
  }

  /** @param {string} name */
  function standIn(name) {
    const [isLate, isPlumbing] = [CALLED_LATE.test(name), PLUMBING.test(name)];
    const writable = isLate ? 0 : (classes.writes[name] ?? Infinity);
    return (/** @type {unknown[]} */ ...args) => {
      if (args[0] === UNDONE) return [];
      if (isLate && !isOpen() && !isInside()) {
        later(() => call(args));
        return [];
      }
      if (!isLate && isInside() && followed.has(args[0]) && [heldObject(), changing].includes(args[0])) {
        throw new Error("A call is changing this object. Use it once that has returned.");
      }
      return call(args);
    };

    /** @param {unknown[]} args */
    function call(args) {
      const outer = changing;
      if (writable === 1) changing = args[0];
      if (regions.length) noteRegions();
      const isExecutor = isLate && executor !== undefined && args[0] === executor;
      isExecutorsTurn ||= isExecutor;
      try {
        const result = enter(name, args);
        if (isPlumbing) return result;
        // A replay would read it again, as it is then.
        if (args.some((arg) => arg instanceof Date)) journal.spoil();
        if (typeof result === "object") [result].flat().forEach(noteShown);
        for (const { address, release } of givenUp.splice(0)) release(followed.get(address));
        if (followed.size) noteUse(args, writable);
        if (followed.size && result instanceof Promise) result.finally(() => noteUse(args, writable)).catch(() => {});
        return result;
      } catch (error) {
        for (const { object, address } of givenUp.splice(0)) object.__wbg_ptr = address;
        if (isExecutor) return [];
        throw error;
      } finally {
        changing = outer;
        if (isExecutor) isExecutorsTurn = false;
      }
    }
  }

  const { imports, finish, exports } = glue({
    FinalizationRegistry: registry(entrance, undo, givenUp),

    /** @type {(pass: Function) => Function} The size is an allocator's last argument but one. */
    allocates:
      (pass) =>
      (/** @type {unknown} */ value, /** @type {Function[]} */ ...allocators) => {
        /** @type {(allocate: Function) => Function} */
        const noting =
          (allocate) =>
          (/** @type {number[]} */ ...args) => {
            const at = allocate(...args) >>> 0;
            regions.push([at, args.at(-2) ?? 0]);
            return at;
          };
        return pass(value, ...allocators.map(noting));
      },

    /** @type {(lend: Function) => Function} An import may fill the view that it is lent. */
    lends: (lend) => (/** @type {number} */ at, /** @type {number} */ length) => {
      const view = lend(at, length);
      if (isInside()) regions.push([view.byteOffset, view.byteLength]);
      return view;
    },

    /** @type {(getView: () => any) => Function} */
    views(getView) {
      const methods = Object.getOwnPropertyNames(DataView.prototype).filter((name) => /^[gs]et/.test(name));
      /** @type {(name: string) => [string, Function]} */
      const forward = (name) => [
        name,
        (/** @type {unknown[]} */ ...args) => {
          if (name[0] === "s") journal.add([WROTE_NUMBER, name, args]);
          return getView()[name](...args);
        },
      ];
      const view = Object.fromEntries(methods.map(forward));
      return () => view;
    },

    /** @type {(getView: Function) => Function} */
    hides: (getView) => () => (journal.spoil(), getView()),
  });

  const ownMemory = {
    get buffer() {
      return wasm().memory.buffer;
    },
  };

  /** What `wasm_bindgen::memory()` gives. Whoever takes its buffer may write anywhere. */
  const publicMemory = Object.create(WebAssembly.Memory.prototype, {
    buffer: {
      get() {
        if (isInside()) journal.spoil();
        else noteShown(ownMemory.buffer);
        return ownMemory.buffer;
      },
    },
    grow: { value: (/** @type {number} */ pages) => (journal.spoil(), wasm().memory.grow(pages)) },
  });

  /** @type {(name: string, value: any) => unknown} */
  function exported(name, value) {
    if (typeof value === "function") return standIn(name);
    if (value instanceof WebAssembly.Memory) return ownMemory;
    if (value !== wasm().table) return functionTable(name);
    /** @type {(index: number, held: unknown) => void} */
    const set = (index, held) => (journal.add([WROTE_VALUE, index, held]), wasm().table?.set(index, held));
    /** @type {(count: number) => unknown} */
    const grow = (count) => (journal.spoil(), wasm().table?.grow(count));
    return { get: (/** @type {number} */ index) => wasm().table?.get(index), set, grow };
  }

  /** @param {string} name Older glue reaches a closure's destructor through it. */
  const functionTable = (name) => ({ get: (/** @type {number} */ index) => standIn(`${name}.${index}`) });

  return {
    imports,
    exports,

    start(module, isNew) {
      const standIns = Object.entries(wasm().exports).map(([name, value]) => [name, exported(name, value)]);
      finish({ exports: { ...Object.fromEntries(standIns), ...(!isNew && { __wbindgen_start() {} }) } }, module);
    },

    entering() {
      if (!shown.size) return;
      if (shownBuffer === wasm().memory.buffer) regions.push(...shown);
      else {
        // They were emptied when the memory grew, which the page may have done after a write.
        shown.clear();
        journal.spoil();
      }
      noteRegions();
    },

    answered(name, args, result) {
      if (regions.length) noteRegions();
      if (name.startsWith("__wbg_queueMicrotask") && typeof args[0] === "function") executor = addresses.get(args[0]);
      if (ArrayBuffer.isView(result) && result.buffer === wasm().memory.buffer) journal.spoil();
      return result === ownMemory ? publicMemory : result;
    },

    commit: () => void (undo.length = 0),

    rollBack() {
      regions.length = 0;
      for (const step of undo.splice(0).toReversed()) step();
      return !isExecutorsTurn;
    },

    addressOf(object, className = "") {
      if (!exports[className] || !(object instanceof exports[className])) {
        throw new TypeError(`"of" takes a ${className} whose class came from these bindings' load().`);
      }
      if (!object.__wbg_ptr) throw new TypeError(`This ${className} has been freed.`);
      return object.__wbg_ptr;
    },

    follow(object, follower) {
      const address = object.__wbg_ptr;
      followed.set(address, follower);
      return () => followed.get(address) === follower && followed.delete(address);
    },
  };
};

/** @type {WeakMap<object, number>} Of objects and closures. An object has forgotten its own by the time it is unregistered. */
const addresses = new WeakMap();

/**
 * The glue registers each object and closure that Rust gives it, and unregisters it before freeing
 * it. One that an undone call made must never reach Rust, since its memory is free again.
 *
 * @param {Entrance} entrance
 * @param {(() => void)[]} undo
 * @param {GivenUp[]} givenUp
 */
const registry = ({ isInside }, undo, givenUp) =>
  /** @extends {FinalizationRegistry<any>} */
  class extends FinalizationRegistry {
    /** @override @type {(target: any, held: any, token?: any) => void} */
    register(target, held, token) {
      super.register(target, held, token);
      const isClosure = typeof target === "function";
      addresses.set(target, isClosure ? held.a : target.__wbg_ptr);
      if (isInside()) {
        undo.push(() => (super.unregister(token), isClosure ? (held.a = UNDONE) : (target.__wbg_ptr = 0)));
      }
      // A closure's record holds its address, and how many references it has.
      for (const key of isClosure ? ["a", "cnt"] : []) {
        let value = held[key];
        Object.defineProperty(held, key, {
          get: () => value,
          set(next) {
            const old = value;
            if (isInside()) undo.push(() => (value = old));
            value = next;
          },
        });
      }
    }

    /** @override @param {any} token */
    unregister(token) {
      const address = addresses.get(token);
      if (address === undefined) return super.unregister(token);
      // The call that takes the object may yet be undone.
      givenUp.push({ object: token, address, release: (follower) => (super.unregister(token), follower?.freed()) });
      return true;
    }
  };
