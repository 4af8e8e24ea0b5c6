// `cargo webmcp generate --native` writes these bindings.
import { Review, Workspace } from "../webmcp/webmcp.js";
import { draftsOf } from "./drafts.js";
import { askToDelete, draw, drawSignIn, elements, readForm, writeForm } from "./view.js";

/** @import { Account, Comment, ContextSummary, Outcome, Registration, ToolError } from "../webmcp/webmcp.js" */

const RETRY_SECONDS = 2;
const PATIENCE_SECONDS = 20;

let token = sessionStorage.getItem("token");
const headers = () => ({ Authorization: `Bearer ${token}` });

const workspace = Workspace.remote("/tools/workspace", { headers });

/** The id of the context on screen. A call that has started keeps the one it started with. */
let contextId = "";
const review = Review.remote(() => `/tools/contexts/${encodeURIComponent(contextId)}`, { headers });

/** @type {Account | undefined} */
let account;
/** @type {ContextSummary[]} */
let contexts = [];
/** @type {Map<string, Comment[]>} By context, as last loaded. */
const comments = new Map();
/** @type {Map<string, string>} By context, why the person's last change there failed. */
const failures = new Map();
/** @type {Set<string>} The changes that are on their way to the server, as "context control". */
const pending = new Set();
let loadFailure = "";

const drafts = () => draftsOf(account?.name ?? "");

/** @type {Registration | undefined} */
let registration;

/** Agents have the tools only while the context has review comments switched on. @param {boolean} on */
function offerTools(on) {
  if (on) {
    // This offers only the tools that the account's scopes allow.
    registration ??= review.register({
      // The built-in dialog would show only the comment's id.
      confirm(call, { signal }) {
        const id = call.key === "deleteReviewComment" ? call.input.comment_id : "";
        return askToDelete([...comments.values()].flat().find((it) => it.id === id) ?? id, signal);
      },
      // The hook is awaited, so the page is up to date before the agent hears the answer.
      onResult: refresh,
    });
  } else {
    registration?.unregister();
    registration = undefined;
  }
}

/** Shows the context that the address names. It waits for nothing, so the controls act on what is on screen. */
function render() {
  if (!token) return;
  const context = contexts.find(({ id }) => `#${id}` === location.hash) ?? contexts[0];
  elements.error.textContent = failures.get(context?.id ?? "") ?? loadFailure;
  if (!account || !context) return;
  if (context.id !== contextId) {
    failures.delete(contextId);
    contextId = context.id;
    writeForm(drafts().get(contextId));
  }
  offerTools(context.comments_on);
  draw({
    account,
    contexts,
    context,
    comments: context.comments_on ? comments.get(contextId) : [],
    hasWebMcp: Boolean(registration?.supported),
    hasFailed: (id) => failures.has(id),
    isPending: (control) => pending.has(`${contextId} ${control}`),
    resolve: (id) =>
      change(id, "resolve the comment", (options) => review.try.resolveReviewComment({ comment_id: id }, options)),
  });
}

/** @param {AbortSignal} signal */
async function load(signal) {
  account ??= await workspace.tools.getAccount({}, { signal });
  contexts = await workspace.tools.listContexts({}, { signal });
  render();
  if (!contexts.some(({ id, comments_on }) => id === contextId && comments_on)) return;
  const id = contextId;
  comments.set(id, (await review.tools.getReviewComments({ include_resolved: true }, { signal })).comments);
}

let loading = new AbortController();
let loaded = Promise.resolve();

/** A load cancels the one before it, so an older answer never replaces a newer one, nor holds it up. */
function refresh() {
  loading.abort();
  const { signal } = (loading = new AbortController());
  loaded = load(signal).then(
    () => ((loadFailure = ""), render()),
    (error) => {
      if (signal.aborted) return loaded;
      loadFailure = `Could not load the review. ${explain(error)}`;
      if (isRefused(error)) return signOut(error);
      void pause(error).then(() => (signal.aborted ? undefined : refresh()));
      return render();
    },
  );
  return loaded;
}

/**
 * Makes one of the person's changes. Until it shows, its control does nothing more.
 *
 * @type {(control: string, verb: string, call: (options: { signal: AbortSignal }) => Promise<Outcome<unknown>>) => Promise<void>}
 */
async function change(control, verb, call) {
  const [context, key] = [contextId, `${contextId} ${control}`];
  if (pending.has(key)) return;
  pending.add(key);
  failures.delete(context);
  const outcome = call({ signal: AbortSignal.timeout(1000 * PATIENCE_SECONDS) });
  render();
  const { error } = await outcome;
  if (error && isRefused(error)) return signOut(error);
  if (error) failures.set(context, `Could not ${verb}. ${explain(error)}`);
  else await refresh();
  pending.delete(key);
  render();
}

/** An error's message is written for agents, so these are put in other words. @param {ToolError} error */
function explain({ kind, status, message }) {
  if (kind === "unknown" || kind === "cancelled") return "The server's answer did not arrive. It is safe to try again.";
  if (kind === "internal" || (kind === "unavailable" && (!status || status >= 500)))
    return "The server is not working.";
  return message;
}

/** @param {ToolError} error */
const isRefused = ({ status }) => status === 401 || status === 403;

/** @param {ToolError} [error] */
const pause = (error) => new Promise((done) => setTimeout(done, 1000 * (error?.retryAfter ?? RETRY_SECONDS)));

/** The drafts stay, for when the person has signed in again. @param {ToolError} refusal */
function signOut(refusal) {
  if (!token) return;
  token = null;
  sessionStorage.removeItem("token");
  offerTools(false);
  drawSignIn();
  elements.error.textContent = refusal.message;
}

// Both reload the page, so that nothing of one account is left for the next.
elements.signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", elements.token.value.trim());
  location.reload();
});

elements.signOut.addEventListener("click", () => {
  const hasDraft = contexts.some(({ id }) => drafts().get(id)?.text);
  if (hasDraft && !confirm("You have a comment that is not sent. Sign out and discard it?")) return;
  sessionStorage.clear();
  location.reload();
});

addEventListener("hashchange", () => {
  render();
  if (token) void refresh();
});

elements.commentsOn.addEventListener("click", (event) => {
  if (pending.has(`${contextId} switch`)) return event.preventDefault();
  const input = { context: contextId, on: elements.commentsOn.checked };
  void change("switch", "switch the comments", (options) => workspace.try.switchComments(input, options));
});

elements.form.addEventListener("input", () => drafts().set(contextId, readForm()));

elements.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [context, draft] = [contextId, drafts().get(contextId)];
  if (!draft) return;
  void change("form", "add your comment", async (options) => {
    const outcome = await workspace.try.addComment({ ...draft, context, line: Number(draft.line) }, options);
    if (outcome.ok) drafts().remove(context);
    if (outcome.ok && context === contextId) writeForm(null);
    return outcome;
  });
});

/** Shows what MCP clients and other tabs do. A hidden tab asks now and then, to give its connection back. */
async function follow() {
  /** @type {number | undefined} */
  let seen;
  while (token) {
    const { output, error } = await workspace.try.waitForChange({ seen: document.hidden ? undefined : seen });
    if (error && isRefused(error)) return signOut(error);
    if (error || output !== seen) await refresh();
    seen = output;
    if (error || document.hidden) await pause(error);
  }
}

if (token) void follow();
else drawSignIn();
