// `cargo webmcp generate --native` writes these bindings.
import { Review, Workspace } from "../webmcp/webmcp.js";
import { draw, elements } from "./view.js";

const workspace = Workspace.remote("/tools/workspace");

/** The id of the context on screen. A call that has started keeps the one it started with. */
let contextId = "";
const review = Review.remote(() => `/tools/contexts/${encodeURIComponent(contextId)}`);

/** @type {import("../webmcp/webmcp.js").Registration | undefined} */
let registration;

/** Agents have the tools only while the context has review comments switched on. @param {boolean} on */
function offerTools(on) {
  if (on) {
    // The hook is awaited, so the page is up to date before the agent hears the answer.
    registration ??= review.register({ onResult: refresh });
  } else {
    registration?.unregister();
    registration = undefined;
  }
}

async function load() {
  const contexts = await workspace.tools.listContexts();
  const context = contexts.find(({ id }) => `#${id}` === location.hash) ?? contexts[0];
  if (!context) return;
  contextId = context.id;
  offerTools(context.comments_on);
  const listed = context.comments_on ? await review.tools.getReviewComments({ include_resolved: true }) : undefined;
  draw({ contexts, context, comments: listed?.comments ?? [], hasWebMcp: Boolean(registration?.supported), resolve });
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
  for (let failed = false; ;) {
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

void follow();
