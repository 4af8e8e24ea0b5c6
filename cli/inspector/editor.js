/** @import { Field, Schema } from "./types.js" */
import { button, fill, h, messageOf } from "./dom.js";
import { field } from "./fields.js";
import { same } from "./schema.js";

/**
 * One value, as a form or as JSON. A value that the form cannot hold stays JSON, so that switching
 * never loses anything.
 * @param {string} label
 * @param {Schema} schema
 * @param {{ value?: unknown, inForm?: boolean }} [initial] With `inForm`, it is a draft from before
 *   the schema changed, and the form takes what still fits.
 */
export function editor(label, schema, initial = {}) {
  const raw = h("textarea", { className: "raw", ariaLabel: `${label} as JSON`, spellcheck: false });
  const body = h("div", { className: "editor" });
  const problem = h("p", { className: "problem", role: "alert" });
  const formTab = button("Form", () => withValue(showForm));
  const jsonTab = button("JSON", () => withValue(showJson));
  /** @type {Field | undefined} */
  let form;

  /** @param {Field | undefined} next */
  function show(next) {
    form = next;
    formTab.ariaPressed = String(Boolean(form));
    jsonTab.ariaPressed = String(!form);
    fill(body, form?.element ?? raw);
  }

  /** @param {unknown} value */
  function showJson(value) {
    raw.value = JSON.stringify(value ?? null, null, 2);
    show(undefined);
  }

  /** @param {unknown} value */
  function preferForm(value, evenIfInexact = false) {
    const next = field(schema, value, { root: schema, label, required: true });
    if (evenIfInexact || value === undefined || same(next.read(), value)) show(next);
    else showJson(value);
  }

  /** @param {unknown} value */
  function showForm(value) {
    preferForm(value);
    if (!form) problem.textContent = "The form cannot show this value exactly, so it stays as JSON.";
  }

  /** @returns {{ value: unknown, inForm: boolean } | { error: string }} */
  function read() {
    try {
      return { value: form ? form.read() : JSON.parse(raw.value), inForm: Boolean(form) };
    } catch (error) {
      return { error: `This is not JSON: ${messageOf(error)}` };
    }
  }

  /**
   * Calls `use`, unless the JSON is broken: then it says so instead.
   * @param {(value: unknown) => unknown} use
   */
  function withValue(use) {
    const content = read();
    problem.textContent = "error" in content ? content.error : "";
    if ("value" in content) use(content.value);
  }

  preferForm(initial.value, initial.inForm);
  const tabs = h("div", { className: "tabs" }, formTab, jsonTab);
  const element = h("div", {}, h("div", { className: "bar" }, h("h3", {}, label), tabs), body, problem);
  return { element, read, withValue };
}
