// The calls on one state: their order, their ends, and a new instance when the old one is gone.

import { CHECKPOINT, CHECKPOINT_FAILED, FAILURE, PANIC, PROGRESS, RESULT, WAKE } from "./instance.js";
import { tell } from "./handle.js";
import { ToolError } from "./register.js";

/** @import { Emit, Emitted, Instance, Scheduler, SchedulerOptions, Origin, Pending } from "./internal.js" */
/** @import { ToolErrorKind } from "./types.js" */

const LOST = "The tools' state was lost when their instance stopped. The page must restart them.";

/**
 * @param {SchedulerOptions} options
 * @returns {Scheduler}
 */
export function createScheduler({ connect, origin, stateful, onCheckpoint, onPanic }) {
  /** @type {Instance | undefined} */
  let instance;
  /** @type {Promise<unknown> | undefined} */
  let booting;
  let restorable = true;
  let closed = false;
  let lastId = 0;
  let starting = 0;
  /** @type {Set<Pending>} */
  const queued = new Set();
  /** @type {Map<number, Pending>} */
  const started = new Map();
  /** @type {Map<number, "poll" | "cancel">} */
  const due = new Map();
  let resume = origin;

  /** @type {(id: number, text: string, kind?: ToolErrorKind) => void} */
  function finish(id, text, kind) {
    const pending = started.get(id);
    started.delete(id);
    pending?.end(text, kind);
  }

  /** @type {Emit} */
  function hear(kind, id, text) {
    if (kind === RESULT) finish(id, text);
    else if (kind === FAILURE) finish(id, text, "failed");
    else if (kind === PROGRESS) tell(started.get(id)?.call.onProgress, JSON.parse(text));
    else if (kind === CHECKPOINT) {
      resume = { json: text, restored: true };
      restorable = true;
      onCheckpoint(text);
    } else if (kind === CHECKPOINT_FAILED) {
      restorable = false;
      console.error(text);
    } else if (kind === WAKE) {
      // A write wakes its waiters at once. Anything else could go on for ever, so it lets the page run first.
      (starting && starting !== id ? queueMicrotask : nextTask)(() => {
        if (started.has(id)) due.set(id, "poll");
        pump();
      });
    } else if (kind === PANIC) {
      finish(id, text, "panicked");
      retire("another call panicked");
      onPanic({ message: text, stateLost: !restorable });
    } else pump();
  }

  /** @param {string} reason */
  function retire(reason) {
    const old = instance;
    instance = undefined;
    old?.close();
    due.clear();
    for (const id of started.keys()) finish(id, `The call was interrupted because ${reason}.`, "interrupted");
    queueMicrotask(pump);
  }

  /** @type {(text: string, kind: ToolErrorKind) => void} */
  function failQueued(text, kind) {
    for (const pending of queued) pending.end(text, kind);
    queued.clear();
  }

  /** @param {Origin} from The present instance is kept until its successor has started. */
  async function replace(from) {
    /** @type {Emitted[]} */
    const early = [];
    /** @type {Instance | undefined} */
    let next;
    next = await connect(from, (kind, id, text) => {
      if (!next) early.push([kind, id, text]);
      else if (next === instance) hear(kind, id, text);
    });
    retire("the tools were restarted");
    instance = next;
    restorable = !stateful;
    if (closed) retire("");
    else for (const event of early) hear(...event);
    return next.exports;
  }

  /** @param {() => Promise<unknown>} start */
  function boot(start) {
    const attempt = (booting ? booting.then(start, start) : start()).finally(() => {
      if (booting === attempt) booting = undefined;
      queueMicrotask(pump);
    });
    return (booting = attempt);
  }

  async function revive() {
    if (instance) return instance.exports;
    try {
      if (closed || !restorable) throw new ToolError(LOST, "lost");
      return await replace(resume);
    } catch (/** @type {any} */ error) {
      failQueued(error.message, error.kind);
      throw error;
    }
  }

  function pump() {
    while (instance && !booting && !instance.busy()) {
      const [step] = due;
      const [pending] = queued;
      if (step) {
        due.delete(step[0]);
        instance.run({ op: step[1], id: step[0] });
      } else if (pending) {
        queued.delete(pending);
        pending.call.start?.();
        begin(instance, pending);
      } else return;
    }
    if (!instance && !booting && queued.size) boot(revive).catch(() => {});
  }

  /** @type {(on: Instance, pending: Pending) => void} */
  function begin(on, pending) {
    const { id, tool, json, call } = pending;
    started.set(id, pending);
    starting = id;
    on.run({
      op: call.check ? "check" : "call",
      id,
      toolset: tool.toolset,
      index: tool.index,
      json,
      progress: Boolean(call.onProgress),
    });
    starting = 0;
  }

  /** @type {(pending: Pending, reason: ToolError) => boolean} Whether the call may yet finish. */
  function stop(pending, reason) {
    const { id } = pending;
    if (queued.delete(pending) || !started.has(id)) return false;
    const halt = () => {
      finish(id, reason.message, reason.kind);
      retire("the worker was stopped to end another call");
      if (!restorable) onPanic({ message: LOST, stateLost: true });
    };
    if (instance?.interrupt?.(pending, restorable && started.size === 1, halt)) return true;
    if (started.delete(id)) due.set(id, "cancel");
    if (instance?.busy()) queueMicrotask(pump);
    else pump();
    return false;
  }

  return {
    call(tool, json, call) {
      /** @type {string | undefined} */
      let answer;
      /** @type {ToolErrorKind | undefined} */
      let failed;
      /** @type {(() => void) | undefined} */
      let notify;
      /** @type {Pending["end"]} */
      const end = (text, kind) => {
        answer = text;
        failed = kind;
        notify?.();
      };
      const pending = { id: (lastId = (lastId % 0x7fffffff) + 1), tool, json, call, end };
      if (instance && !booting && !queued.size && !due.size && !instance.busy()) {
        call.start?.();
        begin(instance, pending);
      } else {
        call.queued = true;
        queued.add(pending);
        queueMicrotask(pump);
      }
      // Made out here, because an error's stack would keep a trapped instance in memory.
      const outcome = () => {
        if (failed) throw new ToolError(answer ?? "", failed);
        return answer ?? "";
      };
      if (answer !== undefined) return outcome();
      const running = new Promise((resolve) => (notify = () => resolve(0))).then(outcome);
      call.stop = (reason) => (answer !== undefined || stop(pending, reason) ? running : undefined);
      return running;
    },
    load: async () => (instance && !booting ? instance.exports : boot(revive)),
    restart: (from) => boot(() => replace(from)),
    close() {
      closed = true;
      retire("the tools were disposed of");
    },
  };
}

/** @param {() => void} task Unlike a timer, a message is not delayed, even in a background tab. */
function nextTask(task) {
  const { port1, port2 } = new MessageChannel();
  port1.addEventListener("message", () => {
    port1.close();
    task();
  });
  port1.start();
  port2.postMessage(0);
}
