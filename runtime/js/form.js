// An HTML form as a tool: an agent's call fills it in, and then goes the way of a person's submit.
//
// It is registered as any other tool is. The browser's own form tools keep one call at a time, so
// a second call would get the first one's answer, and polyfills do not have them.

import { describe, fill, problems, read, remember, typesOf } from "./controls.js";
import { createQueue, inTurn } from "./questions.js";
import { agreed, anyOf, cancelled, declined, failure, toToolError, unlessAborted } from "./register.js";

/** @import { Client, Registered } from "./register.js" */
/** @import { Registration } from "./types.js" */

/** @type {typeof import("./form.js").bindForm} */
export function bindForm(form, handle, key, options = {}) {
  const definition = handle.definitions[key];
  if (!definition?.name)
    throw new TypeError(`There is no tool "${key}". The keys are ${Object.keys(handle.definitions).join(", ")}.`);
  const schema = definition.inputSchema;
  const needsPerson = definition.annotations?.consequentialHint || (handle.confirms.includes(key) && !options.confirm);
  const { autosubmit = !needsPerson, prefix = "", signal } = options;

  /** @type {(() => void)[]} */
  const undo = [];
  const unbind = () => undo.splice(0).forEach((step) => step());
  if (signal?.aborted) return { unbind };

  /** The calls that wait for the person's click. */
  const queue = createQueue();
  /** @type {((submitter: HTMLElement | null) => void) | undefined} Takes the next submit for an agent's call. */
  let claim;
  /** @type {{ registration: Registration, fields: string } | undefined} */
  let offered;
  let withdrawal = new AbortController();
  let running = 0;

  /** @param {boolean} agentInvoked Whoever presses the button has agreed. */
  const hooks = (agentInvoked) => ({
    confirm: agentInvoked && autosubmit ? options.confirm : agreed,
    onCall: options.onCall,
    onResult: (/** @type {any} */ result) => options.onResult?.({ ...result, agentInvoked }),
  });

  /** @param {SubmitEvent} event */
  function submit(event) {
    if (event.defaultPrevented) return;
    event.preventDefault();
    if (claim) claim(event.submitter);
    // Any sooner, and it is the second half of a double click on an agent's call.
    else if (performance.now() >= queue.readyAt) handle.execute(key, read(form, schema, event.submitter), hooks(false));
  }

  /** @param {Record<string, unknown>} input */
  function submitAsAgent(input) {
    const restore = remember(form, schema);
    let values;
    try {
      fill(form, schema, input);
      claim = (submitter) => (values = read(form, schema, submitter, input));
      HTMLFormElement.prototype.requestSubmit.call(form, submitButton(form));
      if (!values) throw problems(form);
      return values;
    } finally {
      claim = undefined;
      if (!values) restore();
    }
  }

  /** @type {(input: Record<string, unknown>, ended: AbortSignal) => Promise<unknown>} */
  async function awaitPerson(input, ended) {
    const [restore, over] = [remember(form, schema), new AbortController()];
    let values, outline;
    try {
      fill(form, schema, input);
      outline = form.animate({ outline: ["2px dashed Highlight", "2px dashed Highlight"] }, { fill: "forwards" });
      (submitButton(form) ?? form).scrollIntoView({ block: "nearest" });
      const answered = new Promise((resolve, reject) => {
        claim = (submitter) => resolve(read(form, schema, submitter));
        form.addEventListener("reset", () => reject(declined()), { signal: over.signal });
      });
      return (values = await unlessAborted(answered, ended));
    } finally {
      claim = undefined;
      over.abort();
      outline?.cancel();
      // Otherwise a later click would run the call that has been taken back.
      if (!values) restore();
    }
  }

  /** @type {(tool: Registered) => Registered} */
  const adapt = (tool) => ({
    ...tool,
    inputSchema: describe(form, tool.inputSchema),
    async execute(/** @type {any} */ input = {}, /** @type {Client} */ client = {}) {
      const ended = anyOf(client.signal, withdrawal.signal);
      running++;
      try {
        ended.throwIfAborted();
        const ask = () => awaitPerson(input, ended);
        const values = autosubmit ? submitAsAgent(input) : await unlessAborted(inTurn(ask, ended, queue), ended);
        return await tool.execute(values, client);
      } catch (error) {
        return failure(ended.aborted ? cancelled() : toToolError(error));
      } finally {
        // Some hosts lose the answer of a tool that is withdrawn before they have passed it on.
        setTimeout(() => --running || refresh());
      }
    },
  });

  function withdraw() {
    offered?.registration.unregister();
    offered = undefined;
    withdrawal.abort();
    withdrawal = new AbortController();
  }

  function refresh() {
    if (!undo.length || !form.isConnected) return withdraw();
    const fields = JSON.stringify(describe(form, schema));
    if (offered && (running || fields === offered.fields)) return;
    withdraw();
    const settings = /** @type {any} */ ({ only: [key], prefix, adapt, ...hooks(true) });
    offered = { fields, registration: handle.register(settings) };
  }

  /** @type {(element: Element, name: string, value: string | null) => void} */
  function set(element, name, value) {
    const before = element.getAttribute(name);
    /** @param {string | null} text */
    const put = (text) => (text === null ? element.removeAttribute(name) : element.setAttribute(name, text));
    put(value);
    undo.push(() => put(before));
  }

  /** @param {MutationRecord[]} records */
  function changed(records) {
    if (offered?.registration.supported === false) return;
    if (form.isConnected !== Boolean(offered) || records.some(({ target }) => form.contains(target))) refresh();
  }

  // Without a step, the browser takes only whole numbers.
  for (const control of form.querySelectorAll("input[type=number]:not([step])")) {
    const { name } = /** @type {HTMLInputElement} */ (control);
    if (typesOf(schema.properties?.[name]).includes("number")) set(control, "step", "any");
  }
  // With a description as well, the browser would make a second tool of it.
  set(form, "tooldescription", null);
  set(form, "toolname", prefix + definition.name);
  form.addEventListener("submit", submit);
  signal?.addEventListener("abort", unbind);
  undo.push(observe(form, changed), withdraw, () => {
    form.removeEventListener("submit", submit);
    signal?.removeEventListener("abort", unbind);
  });
  // The form that this one replaces gives up the name first.
  queueMicrotask(() => changed([]));
  return { unbind };
}

/** @type {(form: HTMLFormElement) => HTMLElement | null} The one that Enter would press. */
const submitButton = (form) => form.querySelector(":is(button, [type=submit]):default");

/** @typedef {(records: MutationRecord[]) => void} Listener */

/** @type {WeakMap<HTMLFormElement, Listener>} Keeps a listener for as long as its form. */
const listeners = new WeakMap();

/**
 * Reports changes to the page, without keeping alive a form that is removed and never unbound.
 *
 * @type {(form: HTMLFormElement, listener: Listener) => () => void}
 */
function observe(form, listener) {
  listeners.set(form, listener);
  const weak = new WeakRef(listener);
  const attributeFilter = ["name", "type", "value", "disabled", "readonly", "required", "min", "max"];
  const observer = new MutationObserver((records) => {
    const changed = weak.deref();
    if (changed) changed(records);
    else observer.disconnect();
  });
  for (const root of [form.ownerDocument, form.getRootNode()])
    observer.observe(root, { subtree: true, childList: true, attributeFilter });
  return () => observer.disconnect();
}
