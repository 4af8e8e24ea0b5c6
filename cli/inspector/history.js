// Every call, the person's and the agent's. It announces "change", and "progress" for a running call.

/** @import { Call } from "./types.js" */
import { fill, h } from "./dom.js";
import { recall, remember } from "./memory.js";

const MAX_CALLS = 100;

export class History extends EventTarget {
  /** @type {Call[]} The newest first. */
  calls = recall("history") ?? [];
  /** @type {Map<Call, { startedAt: number, controller: AbortController }>} */
  #running = new Map();

  /**
   * @param {string} path
   * @param {unknown} input
   * @param {boolean} byAgent
   */
  start(path, input, byAgent) {
    /** @type {Call} */
    const call = { path, input, byAgent };
    const controller = new AbortController();
    this.calls = [call, ...this.calls.filter((old, index) => index < MAX_CALLS - 1 || !old.outcome)];
    const running = { startedAt: 0, controller };
    this.#running.set(call, running);
    this.dispatchEvent(new CustomEvent("change", { detail: call }));
    // Drawing the new line is not the tool's time.
    running.startedAt = performance.now();
    return { call, signal: controller.signal };
  }

  /**
   * @param {Call} call
   * @param {NonNullable<Call["progress"]>} progress
   */
  report(call, progress) {
    call.progress = progress;
    this.dispatchEvent(new Event("progress"));
  }

  /**
   * @param {Call} call
   * @param {NonNullable<Call["outcome"]>["result"]} result
   */
  finish(call, result) {
    call.outcome = { result, ms: performance.now() - (this.#running.get(call)?.startedAt ?? 0) };
    this.#running.delete(call);
    this.#save();
  }

  /** @param {Call} call */
  cancel(call) {
    this.#running.get(call)?.controller.abort();
  }

  clear() {
    this.calls = this.calls.filter((call) => !call.outcome);
    this.#save();
  }

  #save() {
    remember(
      "history",
      this.calls.filter((call) => call.outcome),
    );
    this.dispatchEvent(new CustomEvent("change"));
  }
}

/** @param {Call} call */
export function verdict({ outcome }) {
  if (!outcome) return { tone: "busy", word: "Running", time: "" };
  const { ms, result } = outcome;
  const time = ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
  return result.isError ? { tone: "bad", word: "Error", time } : { tone: "good", word: "Success", time };
}

/**
 * @param {HTMLElement} list
 * @param {History} history
 * @param {(call: Call) => void} onPick
 */
export function showHistory(list, history, onPick) {
  /** @param {Call} call */
  function row(call) {
    const { tone, word, time } = verdict(call);
    const heading = h(
      "span",
      { className: "bar" },
      h("code", { className: `light ${tone}`, title: word }, call.path.split("/").pop()),
      call.byAgent && h("span", { className: "badge" }, "agent"),
      h("span", { className: "quiet" }, time),
    );
    const input = h("code", { className: "quiet input" }, JSON.stringify(call.input ?? {}).slice(0, 200));
    return h("li", {}, h("button", { onclick: () => onPick(call) }, heading, input));
  }
  const draw = () => fill(list, ...history.calls.map(row));
  history.addEventListener("change", draw);
  draw();
}
