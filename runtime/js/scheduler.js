// The calls on one instance: their order, their ends, and a successor when the instance is gone.

import { ToolError, afterStart, received, tell } from "./register.js";
import { byMessage } from "./task.js";
import { FAILURE, IDLE, LOST, PANIC, PROGRESS, RESULT, WAKE, WRITTEN } from "./wasm.js";

/** @import { Emit, Emitted, Instance, Origin, Pending, Restart, Scheduler, SchedulerOptions } from "./internal.js" */
/** @import { State, Step, Trap } from "./internal.js" */

/** How long a stopped call may keep a worker busy, when ending the worker would cost something. */
const GRACE_MS = 500;

/** How long a worker's answers wait for the rest of a burst, so that its state is serialised once. */
const BURST_MS = 50;

/**
 * @param {SchedulerOptions} options
 * @returns {Scheduler}
 */
export function createScheduler({ connect, origin, state: own, onPanic, onInterrupt }) {
  /** @type {Instance | undefined} */
  let instance;
  /** @type {Instance | undefined} Its recording outlasts it. */
  let latest;
  /** @type {Origin | undefined} What the next instance starts from, unless the state is lost. */
  let resume = origin;
  let isBooting = false;
  let isClosed = false;
  let lastId = 0;
  let restartsQueued = 0;
  /** @type {{ step: Step, pending: Pending | undefined } | undefined} */
  let active;
  /** @type {Set<Pending | Restart>} */
  const queued = new Set();
  /** @type {Map<number, Pending>} */
  const started = new Map();
  /** @type {Map<number, "poll" | "warn" | "cancel">} */
  const due = new Map();
  /** @type {Map<number, State>} */
  const states = new Map();
  /** @type {(() => void)[]} */
  const heldAnswers = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let burst;

  /** @type {(id: number, outcome: string | ToolError) => void} */
  function finish(id, outcome) {
    const pending = started.get(id);
    started.delete(id);
    if (own?.isHeld) heldAnswers.push(() => pending?.end(outcome));
    else pending?.end(outcome);
  }

  function endBurst() {
    if (!own?.isHeld) return;
    clearTimeout(burst);
    own.isHeld = false;
    own.announce();
    for (const answer of heldAnswers.splice(0)) answer();
  }

  /** @type {Emit} */
  function hear(kind, id, text, trap) {
    if (kind === RESULT) finish(id, text);
    else if (kind === FAILURE) {
      const sent = JSON.parse(text);
      finish(id, received(sent, sent.cause && { cause: sent.cause }));
    } else if (kind === PROGRESS) tell(started.get(id)?.call.onProgress, JSON.parse(text));
    else if (kind === WRITTEN) written(id);
    else if (kind === WAKE) {
      // A write wakes its waiters at once. Anything else could go on for ever, so it lets the page run first.
      (active?.step.op === "call" && active.step.id !== id ? queueMicrotask : nextTask)(() => {
        if (started.has(id) && !due.has(id)) due.set(id, "poll");
        pump();
      });
    } else if (kind === PANIC && trap) panicked(id, trap);
    else if (kind === IDLE) idle();
  }

  /** @param {number} id */
  function written(id) {
    // A query that fills a cache must not set itself off.
    states.get(id)?.note({ written: true, requery: !active?.pending?.tool.readOnly });
    if (!own || own.isHeld || !instance?.isWorker || !queued.size || !own.isCostly()) return;
    own.isHeld = true;
    burst = setTimeout(endBurst, BURST_MS);
  }

  function idle() {
    const pending = active?.pending;
    active = undefined;
    if (pending?.stopped && started.has(pending.id)) drop(pending, pending.stopped);
    if (!queued.size) endBurst();
    if (queued.size || due.size) queueMicrotask(pump);
  }

  /** @type {(pending: Pending, reason: ToolError) => void} Ends a call that is waiting. */
  function drop({ id, tool, call }, reason) {
    due.set(id, "cancel");
    finish(id, tool.readOnly || call.check ? reason : afterStart(reason));
  }

  /** @param {string} reason */
  function interruptAll(reason) {
    const error = new ToolError(`The call was interrupted because ${reason}.`, "interrupted");
    for (const pending of started.values()) drop(pending, error);
    onInterrupt(error);
    queueMicrotask(pump);
  }

  /** @type {(id: number, trap: Trap) => void} */
  function panicked(id, { hasEnded, ...trap }) {
    const tool = started.get(id)?.tool.definition.name;
    if (tool) due.set(id, "cancel");
    finish(
      id,
      new ToolError(trap.stateLost ? `${trap.message}\n${LOST}` : trap.message, trap.stateLost ? "lost" : "panicked"),
    );
    if (id || hasEnded || trap.stateLost) interruptAll("another call panicked");
    if (trap.stateLost) own?.keep();
    onPanic({ ...trap, tool });
    if (hasEnded || trap.stateLost) retire(!trap.stateLost);
  }

  /** @param {boolean} canResume */
  function retire(canResume) {
    const [old, recording] = [instance, canResume ? instance?.recording() : undefined];
    resume = recording && { recording, state: old?.state };
    instance = active = undefined;
    old?.close();
    endBurst();
  }

  /** @param {Origin} from The present instance is kept until its successor has started. */
  async function replace(from) {
    /** @type {Emitted[]} */
    const early = [];
    /** @type {Instance | undefined} */
    let next;
    next = await connect(from, (kind, id, text, trap) => {
      if (!next) early.push([kind, id, text]);
      else if (next === instance) hear(kind, id, text, trap);
    });
    const isFirst = !latest;
    // A first instance interrupts nothing, unless it is not the one that was expected.
    if (!from.recording && !(isFirst && from === origin)) {
      interruptAll("the tools were restarted");
      due.clear();
    }
    retire(false);
    instance = next;
    if (isClosed) retire(false);
    else latest = next;
    if (instance && own && !from.recording) {
      states.clear();
      states.set((own.id = next.state), own);
      own.note({ written: !isFirst, requery: !isFirst });
      own.announce();
    }
    for (const event of early) if (event[0] === WAKE) hear(...event);
    return next.exports;
  }

  /** @param {Restart} restart Without an origin, it only waits for an instance. */
  function boot({ from, resolve, reject }) {
    if (!from && instance) return resolve(instance.exports);
    if (isClosed) return reject(new ToolError("These tools have been disposed of.", "unavailable"));
    const source = from ?? resume;
    isBooting = true;
    (source ? replace(source) : Promise.reject(new ToolError(LOST, "lost"))).then(resolve, reject).finally(() => {
      isBooting = false;
      pump();
    });
  }

  /** @param {ToolError} error Fails the calls up to the next restart. */
  function failQueued(error) {
    for (const waiting of queued) {
      if (!("tool" in waiting)) return;
      queued.delete(waiting);
      waiting.end(error);
    }
  }

  function pump() {
    while (!isBooting && !instance?.busy()) {
      const [[step], [next]] = [due, queued];
      if (step && instance) {
        due.delete(step[0]);
        run(instance, { op: step[1], id: step[0] });
      } else if (!next) return;
      else if (!("tool" in next)) {
        queued.delete(next);
        if (next.from) restartsQueued--;
        boot(next);
      } else if (instance) {
        queued.delete(next);
        begin(instance, next);
      } else boot({ resolve() {}, reject: failQueued });
    }
  }

  /** @type {(on: Instance, step: Step) => void} */
  function run(on, step) {
    const pending = started.get(step.id);
    active = { step, pending };
    on.run(step);
    if (pending && on.isWorker && restartsQueued) hurry();
  }

  /** @type {(on: Instance, pending: Pending) => void} */
  function begin(on, pending) {
    const { id, tool, state, json, call } = pending;
    started.set(id, pending);
    pending.start?.();
    call.onStart?.(() => (started.has(id) && due.set(id, "warn"), pump()));
    run(on, {
      op: call.choices ? "choices" : call.check ? "check" : "call",
      id,
      toolset: tool.toolset,
      index: tool.index,
      state: state?.id ?? 0,
      holds: tool.definition.annotations?.readOnlyHint === false ? state?.address : undefined,
      json,
      progress: Boolean(call.onProgress),
    });
  }

  /** @type {(pending: Pending, reason: ToolError) => void} */
  function stop(pending, reason) {
    if (queued.delete(pending)) return pending.end(reason);
    if (!started.has(pending.id)) return;
    if (active?.pending !== pending) drop(pending, reason);
    else {
      // The step may yet end with a result. If it wrote, its caller must hear of that.
      pending.stopped ??= reason;
      if (instance?.isWorker) haltIfStuck(reason, started.size === 1 && !pending.tool.waits && !instance.holdsValues);
      if (pending.tool.readOnly && started.has(pending.id)) drop(pending, reason);
    }
    if (instance?.busy()) queueMicrotask(pump);
    else pump();
  }

  /** A restart does not wait for ever on the calls before it. */
  const hurry = () =>
    haltIfStuck(new ToolError("The call was interrupted because the tools were restarted.", "interrupted"));

  /**
   * @param {ToolError} reason
   * @param {boolean} [isHarmless] Nothing else would be lost. An async tool is most likely about to wait.
   */
  function haltIfStuck(reason, isHarmless) {
    const stuck = active;
    // The second timer lets in an answer that a busy page has yet to read.
    setTimeout(() => setTimeout(() => stuck && active === stuck && halt(stuck, reason), 50), isHarmless ? 0 : GRACE_MS);
  }

  /** @type {(stuck: { step: Step }, reason: ToolError) => void} Ends the worker, which undoes the step. */
  function halt({ step }, reason) {
    const pending = started.get(step.id);
    if (step.op !== "poll") finish(step.id, reason);
    else if (pending) drop(pending, reason);
    else due.set(step.id, "cancel");
    interruptAll("the worker was stopped to end another call");
    retire(true);
    if (!resume) onPanic({ message: LOST, stateLost: true });
  }

  /** @type {(from?: Origin) => Promise<unknown>} */
  const enqueue = (from) =>
    new Promise((resolve, reject) => {
      queued.add({ ...(from && { from }), resolve, reject });
      if (from) restartsQueued++;
      if (from && active && instance?.isWorker) hurry();
      queueMicrotask(pump);
    });

  return {
    call(tool, state, json, call) {
      /** @type {string | ToolError | undefined} */
      let outcome;
      /** @type {Pending} */
      const pending = {
        id: (lastId = (lastId % 0x7fffffff) + 1),
        tool,
        state,
        json,
        call,
        end: (it) => (outcome = it),
      };
      if (instance && !isBooting && !queued.size && !due.size && !instance.busy()) begin(instance, pending);
      else {
        queued.add(pending);
        queueMicrotask(pump);
      }
      if (typeof outcome === "string") return outcome;
      if (outcome) throw detached(outcome);
      return (signal, start) =>
        new Promise((resolve) => {
          pending.end = resolve;
          pending.start = start;
          if (started.has(pending.id)) start();
          signal.addEventListener("abort", () => stop(pending, signal.reason));
        }).then((ended) => (typeof ended === "string" ? ended : Promise.reject(detached(ended))));
    },

    load: async () => (instance && !isBooting && !queued.size ? instance.exports : enqueue()),
    restart: enqueue,
    latest: () => latest,
    isLost: () => !instance && !resume,

    join(state, object, freed) {
      if (!instance?.join) throw new ToolError(LOST, "lost");
      const { id, address, leave } = instance.join(state.toolset, object, { touched: () => state.note({}), freed });
      states.set(id, Object.assign(state, { id, address }));
      return () => {
        states.delete(id);
        leave();
      };
    },

    close() {
      isClosed = true;
      interruptAll("the tools were disposed of");
      if (latest) own?.keep();
      retire(false);
      latest = undefined;
    },
  };
}

/**
 * A copy with the caller's stack, since the first one's may keep a trapped instance in memory. Being
 * another object also tells `send` that its message is complete.
 *
 * @param {ToolError} error
 */
const detached = ({ message, kind, cause, data }) => new ToolError(message, kind, cause ? { cause, data } : { data });

let nextTask = byMessage;

/** For workerd, which hears nothing else while one message leads to the next. */
export const yieldByTimers = () => void (nextTask = (task) => void setTimeout(task));
