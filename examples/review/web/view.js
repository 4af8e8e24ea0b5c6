// Draws the page. Whatever someone wrote goes in through `textContent`, so it stays text.

/** @import { Account, Comment, ContextSummary } from "../webmcp/webmcp.js" */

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
  for (const part of ["#contexts", "#account", ".switch", ".agents", "#comments", "#new-comment"]) {
    find(part).hidden = true;
  }
  elements.signIn.hidden = false;
}

let drawn = "";

/**
 * @param {object} view
 * @param {Account} view.account
 * @param {ContextSummary[]} view.contexts
 * @param {ContextSummary} view.context
 * @param {Comment[]} view.comments
 * @param {boolean} view.hasWebMcp
 * @param {(id: string) => unknown} view.resolve
 */
export function draw(view) {
  const { account, contexts, context, comments, hasWebMcp, resolve } = view;
  elements.commentsOn.checked = context.comments_on;

  // Drawing again would lose the focus and the selection.
  if (drawn === JSON.stringify(view)) return;
  drawn = JSON.stringify(view);

  // Only a courtesy: it is the server that refuses a write.
  const canWrite = account.scopes.includes("comments:write");
  find("#account .name").textContent = canWrite ? account.name : `${account.name} (read-only)`;
  find("#account").hidden = find(".switch").hidden = false;
  elements.commentsOn.disabled = !canWrite;

  const offered = hasWebMcp
    ? "Agents have this review's tools in this page, and at"
    : "MCP clients reach this review at";
  find("#status").textContent = context.comments_on
    ? offered
    : "Review comments are off, so agents have no tools here.";
  find("#mcp-url").textContent = context.comments_on ? `${location.origin}/mcp/contexts/${context.id}` : "";
  find("#title").textContent = context.title;
  find("#contexts").replaceChildren(...contexts.map((each) => contextLink(each, each === context)));
  find("#comments").replaceChildren(...comments.map((comment) => commentItem(comment, canWrite, resolve)));
  elements.form.hidden = !context.comments_on || !canWrite;
}

/** @param {ContextSummary} context @param {boolean} isCurrent */
function contextLink(context, isCurrent) {
  const link = /** @type {HTMLAnchorElement} */ (copyOf("#context"));
  link.href = `#${context.id}`;
  link.ariaCurrent = isCurrent ? "page" : null;
  find(".name", link).textContent = context.title;
  find(".count", link).textContent = context.comments_on ? String(context.open_comments) : "off";
  return link;
}

/** @param {Comment} comment @param {boolean} canWrite @param {(id: string) => unknown} resolve */
function commentItem(comment, canWrite, resolve) {
  const item = copyOf("#comment");
  item.dataset.id = comment.id;
  item.classList.toggle("resolved", comment.resolved);
  find(".author", item).textContent = comment.author;
  find(".place", item).textContent = `${comment.file}:${comment.line}`;
  find(".text", item).textContent = comment.text;
  const button = /** @type {HTMLButtonElement} */ (find("button", item));
  button.textContent = comment.resolved ? "✓ Resolved" : "Resolve";
  button.disabled = comment.resolved;
  button.hidden = !comment.resolved && !canWrite;
  button.addEventListener("click", () => resolve(comment.id));
  return item;
}
