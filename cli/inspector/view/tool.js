/** @import { Call, Tool, Toolset } from "../types.js" */
/** @import { History } from "../run/history.js" */
/** @import { Runners } from "../run/runners.js" */
import { button, fill, folded, h, jsonView, keepingFocus, prose, submitButton, textView } from "../dom.js";
import { editor, faultsIn, typedFor } from "../form/editor.js";
import { LocalRunner, obstacle } from "../run/local.js";
import { RemoteRunner } from "../run/remote.js";
import { pathOf } from "../run/runner.js";
import { callView } from "./result.js";
import { editState } from "./state.js";

/** @typedef {{ toolset: Toolset, tool: Tool, runners: Runners, history: History }} Subject */

/**
 * @param {HTMLElement} main
 * @param {Subject} subject
 * @param {Call | undefined} picked A call from the history to show.
 * @param {AbortSignal} signal Ends the view.
 */
export function showTool(main, subject, picked, signal) {
  const { toolset, tool, runners, history } = subject;
  const [path, runner] = [pathOf(toolset, tool), runners.of(toolset)];
  const lastOwn = () => history.calls.find((call) => call.path === path && !call.byAgent);
  let shown = picked ?? lastOwn();
  /** @type {Call | undefined} The one that this form made. */
  let sent;

  const input = editor("Arguments", tool.input, path, tool.secretKeys);
  const run = submitButton("Run");
  const cancel = button("Cancel", () => running() && history.cancel(/** @type {Call} */ (running())));
  const form = h("form", {}, input.element, h("div", { className: "actions" }, run, cancel));
  const notice = h("div", { className: "notice" });
  const result = h("section", { id: "result", className: "stack", ariaLabel: "Result" });
  const definition = folded("Definition", jsonView(tool.definition));
  fill(main, heading(tool, runners.prefixes.get(tool)), notice, form, result, definition).scrollTop = 0;

  const running = () => [shown, lastOwn()].find((call) => call && !call.outcome);
  const isWaiting = () => Boolean(lastOwn() && !lastOwn()?.outcome);

  function drawRunner() {
    run.disabled = !runner?.handles.size;
    keepingFocus(notice, () => fill(notice, ...noticeFor(subject)));
    // A state that cannot list its choices leaves a box to type in.
    runner?.choicesOf(toolset, tool).then(input.offer, () => {});
  }

  function drawResult() {
    // Not `disabled`, which would drop the focus.
    run.ariaDisabled = isWaiting() ? "true" : null;
    if (!running() && document.activeElement === cancel) run.focus();
    cancel.hidden = !running();
    const call = shown;
    if (!call) return;
    const options = {
      onField: call === sent ? input.focus : undefined,
      onReuse: () => (input.load(call.input ?? {}, call.withheld), input.focus()),
      showsInput: call === picked || Boolean(result.querySelector(":scope > details:last-child[open]")),
    };
    keepingFocus(result, () => fill(result, ...callView(call, options)));
  }

  async function onSubmit() {
    const read = !isWaiting() && !run.disabled && input.submit();
    if (!read || !runner) return;
    const finished = runner.call(toolset, tool, read.value);
    const call = (shown = sent = lastOwn());
    drawResult();
    await finished;
    const error = call?.outcome?.error;
    if (error?.kind === "invalid") input.mark(faultsIn(error.message));
    if (!signal.aborted) result.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  function onKey({ key, ctrlKey, metaKey, repeat, isComposing, target }) {
    const isElsewhere =
      document.querySelector("dialog:modal, :popover-open") || /** @type {Element} */ (target).closest("dialog");
    if (isElsewhere || repeat || isComposing) return;
    // In the search box, Escape clears the text.
    if (key === "Escape" && !(target instanceof HTMLInputElement && target.type === "search" && target.value))
      cancel.click();
    if (key === "Enter" && (ctrlKey || metaKey)) void onSubmit();
  }

  /** @param {Event} event */
  function onHistory(event) {
    const { detail } = /** @type {CustomEvent<Call | null>} */ (event);
    if (detail && (detail === shown || detail === lastOwn())) drawResult();
  }

  form.addEventListener("submit", (event) => (event.preventDefault(), onSubmit()));
  runner?.addEventListener("change", drawRunner, { signal });
  history.addEventListener("change", onHistory, { signal });
  document.addEventListener("keydown", onKey, { signal });
  drawRunner();
  drawResult();
}

/**
 * What is left of a tool that has been renamed or removed.
 * @type {(main: HTMLElement, path: string, call: Call | undefined) => void}
 */
export function showMissingTool(main, path, call) {
  const typed = typedFor(path);
  fill(
    main,
    h("div", { className: "notice" }, prose(path ? `This build has no tool \`${path}\`.` : "This build has no tools.")),
    typed && folded("What you had typed for it", textView(typed), true),
    call && h("section", { id: "result", className: "stack" }, ...callView(call, { showsInput: true })),
  );
}

/** @type {(subject: Subject) => HTMLElement[]} What stands in the way of a call. */
function noticeFor({ toolset, tool, runners }) {
  const runner = runners.of(toolset);
  if (!runner) {
    const how = "To call them from here, start your server, and tell `dev` where it mounts `page()`:";
    return [
      prose(`${obstacle(runners.build, toolset)}\n${how}`),
      textView("cargo webmcp dev --server http://127.0.0.1:3000/tools"),
    ];
  }
  if (runner.problem) return [prose(runner.problem)];
  if (runner instanceof RemoteRunner) {
    if (runner.refusal) return [prose(runner.refusal)];
    if (!runner.listed || runner.listed.has(tool)) return [];
    return [
      prose(
        `The server does not offer you this tool at \`${runner.path}\`. It may need other permissions or another path, or the server may be older than your code.`,
      ),
    ];
  }
  if (!(runner instanceof LocalRunner) || runner.handles.size) return [];
  const why = prose(`\`${runner.stateInfo?.type}\` has no \`Default\`, so these tools need a state to start from.`);
  return [why, button("Give a state", () => editState(runner))];
}

/** @type {(tool: Tool, prefix: string | undefined) => HTMLElement} */
function heading(tool, prefix) {
  const { name, title, description } = tool.definition;
  const badges = hints(tool).map(([label, tone]) => h("li", { className: `badge ${tone}` }, label));
  return h(
    "div",
    { className: "heading" },
    h("div", { className: "bar" }, h("h2", {}, name), h("code", { className: "quiet" }, tool.location)),
    title && h("p", { className: "title" }, title),
    prose(description),
    prefix && prose(`Another toolset has this name too, so on this page agents call it \`${prefix}${name}\`.`, "quiet"),
    h("ul", { className: "badges", ariaLabel: "Hints" }, ...badges),
  );
}

/** @param {Tool} tool */
function hints({ definition: { annotations = {} }, confirm, needsHandler, timeoutMs }) {
  const writes = !annotations.readOnlyHint;
  /** @type {[string, string, unknown][]} */
  const all = [
    ["read-only", "good", !writes],
    ["may write", "", writes],
    ["destructive", "bad", writes && annotations.destructiveHint],
    ["not destructive", "", writes && annotations.destructiveHint === false],
    ["idempotent", "", annotations.idempotentHint],
    ["open world", "", annotations.openWorldHint],
    ["consequential", "busy", annotations.consequentialHint],
    ["untrusted content", "busy", annotations.untrustedContentHint],
    ["debugging", "", annotations.debugging],
    ["asks first", "busy", confirm],
    ["implemented by the page", "", needsHandler],
    [`times out after ${timeoutMs} ms`, "", timeoutMs],
  ];
  return all.filter(([, , applies]) => applies);
}
