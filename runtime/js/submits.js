// Whose each submit of a form is: the person's own, an agent's, or the person's yes to an agent's call.

import { fill, invalid, noteDefault, remember } from "./fill.js";
import { cancels, elementsOf, labelOf, read, submitterFor } from "./fields.js";
import { PAUSE_MS, inTurn } from "./questions.js";
import { ToolError, declined, unlessAborted } from "./register.js";

/** @typedef {Record<string, unknown>} Input */

/** Someone who has used the form within this time may be about to submit what they think it holds. */
const RECENT_MS = 2000;

/**
 * @param {HTMLFormElement} form
 * @param {import("./types.js").ObjectSchema} schema
 * @param {{ needsPerson: boolean, onSubmit: (input: Input) => unknown, signal: AbortSignal }} options
 */
export function takeSubmits(form, schema, { needsPerson, onSubmit, signal }) {
  /** @typedef {(submitter: HTMLElement | null) => unknown} Taker */

  /** @type {Taker} A page may submit its form on each change, so it must not hear of ours. */
  const ignore = () => {};
  /** @type {Taker} */
  const asOwn = (submitter) => isByPerson() && onSubmit(read(form, schema, submitter));
  let take = asOwn;
  let lastGesture = -Infinity;
  let lastButtonClick = -Infinity;
  /** An agent has changed the values, and the person has not touched the form since. */
  let isUnseen = false;
  /** Until then a click is meant for what the form held before. */
  let readyAt = 0;
  /** @type {Promise<unknown>} */
  let lastCall = Promise.resolve();

  function isByPerson() {
    const now = performance.now();
    return now >= readyAt && (!isUnseen || now - lastButtonClick < PAUSE_MS);
  }

  /** @param {SubmitEvent} event */
  function submit(event) {
    if (event.defaultPrevented || cancels(event.submitter)) return;
    event.preventDefault();
    take(event.submitter);
  }

  /** @param {Event} event */
  function gesture(event) {
    if (!event.isTrusted) return;
    lastGesture = performance.now();
    markSeen();
  }

  /** @param {Event} event A button outside the form may submit it too. Its click counts for a moment only. */
  function clickElsewhere(event) {
    const isButton = event.composedPath().some((it) => Object(it).matches?.("button, input, [role=button]"));
    if (event.isTrusted && isButton) lastButtonClick = performance.now();
  }

  function markSeen() {
    isUnseen = false;
    form.ownerDocument.removeEventListener("click", clickElsewhere, true);
  }

  function markUnseen() {
    if (!needsPerson || signal.aborted) return;
    isUnseen = true;
    lastButtonClick = -Infinity;
    form.ownerDocument.addEventListener("click", clickElsewhere, true);
  }

  /** @type {(until: AbortSignal, ...listeners: [EventTarget | null, string, (event: any) => void, boolean?][]) => void} */
  function listen(until, ...listeners) {
    for (const [target, type, listener, capture] of listeners) {
      target?.addEventListener(type, listener, capture);
      until.addEventListener("abort", () => target?.removeEventListener(type, listener, capture));
    }
  }

  listen(signal, [form, "submit", submit], [form, "input", noteDefault, true]);
  signal.addEventListener("abort", markSeen);
  listen(signal, [form, "click", gesture, true], [form, "keydown", gesture, true]);

  /** @type {(input: Input, ended: AbortSignal, finish: () => Promise<Input>) => Promise<Input>} */
  async function withValues(input, ended, finish) {
    ended.throwIfAborted();
    const restore = remember(form, schema);
    take = ignore;
    try {
      await fill(form, schema, input);
      markUnseen();
      ended.throwIfAborted();
      return await finish();
    } catch (error) {
      // Otherwise a later click would run a call that was refused or taken back.
      take = ignore;
      restore();
      markUnseen();
      throw error;
    } finally {
      take = asOwn;
    }
  }

  /** @param {Input} input */
  async function submitNow(input) {
    const button = submitterFor(form, input);
    let values;
    take = (submitter) => (values = read(form, schema, submitter, input));
    if (!button?.matches(":disabled")) HTMLFormElement.prototype.requestSubmit.call(form, button);
    if (values) return values;
    const faults = elementsOf(form).filter((it) => it.willValidate && !it.validity.valid);
    if (faults.length) throw invalid(faults.map((it) => `${it.name || labelOf(it)}: ${it.validationMessage}`));
    throw unavailable("The page stopped the form from being submitted");
  }

  /** @type {(input: Input, ended: AbortSignal) => Promise<Input>} */
  async function awaitSubmit(input, ended) {
    const button = submitterFor(form, input) ?? form;
    if (!button.checkVisibility()) throw unavailable("The person must submit this form, but it is not on show");
    button.scrollIntoView({ block: "nearest" });
    const outline = form.animate({ outline: Array(2).fill("2px dashed Highlight") }, { fill: "forwards" });
    if (performance.now() - lastGesture < RECENT_MS) readyAt = performance.now() + PAUSE_MS;
    const over = new AbortController();
    try {
      /** @type {Promise<Input>} */
      const answered = new Promise((resolve, reject) => {
        const decline = () => reject(declined());
        take = (submitter) => isByPerson() && resolve(read(form, schema, submitter));
        listen(over.signal, [form, "reset", decline], [form.closest("dialog"), "close", decline]);
      });
      return await unlessAborted(answered, ended);
    } finally {
      over.abort();
      outline.cancel();
      readyAt = performance.now() + PAUSE_MS;
    }
  }

  return {
    /** @type {(input: Input, ended: AbortSignal) => Promise<Input>} Fills the form in and submits it. */
    asAgent(input, ended) {
      const values = lastCall.then(() => withValues(input, ended, () => submitNow(input)));
      lastCall = values.catch(() => {});
      return values;
    },

    /** @type {(input: Input, ended: AbortSignal) => Promise<unknown>} Fills it in, and waits for the person. */
    byPerson(input, ended) {
      const ask = () => withValues(input, ended, () => awaitSubmit(input, ended));
      return unlessAborted(inTurn(ask, ended), ended);
    },
  };
}

/** @param {string} reason */
const unavailable = (reason) => new ToolError(`${reason}, so the tool did not run.`, "unavailable");
