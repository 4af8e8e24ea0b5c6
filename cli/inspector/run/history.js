// Every call, the person's and the agent's.

/** @import { Call, Outcome, Progress } from "../types.js" */
import { recall, recallAll, remember } from "../memory.js";

export const MAX_CALLS = 200;

/** @type {Outcome} */
const CUT_OFF = {
  error: {
    kind: "interrupted",
    message: "The page was reloaded or closed before this call ended. It may have made changes.",
  },
};

/** It announces "change". If one call has started, progressed or ended, that is the event's `detail`. */
export class History extends EventTarget {
  /** @type {Call[]} The newest first. */
  calls = recallAll("call ")
    .map((call) => ({ ...call, outcome: call.outcome ?? CUT_OFF }))
    .sort((a, b) => b.id - a.id);
  /** @type {number} How many old calls have made way for new ones. */
  dropped = recall("dropped calls") ?? 0;
  /** @type {Call[]} What the last `clear` took. */
  cleared = [];
  #lastId = this.calls[0]?.id ?? 0;
  /** @type {Map<Call, AbortController>} */
  #running = new Map();
  /** @type {Set<Call>} Their progress has yet to be announced. */
  #reported = new Set();

  get isBusy() {
    return this.#running.size > 0;
  }

  /** @param {string} path */
  isAgentCalling(path) {
    return [...this.#running.keys()].some((call) => call.byAgent && call.path === path);
  }

  /** @param {Pick<Call, "path" | "input" | "byAgent" | "place" | "secretKeys">} facts */
  start(facts) {
    /** @type {Call} */
    const call = { ...facts, id: ++this.#lastId, time: Date.now() };
    const controller = new AbortController();
    this.#running.set(call, controller);
    const oldest = this.calls.slice(MAX_CALLS - 1).filter((old) => old.outcome);
    this.#forget(oldest);
    if (oldest.length) remember("dropped calls", (this.dropped += oldest.length));
    this.calls.unshift(call);
    remember(`call ${call.id}`, call);
    this.#announce(call);
    return { call, signal: controller.signal };
  }

  /**
   * @param {Call} call
   * @param {Progress} progress
   */
  report(call, progress) {
    // A tool may report thousands of times in one frame.
    if (!this.#reported.has(call)) requestAnimationFrame(() => this.#reported.delete(call) && this.#announce(call));
    this.#reported.add(call);
    call.progress = progress;
  }

  /**
   * @param {Call} call
   * @param {Outcome} outcome
   */
  finish(call, outcome) {
    call.outcome = outcome;
    this.#running.delete(call);
    this.#reported.delete(call);
    remember(`call ${call.id}`, call);
    this.#announce(call);
  }

  /** @param {Call} call It goes on running until the tool has stopped, and may yet succeed. */
  cancel(call) {
    if (call.outcome) return;
    call.isCancelling = true;
    this.#running.get(call)?.abort();
    this.#announce(call);
  }

  clear() {
    this.cleared = this.calls.filter((call) => call.outcome);
    this.#forget(this.cleared);
    remember("dropped calls", (this.dropped = 0));
    this.#announce();
  }

  undoClear() {
    for (const call of this.cleared) remember(`call ${call.id}`, call);
    this.calls = [...this.calls, ...this.cleared.splice(0)].sort((a, b) => b.id - a.id);
    this.#announce();
  }

  /** @param {Call[]} calls */
  #forget(calls) {
    for (const call of calls) remember(`call ${call.id}`, undefined);
    this.calls = this.calls.filter((call) => !calls.includes(call));
  }

  /** @param {Call} [detail] */
  #announce(detail) {
    this.dispatchEvent(new CustomEvent("change", { detail }));
  }
}
