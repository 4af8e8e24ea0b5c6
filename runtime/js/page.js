// The page's half of the Rust feature `page`: it decides when the app's instance is entered, and
// runs no tool after a panic. wasm-bindgen copies this file alone, so it imports nothing.

/** @typedef {import("./call.js").Runnable & { index: number, needsHandler: boolean }} Tool */
/** @typedef {import("./call.js").Call} Call */
/** @typedef {import("./call.js").Wait} Wait */

/**
 * One piece of work in Rust.
 *
 * @typedef {object} Task
 * @property {number} owner The id of the Rust `Registration`.
 * @property {number} job
 * @property {(text: string) => void} resolve
 * @property {(reason: unknown) => void} reject
 * @property {Call["onProgress"]} onProgress
 * @property {boolean} [woken]
 * @property {boolean | undefined} [mayHaveWritten]
 */

/**
 * A toolset that should be registered.
 *
 * @typedef {object} Offer
 * @property {{ asks: boolean, prefix: string, exposedTo?: string[] }} settings
 * @property {AbortController} controller
 * @property {boolean} [isRefused] None of its tools is on offer.
 */

// `Job` in src/host/page/registered.rs.
const LIST = 0;
const CHECK = 1;
const ASK = 2;
const RUN = 3;
const WATCH = 4;
const CHOICES = 5;

/** @param {Tool} tool */
function hasBody({ needsHandler, definition }) {
  if (needsHandler)
    console.warn(`webmcp-tool did not register ${definition.name}: in a Rust frontend, give it a body.`);
  return !needsHandler;
}

/**
 * @param {typeof import("./register.js").shared} shared
 * @param {typeof import("./call.js").createCalls} createCalls
 * @param {(id: number, owner: number, job: number, tool: number, json: string) => void} start
 * @param {(id: number) => void} poll
 * @param {(id: number) => void} cancel
 * @param {() => void} cleanUp Must be called with no wasm on the stack.
 */
