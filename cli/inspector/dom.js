// Elements are built from nodes and never from markup, so what a tool says stays text.

/** Longer text makes the tab crawl. */
const MAX_SHOWN = 100_000;

const FOCUSABLE = "a, button, input, select, textarea, summary, [tabindex]";

/** For a box whose text the browser is not to correct, nor to save with the session. */
export const AS_TYPED = /** @type {const} */ ({ spellcheck: false, autocomplete: "off", autocapitalize: "off" });

/** @typedef {Node | string | false | null | undefined} Child */

/** @typedef {{ name: string, index: number, start: number, end: number }} Focus */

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
 * A double click counts once, even if the first click has put another button under the pointer.
 * @param {string} label
 * @param {() => unknown} act
 */
export function button(label, act, className = "") {
  return h("button", { type: "button", className, onclick: (event) => void (event.detail > 1 || act()) }, label);
}

/** @param {string} label */
export function submitButton(label) {
  const element = h("button", { className: "primary" }, label);
  element.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  return element;
}

/** @type {(within: Element) => HTMLElement | null} */
export const firstControl = (within) => within.querySelector("textarea, select:not(.presence)");

/** @type {(control: Element) => string} It is stored, so it leaves out any text that may be a secret. */
const nameOf = (control) =>
  `${control.tagName} ${control.ariaLabel ?? (control.matches("a, button:not(:has(*))") ? control.textContent : "")}`;

/** @type {(within: Element, name: string) => Element[]} */
const namesakes = (within, name) => [...within.querySelectorAll(FOCUSABLE)].filter((it) => nameOf(it) === name);

/** @type {(within: Element) => Focus | undefined} By name, since a new build may add a field before it. */
export function focusIn(within) {
  const control = /** @type {HTMLTextAreaElement | null} */ (document.activeElement);
  if (!control || !within.contains(control)) return undefined;
  const [name, start, end] = [nameOf(control), control.selectionStart, control.selectionEnd];
  return { name, index: namesakes(within, name).indexOf(control), start, end };
}

/** @type {(within: Element, focus: Focus | undefined) => void} */
export function restoreFocus(within, focus) {
  const control = focus && /** @type {HTMLTextAreaElement | undefined} */ (namesakes(within, focus.name)[focus.index]);
  control?.focus({ preventScroll: true });
  if (typeof focus?.start === "number") control?.setSelectionRange(focus.start, focus.end);
}

/** @type {(within: Element, redraw: () => void) => void} */
export function keepingFocus(within, redraw) {
  const focus = focusIn(within);
  redraw();
  restoreFocus(within, focus);
}

/**
 * A doc comment, with its `code spans` set as code.
 * @param {string} text
 */
export function prose(text, className = "") {
  const parts = text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
  return h("p", { className: `prose ${className}` }, ...parts);
}

/** @type {(text: string) => Child[]} */
function shortened(text) {
  const rest = text.length - MAX_SHOWN;
  return [
    text.slice(0, MAX_SHOWN),
    rest > 0 && h("span", { className: "quiet" }, `\n… and ${rest.toLocaleString()} more characters`),
  ];
}

/** @param {string} text */
export const textView = (text) => h("pre", { className: "well plain", tabIndex: 0 }, ...shortened(text));

/** @type {(value: unknown, view?: HTMLElement) => HTMLElement} Given a view, it keeps that one's scrolling and focus. */
export function jsonView(value, view = h("pre", { className: "well json", tabIndex: 0 })) {
  const text = JSON.stringify(value, null, 2) ?? "";
  if (text.length > MAX_SHOWN) return fill(view, ...shortened(text));
  fill(view);
  text.split(/("(?:[^"\\]|\\.)*":?)/).forEach((part, index) => {
    view.append(index % 2 ? h("span", { className: part.endsWith(":") ? "key" : "string" }, part) : part);
  });
  return view;
}

/** @type {(title: string, content: Node, open?: boolean) => HTMLElement} */
export const folded = (title, content, open = false) => h("details", { open }, h("summary", {}, title), content);

/** @type {(label: string, name: string, content: () => BlobPart) => HTMLElement} */
export const saveButton = (label, name, content) =>
  button(
    label,
    () => {
      const href = URL.createObjectURL(new Blob([content()], { type: "application/octet-stream" }));
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    },
    "link",
  );

/** @param {number} bytes */
export function sizeOf(bytes) {
  if (bytes < 1000) return bytes === 1 ? "1 byte" : `${bytes} bytes`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
