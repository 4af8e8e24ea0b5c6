// Draws the page. Whatever someone wrote goes in through `textContent`, so it stays text.

/** @import { Account, Comment, ContextSummary } from "../webmcp/webmcp.js" */
/** @import { Draft } from "./drafts.js" */

/** @param {string} selector @param {ParentNode} [parent] */
const find = (selector, parent = document) => /** @type {HTMLElement} */ (parent.querySelector(selector));

/** A copy of the element in a template. @param {string} selector */
function copyOf(selector) {
  const { content } = /** @type {HTMLTemplateElement} */ (find(selector));
  return /** @type {HTMLElement} */ (find("*", content).cloneNode(true));
}

export const elements = {
  error: find("#error"),
  commentsOn: /** @type {HTMLInputElement} */ (find("#comments-on")),
  form: /** @type {HTMLFormElement} */ (find("#new-comment")),
  signIn: find("#sign-in"),
  token: /** @type {HTMLInputElement} */ (find("#sign-in input")),
  signOut: find("#account button"),
};

export function drawSignIn() {
  find("#title").textContent = "Sign in";
  for (const part of ["#contexts", "#account", ".switch", ".agents", "#comments", "#loading", "#new-comment"]) {
    find(part).hidden = true;
  }
  elements.signIn.hidden = false;
}

/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (elements.form.elements.namedItem(name));

const FIELDS = /** @type {const} */ (["file", "line", "text"]);

export const readForm = () => ({ file: field("file").value, line: field("line").value, text: field("text").value });

/** @param {Draft | null} draft */
export function writeForm(draft) {
  for (const name of FIELDS) field(name).value = draft?.[name] ?? "";
}

/**
 * @typedef {object} View
 * @property {Account} account
 * @property {ContextSummary[]} contexts
 * @property {ContextSummary} context
 * @property {Comment[] | undefined} comments Nothing, until they have loaded.
 * @property {boolean} hasWebMcp
 * @property {(context: string) => boolean} hasFailed
 * @property {(control: string) => boolean} isPending Takes "switch", "form" or a comment's id.
 * @property {(id: string) => unknown} resolve
 */

/** @param {View} view */
export function draw(view) {
  const { account, contexts, context, comments, hasWebMcp, isPending } = view;

  // Only a courtesy: it is the server that refuses a write.
  const canWrite = account.scopes.includes("comments:write");
  write(find("#account .name"), canWrite ? account.name : `${account.name} (read-only)`);
  find("#account").hidden = find(".switch").hidden = false;
  elements.commentsOn.disabled = !canWrite;
  if (!isPending("switch") || find("#title").dataset.id !== context.id) {
    elements.commentsOn.checked = context.comments_on;
  }

  const offered = hasWebMcp
    ? "Agents have this review's tools in this page, and at"
    : "MCP clients reach this review at";
  write(find("#status"), context.comments_on ? offered : "Review comments are off, so agents have no tools here.");
  write(find("#mcp-url"), context.comments_on ? `${location.origin}/mcp/contexts/${context.id}` : "");
  write(find("#title"), context.title);
  find("#title").dataset.id = context.id;
  find("#loading").hidden = Boolean(comments);
  drawList("#contexts", "#context", contexts, (link, each) => drawLink(link, each, view));
  drawList("#comments", "#comment", comments ?? [], (item, comment) => drawComment(item, comment, canWrite, view));

  // `disabled` would take the keyboard's focus away.
  elements.form.hidden = !context.comments_on || !canWrite;
  for (const name of FIELDS) field(name).readOnly = isPending("form");
  find("button", elements.form).ariaDisabled = String(isPending("form"));
}

/** Text that is written again loses its selection. @param {HTMLElement} element @param {string} text */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Keeps the element of each item that stays, and with it the focus. New items come last, as on the server.
 *
 * @type {<Item extends { id: string }>(list: string, template: string, items: Item[], update: (element: HTMLElement, item: Item) => void) => void}
 */
function drawList(list, template, items, update) {
  const children = /** @type {HTMLElement[]} */ ([...find(list).children]);
  const old = new Map(children.map((element) => [element.dataset.id, element]));
  for (const item of items) {
    const element = old.get(item.id) ?? find(list).appendChild(copyOf(template));
    old.delete(item.id);
    element.dataset.id = item.id;
    update(element, item);
  }
  for (const gone of old.values()) gone.remove();
}

/** @param {HTMLElement} link @param {ContextSummary} context @param {View} view */
function drawLink(link, context, view) {
  const isCurrent = context === view.context;
  link.setAttribute("href", `#${context.id}`);
  link.ariaCurrent = isCurrent ? "page" : null;
  write(find(".name", link), context.title);
  write(find(".count", link), context.comments_on ? String(context.open_comments) : "off");
  // A change may fail after the person has left its context.
  find(".failed", link).hidden = isCurrent || !view.hasFailed(context.id);
}

/** @param {HTMLElement} item @param {Comment} comment @param {boolean} canWrite @param {View} view */
function drawComment(item, comment, canWrite, { isPending, resolve }) {
  item.classList.toggle("resolved", comment.resolved);
  drawWords(item, comment);
  const button = /** @type {HTMLButtonElement} */ (find("button", item));
  write(button, comment.resolved ? "✓ Resolved" : "Resolve");
  // Disabling the button that has the keyboard's focus would take that away.
  button.disabled = comment.resolved && button !== document.activeElement;
  button.ariaDisabled = String(comment.resolved || isPending(comment.id));
  button.hidden = !comment.resolved && !canWrite;
  // oxlint-disable-next-line unicorn/prefer-add-event-listener -- each drawing replaces the last one's
  button.onclick = comment.resolved ? null : () => resolve(comment.id);
}

/** @param {HTMLElement} parent @param {Comment} comment */
function drawWords(parent, { author, file, line, text }) {
  write(find(".author", parent), author);
  write(find(".place", parent), `${file}:${line}`);
  write(find(".text", parent), text);
}

/**
 * Resolves to whether the person lets an agent delete a comment. One that the page has not loaded is named by its id.
 *
 * @param {Comment | string} comment
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export function askToDelete(comment, signal) {
  const dialog = /** @type {HTMLDialogElement} */ (document.body.appendChild(copyOf("#question")));
  if (typeof comment === "string") write(find(".place", dialog), comment);
  else drawWords(dialog, comment);
  dialog.showModal();
  // It may open under a pointer that was about to click something else.
  setTimeout(() => find("[value=allow]", dialog).removeAttribute("disabled"), 500);
  signal.addEventListener("abort", () => dialog.close());
  return new Promise((answer) => {
    dialog.addEventListener("close", () => (dialog.remove(), answer(dialog.returnValue === "allow")));
  });
}
