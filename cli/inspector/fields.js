// A form from a schema. It checks nothing: a wrong value is sent, to show what the tool says to it.

/** @import { Field, Schema } from "./types.js" */
import { button, fill, h, prose } from "./dom.js";
import { same, simplify, summary, tagOf, variantName } from "./schema.js";

/** @typedef {{ root: Schema, label: string, required: boolean }} Place */

/**
 * @param {Schema} raw
 * @param {unknown} value What to show at first.
 * @param {Place} place
 * @returns {Field}
 */
export function field(raw, value, place) {
  const schema = simplify(raw, place.root);
  if (schema.nullable && place.required) {
    const inner = control(schema, value ?? undefined, { ...place, required: false });
    return { element: inner.element, read: () => inner.read() ?? null };
  }
  return control(schema, value, place);
}

/** @type {typeof field} */
function control(schema, value, place) {
  if (schema.enum)
    return choice(
      schema.enum.filter((/** @type {unknown} */ it) => it !== null),
      value,
      place,
    );
  if (schema.type === "boolean") return choice([false, true], value, place);
  if (schema.type === "null") return choice([null], value, place);
  const isRecord = schema.type === "object" && schema.properties;
  const isList = schema.type === "array" && schema.items && !schema.prefixItems;
  const build = isRecord ? record : schema.variants ? union : isList ? list : undefined;
  if (!build) return text(schema, value, place);
  return place.required ? build(schema, value, place) : optional(() => build(schema, value, place), value, place);
}

/**
 * Built only on request, which is also what ends a recursive type.
 * @param {() => Field} build
 * @param {unknown} value
 * @param {Place} place
 * @returns {Field}
 */
function optional(build, value, { label }) {
  let inner = value === undefined || value === null ? undefined : build();
  const slot = h("div", {}, inner?.element);
  const toggle = button("", () => show(inner ? undefined : build()), "link");
  /** @param {Field | undefined} next */
  function show(next) {
    inner = next;
    fill(slot, inner?.element);
    toggle.textContent = inner ? `Leave ${label} out` : `Give ${label}`;
  }
  show(inner);
  return { element: h("div", {}, toggle, slot), read: () => inner?.read() };
}

/**
 * @param {unknown[]} options
 * @param {unknown} value
 * @param {Place} place
 * @returns {Field}
 */
function choice(options, value, { label, required }) {
  const values = required ? options : [undefined, ...options];
  const element = dropdown(
    label,
    values.map((it) => (it === undefined ? "(left out)" : String(it))),
  );
  element.selectedIndex = Math.max(0, values.indexOf(value));
  return { element, read: () => values[element.selectedIndex] };
}

/**
 * @param {string} label
 * @param {string[]} names
 */
function dropdown(label, names) {
  return h("select", { ariaLabel: label }, ...names.map((name) => h("option", {}, name)));
}

/**
 * A string as it is typed; a number, a map or anything else as JSON.
 * @type {typeof field}
 */
function text(schema, value, { label, required }) {
  const isString = schema.type === "string";
  /** @param {unknown} it */
  const show = (it) => (it === undefined ? "" : isString && typeof it === "string" ? it : JSON.stringify(it));
  const element = h("textarea", {
    ariaLabel: label,
    rows: 1,
    spellcheck: false,
    value: show(value),
    placeholder: show(schema.default ?? schema.examples?.[0] ?? undefined),
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
      event.preventDefault();
      element.form?.requestSubmit();
    },
  });
  function read() {
    if (element.value === "") return isString && required ? "" : undefined;
    try {
      return isString ? element.value : JSON.parse(element.value);
    } catch {
      return element.value;
    }
  }
  return { element, read };
}

/** @type {typeof field} */
function record(schema, value, { root }) {
  const given = new Map(Object.entries(value ?? {}));
  const rows = Object.entries(schema.properties).map(([label, property]) => {
    const required = schema.required?.includes(label) ?? false;
    const { element, read } = field(property, given.get(label), { root, label, required });
    const simple = simplify(property, root);
    const caption = h(
      "div",
      { className: "caption", onclick: () => element.focus() },
      h("code", {}, label),
      h("span", { className: "quiet" }, summary(simple)),
      required && h("span", { className: "required" }, "required"),
    );
    const help = simple.description && prose(simple.description, "quiet");
    return { label, read, element: h("div", { className: "field" }, caption, help, element) };
  });
  const entries = () => rows.map(({ label, read }) => [label, read()]).filter(([, it]) => it !== undefined);
  return {
    element: h("div", { className: "record" }, ...rows.map((row) => row.element)),
    read: () => Object.fromEntries(entries()),
  };
}

/** @type {typeof field} */
function list(schema, value, place) {
  /** @type {Set<Field>} */
  const items = new Set();
  const rows = h("div");
  /** @param {unknown} [itemValue] */
  function add(itemValue) {
    const item = field(schema.items, itemValue, { ...place, label: `${place.label} item`, required: true });
    const remove = button("Remove", () => items.delete(item) && row.remove(), "link");
    const row = h("div", { className: "item" }, item.element, remove);
    items.add(item);
    rows.append(row);
    return row;
  }
  if (Array.isArray(value)) value.forEach((item) => add(item));
  const more = button(`Add to ${place.label}`, () => firstControl(add())?.focus(), "link");
  return { element: h("div", {}, rows, more), read: () => [...items].map((item) => item.read() ?? null) };
}

/** @type {typeof field} */
function union(schema, value, place) {
  /** @type {Schema[]} */
  const variants = schema.variants.map((/** @type {Schema} */ variant) => simplify(variant, place.root));
  /** @param {Schema} variant */
  const build = (variant) => field(variant, value, { ...place, required: true });
  const picker = dropdown(`kind of ${place.label}`, variants.map(variantName));
  const slot = h("div");
  /** @type {Field | undefined} */
  let chosen;
  /** @param {Field | undefined} next */
  const choose = (next) => fill(slot, (chosen = next)?.element);

  /** @param {Schema} variant */
  function holdsValue(variant) {
    const tag = tagOf(variant);
    if (tag && Object(value)[tag.key] !== tag.value) return false;
    const built = build(variant);
    return same(built.read(), value) && choose(built);
  }
  // Nothing is chosen for an absent value, since the first variant may hold this very union.
  picker.selectedIndex = value === undefined ? -1 : variants.findIndex(holdsValue);
  picker.addEventListener("change", () => choose(build(variants[picker.selectedIndex] ?? {})));
  return { element: h("div", { className: "union" }, picker, slot), read: () => chosen?.read() };
}

/**
 * @param {Element} within
 * @returns {HTMLElement | null}
 */
export function firstControl(within) {
  return within.querySelector("textarea, select");
}
