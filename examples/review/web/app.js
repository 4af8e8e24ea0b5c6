// `cargo webmcp generate --native` writes these bindings.
import { Review, ToolError, Workspace } from "../webmcp/webmcp.js";
import { draw, drawSignIn, elements } from "./view.js";

const token = sessionStorage.getItem("token");
const headers = () => ({ Authorization: `Bearer ${token}` });

const workspace = Workspace.remote("/tools/workspace", { headers });

/** The id of the context on screen. A call that has started keeps the one it started with. */
let contextId = "";
const review = Review.remote(() => `/tools/contexts/${encodeURIComponent(contextId)}`, { headers });

/** @type {import("../webmcp/webmcp.js").Registration | undefined} */
let registration;

/** Agents have the tools only while the context has review comments switched on. @param {boolean} on */
function offerTools(on) {
  if (on) {
    // This offers only the tools that the account's scopes allow.
    registration ??= review.register({
      confirm: ({ input }) => window.confirm(`Let the agent delete this comment?\n${JSON.stringify(input)}`),
      // The hook is awaited, so the page is up to date before the agent hears the answer.
      onResult: refresh,
    });
  } else {
    registration?.unregister();
    registration = undefined;
  }
}

/** @type {import("../webmcp/webmcp.js").Account | undefined} */
let account;

async function load() {
  account ??= await workspace.tools.getAccount();
  const contexts = await workspace.tools.listContexts();
  const context = contexts.find(({ id }) => `#${id}` === location.hash) ?? contexts[0];
  if (!context) return;
  contextId = context.id;
  offerTools(context.comments_on);
  const listed = context.comments_on ? await review.tools.getReviewComments({ include_resolved: true }) : undefined;
  const hasWebMcp = Boolean(registration?.supported);
  draw({ account, contexts, context, comments: listed?.comments ?? [], hasWebMcp, resolve });
}

let loading = Promise.resolve();

/** One load at a time, so that an older answer never replaces a newer one. */
function refresh() {
  loading = loading.then(load).catch(showError);
  return loading;
}

/** @param {Error} error */
function showError(error) {
  elements.error.textContent = error.message;
  if (error instanceof ToolError && (error.status === 401 || error.status === 403)) {
    sessionStorage.removeItem("token");
    offerTools(false);
    drawSignIn();
  }
}

/** @param {Promise<unknown>} change */
function apply(change) {
  elements.error.textContent = "";
  return change.catch(showError).then(refresh);
}

/** @param {string} id */
function resolve(id) {
  return apply(review.tools.resolveReviewComment({ comment_id: id }));
}

// Both reload the page, so that nothing of one account is left for the next.
elements.signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", elements.token.value.trim());
  location.reload();
});

elements.signOut.addEventListener("click", () => {
  sessionStorage.removeItem("token");
  location.reload();
});

addEventListener("hashchange", () => {
  contextId = location.hash.slice(1);
  void refresh();
});

elements.commentsOn.addEventListener("change", () => {
  void apply(workspace.tools.switchComments({ context: contextId, on: elements.commentsOn.checked }));
});

elements.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { file, line, text } = Object.fromEntries(new FormData(elements.form));
  const comment = { context: contextId, file: String(file), line: Number(line), text: String(text) };
  void apply(workspace.tools.addComment(comment).then(() => elements.form.reset()));
});

/** Shows what MCP clients and other tabs do. A hidden tab gives its connection back. */
async function follow() {
  let seen;
  for (let failed = false; sessionStorage.getItem("token");) {
    try {
      seen = await workspace.tools.waitForChange({ seen });
      if (failed) elements.error.textContent = "";
      failed = false;
      await refresh();
    } catch (error) {
      showError(/** @type {Error} */ (error));
      [failed, seen] = [true, undefined];
    }
    if (failed || document.hidden) await new Promise((done) => setTimeout(done, 2000));
    if (document.hidden) seen = undefined;
  }
}

if (token) void follow();
else drawSignIn();
