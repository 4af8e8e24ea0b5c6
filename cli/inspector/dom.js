// Elements are built from nodes and never from markup, so what a tool says stays text.

/** Longer text makes the tab crawl. */
const MAX_SHOWN = 200_000;

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  return fill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/** @param {string} selector Of something in index.html. */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function button(label, onclick, className = "") {
  return h("button", { type: "button", className, onclick }, label);
}

/**
 * A doc comment, with its `code spans` set as code.
 * @param {string} text
 */
export function prose(text, className = "") {
  const parts = text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
  return h("p", { className: `prose ${className}` }, ...parts);
}

/** @param {unknown} value */
export function jsonView(value) {
  const text = JSON.stringify(value, null, 2) ?? "";
  const view = h("pre", { className: "json", tabIndex: 0 });
  if (text.length > MAX_SHOWN) {
    const rest = (text.length - MAX_SHOWN).toLocaleString();
    return fill(view, text.slice(0, MAX_SHOWN), h("i", {}, `\n… and ${rest} more characters`));
  }
  text.split(/("(?:[^"\\]|\\.)*":?)/).forEach((part, index) => {
    view.append(index % 2 ? h("span", { className: part.endsWith(":") ? "key" : "string" }, part) : part);
  });
  return view;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