export function connect(shared, createCalls, start, poll, cancel, cleanUp) {
  const { afterStart, findHost, received, register, waitForTools } = shared;
  const calls = createCalls(shared);
  const interruption = new AbortController();
  /** @type {Map<number, Offer>} By owner. */
  const offers = new Map();
  /** @type {Map<number, Task>} */
  const tasks = new Map();
  /** @type {Set<{ id: number, step: () => void }>} */
  const turns = new Set();
  /** @type {MessagePort | undefined} */
  let port;
  /** @type {(() => void) | undefined} */
  let answer;
  /** @type {Pick<Tool, "inTurn" | "showDialog"> | undefined} Linked before a tool that needs them is listed. */
  let questions;
  /** @type {typeof import("./choices.js").keepCurrent} The same. */
  let keepCurrent;
  let lastId = 0;
  /** The task whose turn it is. */
  let current = 0;
  let entered = false;
  /** What a call hears once the instance must not be entered. */
  let closed = "";
  let isCleanedUp = false;

  /**
   * Gives `step` a turn of the event loop, so that wasm is never on the stack already. Timers would
   * be throttled in a background tab.
   *
   * @type {(id: number, step: () => void) => void}
   */
  function schedule(id, step) {
    if (!port) {
      const { port1, port2 } = new MessageChannel();
      // Microtasks, in which the frameworks render, all run between two listeners.
      port1.addEventListener("message", beginTurn);
      port1.addEventListener("message", endTurn);
      port1.start();
      port = port2;
    }
    turns.add({ id, step });
    port.postMessage(null);
  }

  function beginTurn() {
    const [turn] = turns;
    if (!turn) return;
    turns.delete(turn);
    current = turn.id;
    entered = true;
    try {
      turn.step();
    } catch (error) {
      panicked(String(error));
      console.error(error);
    }
    entered = false;
    // Now, since what the tool set off before it panicked may need the state in the next microtask.
    if (closed) cleanUpOnce();
  }

  function cleanUpOnce() {
    if (isCleanedUp) return;
    isCleanedUp = true;
    cleanUp();
  }

  function endTurn() {
    answer?.();
    answer = undefined;
    current = 0;
  }

  /** @type {(id: number, reason: unknown) => void} */
  function stop(id, reason) {
    const task = tasks.get(id);
    if (!task) return;
    tasks.delete(id);
    task.reject(reason);
    schedule(id, () => cancel(id));
  }

  /** @type {(task: Task, message: string) => unknown} What a call hears when the page, and not its caller, stops it. */
  const reasonFor = (task, message) => (task.mayHaveWritten ? afterStart({ message, kind: "failed" }) : message);

  /** @type {(owner: number, job: number, tool: number, json: string, call: Call, writes?: boolean) => Wait} */
  const perform = (owner, job, tool, json, call, writes) => (signal, begin) =>
    new Promise((resolve, reject) => {
      if (closed) return reject(closed);
      const id = ++lastId;
      tasks.set(id, { owner, job, resolve, reject, onProgress: call.onProgress });
      signal.addEventListener("abort", () => stop(id, signal.reason));
      schedule(id, () => {
        const task = tasks.get(id);
        if (!task) return;
        task.mayHaveWritten = job === RUN && writes;
        begin();
        start(id, owner, job, tool, json);
      });
    });

  /** @type {(owner: number, listed: Tool[]) => import("./types.js").Hooks<any>["confirm"]} */
  const confirmer =
    (owner, listed) =>
    async ({ key, input }, { signal }) => {
      const index = listed.find((tool) => tool.key === key)?.index ?? 0;
      return (await perform(owner, ASK, index, JSON.stringify(input), {})(signal, () => {})) === "true";
    };

  /** @type {(owner: number, job: number, tool?: number, signal?: AbortSignal) => Promise<any>} */
  const query = async (owner, job, tool = 0, signal = new AbortController().signal) =>
    JSON.parse(await perform(owner, job, tool, "", {})(signal, () => {}));

  /** @type {(owner: number) => (changed: () => void) => () => void} */
  const followWrites = (owner) => (changed) => {
    let controller = new AbortController();
    // Turns are taken in order, so the next wait has begun before the choices are read.
    /** @type {() => void} */
    const wait = () =>
      query(owner, WATCH, 0, (controller = new AbortController()).signal).then(
        () => controller.signal.aborted || (wait(), changed()),
        () => {},
      );
    wait();
    return () => controller.abort();
  };

  /** @type {(owner: number, offer: Offer) => Promise<void>} */
  async function publish(owner, offer) {
    const { signal } = offer.controller;
    const { asks, ...settings } = offer.settings;
    /** @type {Tool[]} */
    let tools = [];
    offer.isRefused = false;
    try {
      tools = (await query(owner, LIST)).filter(hasBody);
      for (const tool of tools) {
        const writes = !tool.definition.annotations?.readOnlyHint;
        Object.assign(tool, questions, { nextInterruption: () => interruption.signal });
        tool.run = (json, call) => perform(owner, call.check ? CHECK : RUN, tool.index, json, call, writes);
        tool.answer = (...call) => calls.answer(tool, ...call);
        tool.tooLarge = (json) => calls.tooLarge(tool, json);
        const choices = () => query(owner, CHOICES, tool.index);
        if (tool.hasChoices) tool.keep = (...offering) => keepCurrent(...offering, choices, followWrites(owner));
      }
      await register(tools, { ...settings, signal, confirm: asks ? confirmer(owner, tools) : undefined }).ready;
    } catch (/** @type {any} */ error) {
      offer.isRefused = !error.refused || error.refused.length === tools.length;
      if (!signal.aborted) console.error("webmcp-tool could not register a toolset:", error);
    }
  }

  /** @param {number} owner */
  function withdraw(owner) {
    const offer = offers.get(owner);
    if (!offer) return;
    offers.delete(owner);
    offer.controller.abort();
    // A router may build the next page before it drops this one, whose names are free only now.
    for (const [other, waiting] of offers) if (waiting.isRefused) waitForTools(publish(other, waiting));
  }

  /** @param {string} [message] Absent for a panic that was found only afterwards. */
  function panicked(message) {
    if (closed) return;
    const culprit = entered && message !== undefined ? current : 0;
    closed = `The call was interrupted because ${culprit ? "another call" : "the page"} panicked.`;
    turns.clear();
    queueMicrotask(cleanUpOnce);
    queueMicrotask(() => interruption.abort(closed));
    for (const [id, task] of tasks)
      task.reject(id === culprit ? `The tool panicked: ${message}` : reasonFor(task, closed));
    tasks.clear();
    const withdrawn = [...offers.values()];
    offers.clear();
    // A host's listeners must not run inside the panic hook, and some hosts lose the answers of
    // a tool that has been withdrawn.
    schedule(0, () => withdrawn.forEach(({ controller }) => controller.abort()));
  }

  const isSupported = () => Boolean(findHost());

  return {
    isSupported,
    panicked,
    withdraw,

    /** @type {(inTurn: Tool["inTurn"], showDialog: Tool["showDialog"]) => void} */
    linkQuestions(inTurn, showDialog) {
      questions = { inTurn, showDialog };
    },

    /** @param {typeof keepCurrent} given */
    linkChoices(given) {
      keepCurrent = given;
    },

    /** @type {(owner: number, settings: string) => void} */
    offer(owner, settings) {
      withdraw(owner);
      if (closed || !isSupported()) return;
      const offer = { settings: JSON.parse(settings), controller: new AbortController() };
      offers.set(owner, offer);
      waitForTools(publish(owner, offer));
    },

    /** @type {(owner: number, sparesRunning: boolean, message: string) => void} */
    stopCalls(owner, sparesRunning, message) {
      for (const [id, task] of tasks) {
        // If it is this call's turn, it has removed its own component.
        const spared = task.job === RUN && (sparesRunning || id === current);
        if (task.owner === owner && !spared) stop(id, reasonFor(task, message));
      }
    },

    /** @param {number} id */
    wake(id) {
      const task = tasks.get(id);
      if (!task || task.woken) return;
      task.woken = true;
      schedule(id, () => {
        task.woken = false;
        if (tasks.has(id)) poll(id);
      });
    },

    /** @type {(id: number, json: string) => void} */
    progress(id, json) {
      const listener = tasks.get(id)?.onProgress;
      if (listener) queueMicrotask(() => listener(JSON.parse(json)));
    },

    /** @type {(id: number, ok: boolean, text: string) => void} */
    settle(id, ok, text) {
      const task = tasks.get(id);
      tasks.delete(id);
      answer = () => (ok ? task?.resolve(text) : task?.reject(received(JSON.parse(text))));
    },
  };
}
