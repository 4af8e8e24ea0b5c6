// Puts questions to the person one at a time, so that one double click never answers two.
// The Rust feature `page` loads this file too, so it imports nothing.

/**
 * @typedef {object} Queue
 * @property {Promise<unknown>} last
 * @property {number} readyAt Until then, a click may be meant for the question that has just gone.
 */

/** The usual limit on the time between the clicks of a double click. */
export const PAUSE_MS = 500;

/** A hook that has its answer within this time, and without a promise, has asked nobody. */
const UNSEEN_MS = 20;

/** @returns {Queue | undefined} One for every copy of this file. A server has none: its callers are different people. */
const pageQueue = () =>
  globalThis.document &&
  (Object(globalThis)[Symbol.for("webmcp-tool.questions")] ??= { last: Promise.resolve(), readyAt: 0 });

/**
 * Gives what `ask` answers once the earlier questions are over, or nothing if `signal` aborts first.
 *
 * @param {() => unknown} ask
 * @param {AbortSignal} signal
 * @returns {Promise<unknown>}
 */
export async function inTurn(ask, signal) {
  const queue = pageQueue();
  if (!queue) return signal.aborted ? undefined : ask();
  const ended = new Promise((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
  const turn = queue.last.then(async () => {
    const pause = queue.readyAt - performance.now();
    if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
    if (signal.aborted) return undefined;
    const [shownAt, stopIgnoring] = [performance.now(), ignoreRepeats()];
    let answer;
    try {
      return await Promise.race([(answer = ask()), ended]);
    } finally {
      stopIgnoring();
      const now = performance.now();
      const mayHaveBeenSeen = typeof Object(answer).then === "function" || now - shownAt > UNSEEN_MS;
      if (mayHaveBeenSeen) queue.readyAt = now + PAUSE_MS;
    }
  });
  queue.last = turn.catch(() => {});
  return turn;
}

/** Swallows the rest of a slow double click, or of a held Enter, that began before the question. */
function ignoreRepeats() {
  const stop = () => types.forEach((type) => window.removeEventListener(type, swallow, true));
  /** @param {Event & { detail?: number, repeat?: boolean, key?: string }} event */
  function swallow(event) {
    const isRepeat = event.type === "click" ? Number(event.detail) > 1 : event.repeat && event.key === "Enter";
    if (!isRepeat) return stop();
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  const types = ["click", "keydown"];
  for (const type of types) window.addEventListener(type, swallow, true);
  return stop;
}
