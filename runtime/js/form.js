// An HTML form as a tool: keeps it on offer, as the form is now, while the form is in the page.
//
// It is registered as any other tool is. The browser's own form tools keep one call at a time, so
// a second call would get the first one's answer, and polyfills do not have them.

import { describe, elementsOf, typesOf } from "./fields.js";
import { agreed, anyOf, cancelled, failure, toToolError } from "./register.js";
import { takeSubmits } from "./submits.js";

/** @import { Adapt, Client } from "./register.js" */
/** @import { Registration } from "./types.js" */

/** @type {Set<() => void>} Forms whose name was taken. A router may show the next page before it removes this one. */
const refused = new Set();

/** @type {typeof import("./form.js").bindForm} */
export function bindForm(form, handle, key, options = {}) {
  const definition = handle.definitions[key];
  if (!definition?.name)
    throw new TypeError(`There is no tool "${key}". The keys are ${Object.keys(handle.definitions).join(", ")}.`);
  const schema = definition.inputSchema;
  const confirms = handle.confirms.includes(key);
  const isConsequential = Boolean(definition.annotations?.consequentialHint);
  const { autosubmit = !(isConsequential || (confirms && !options.confirm)), prefix = "" } = options;

  const binding = new AbortController();
  const unbind = () => binding.abort();
  const unbound = anyOf(binding.signal, options.signal);
  if (unbound.aborted) return { unbind };

  /** @type {{ registration: Registration, inputSchema: string, elements: number } | undefined} */
  let offered;
  let running = 0;

  /** @param {boolean} agentInvoked Whoever presses the button has agreed. */
  const hooks = (agentInvoked) => ({
    confirm: agentInvoked && autosubmit ? options.confirm : agreed,
    onCall: options.onCall,
    onResult: (/** @type {any} */ result) => options.onResult?.({ ...result, agentInvoked }),
  });

  /** @type {<T>(call: Promise<T>) => Promise<T>} A page often disables its form while a call runs. */
  function withoutRefreshing(call) {
    running++;
    // Some hosts lose the answer of a tool that is withdrawn before they have passed it on.
    return call.finally(() => setTimeout(() => (running--, refresh())));
  }

  const submits = takeSubmits(form, schema, {
    needsPerson: confirms || isConsequential || !autosubmit,
    onSubmit: (input) => withoutRefreshing(handle.execute(key, input, hooks(false))),
    signal: unbound,
  });

  /** @type {Adapt} */
  function adapt(tool, nextEnd) {
    /** @type {(input: any, client: Client) => Promise<unknown>} */
    async function answer(input, client) {
      const ended = anyOf(client.signal, nextEnd());
      try {
        return await tool.execute(await (autosubmit ? submits.asAgent : submits.byPerson)(input, ended), client);
      } catch (error) {
        return failure(client.signal?.aborted ? cancelled() : toToolError(error));
      }
    }
    const inputSchema = describe(form, tool.inputSchema);
    return { ...tool, inputSchema, execute: (input = {}, client = {}) => withoutRefreshing(answer(input, client)) };
  }

  function withdraw() {
    offered?.registration.unregister();
    offered = undefined;
  }

  function refresh() {
    refused.delete(retry);
    if (unbound.aborted || !form.isConnected) {
      withdraw();
      return refused.forEach((other) => queueMicrotask(other));
    }
    observe();
    const inputSchema = JSON.stringify(describe(form, schema));
    if (offered && (running || inputSchema === offered.inputSchema)) return;
    withdraw();
    try {
      const registration = handle.register(/** @type {any} */ ({ only: [key], prefix, adapt, ...hooks(true) }));
      offered = { registration, inputSchema, elements: elementsOf(form).length };
      registration.ready.catch((error) => (refused.add(retry), console.error(error)));
    } catch {
      // The handle has been disposed of, which each submit will say.
    }
  }

  const retry = () => (withdraw(), refresh());

  /** @param {MutationRecord[]} records */
  function changed(records) {
    if (offered?.registration.supported === false) return;
    const hasMoved = form.isConnected !== Boolean(offered);
    const hasChanged = () =>
      elementsOf(form).length !== offered?.elements || records.some(({ target }) => form.contains(target));
    if (hasMoved || (offered && hasChanged())) refresh();
  }

  /** @type {(element: Element, name: string, value: string | null) => void} Until it is unbound. */
  function set(element, name, value) {
    const before = element.getAttribute(name);
    /** @param {string | null} text */
    const put = (text) => (text === null ? element.removeAttribute(name) : element.setAttribute(name, text));
    put(value);
    unbound.addEventListener("abort", () => put(before));
  }

  // Without a step, the browser takes only whole numbers.
  for (const control of elementsOf(form).filter((it) => it.matches("[type=number]:not([step])")))
    if (typesOf(schema.properties?.[control.name]).includes("number")) set(control, "step", "any");
  // With a description as well, the browser would make a second tool of it.
  set(form, "tooldescription", null);
  set(form, "toolname", prefix + definition.name);

  const observer = weakObserver(form, changed);
  function observe() {
    for (const root of [form.ownerDocument, form.getRootNode()]) observer.observe(root, OBSERVED);
  }
  observe();
  unbound.addEventListener("abort", () => (observer.disconnect(), refresh()));
  // The form that this one replaces gives up the name first.
  queueMicrotask(() => changed([]));
  return { unbind };
}

const OBSERVED = {
  subtree: true,
  childList: true,
  attributeFilter: ["name", "type", "value", "disabled", "readonly", "required", "min", "max"],
};

/** @typedef {(records: MutationRecord[]) => void} Listener */

/** @type {WeakMap<HTMLFormElement, Listener>} Keeps a listener for as long as its form. */
const listeners = new WeakMap();

/** @type {(form: HTMLFormElement, listener: Listener) => MutationObserver} It lets go of a form that is never unbound. */
function weakObserver(form, listener) {
  listeners.set(form, listener);
  const weak = new WeakRef(listener);
  return new MutationObserver((records, observer) => {
    const changed = weak.deref();
    if (changed) changed(records);
    else observer.disconnect();
  });
}
